"""Whether one call was answered rightly: the rule that grading and the self-check share."""

import functools
import inspect
import traceback
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import Any

from .compare import compare
from .objects import Difference, Raised, Tolerance, for_check

Check = Callable[..., str | None]


def judge(
    expected: Any,
    returned: Any,
    tolerance: Tolerance,
    check: Check | None = None,
    arguments: Sequence[Any] = (),
) -> Difference | None:
    """None if `returned` is right. A check's objection is the `expected` of a Difference."""
    if check is None or type(expected) is Raised or type(returned) is Raised:
        return compare(expected, returned, tolerance)
    try:
        keywords = {"expected": for_check(expected)} if wants_expected(check) else {}
        objection = check(for_check(returned), *arguments, **keywords)
    except Exception as error:
        return Difference("unjudged", _described(error, check), returned)
    if objection is None:
        return None
    if not isinstance(objection, str):
        return Difference("unjudged", "a check must return None or a sentence", returned)
    return Difference("check", objection, returned)


@functools.lru_cache(maxsize=256)
def wants_expected(check: Check) -> bool:
    """Whether it is written `check(returned, *arguments, *, expected)`."""
    parameter = inspect.signature(check).parameters.get("expected")
    return parameter is not None and parameter.kind is parameter.KEYWORD_ONLY


def _described(error: Exception, check: Check) -> str:
    """The error, and where in the check it arose. For the instructor only."""
    file = getattr(getattr(check, "__code__", None), "co_filename", "")
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
    where = f"{PurePath(file).name}:{frames[-1].lineno}, in {frames[-1].name}: " if frames else ""
    return where + Raised.of(error).last_line[:200]
