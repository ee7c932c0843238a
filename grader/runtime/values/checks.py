"""Whether one call was answered rightly: the rule that grading and the self-check share."""

import inspect
import traceback
from collections.abc import Callable, Sequence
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
    """None if `returned` is right. If there is a `check`, it decides in place of `compare`."""
    if check is None or type(expected) is Raised or type(returned) is Raised:
        return compare(expected, returned, tolerance)
    try:
        keywords = {"expected": for_check(expected)} if wants_expected(check) else {}
        objection = check(for_check(returned), *arguments, **keywords)
    except Exception as error:
        return Difference("unjudged", _describe_error(error, check), returned)
    if objection is None:
        return None
    if not isinstance(objection, str):
        return Difference("unjudged", "a check must return None or a sentence", returned)
    return Difference("check", objection, returned)


def wants_expected(check: Check) -> bool:
    """Whether it is written `check(returned, *arguments, *, expected)`."""
    code = inspect.unwrap(check).__code__
    return "expected" in code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]


def _describe_error(error: Exception, check: Check) -> str:
    """The error, and where in the check it arose. For the instructor only."""
    file = inspect.unwrap(check).__code__.co_filename
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
    where = f", in {frames[-1].name} at `{frames[-1].line}`" if frames else ""
    return Raised.of(error).last_line[:200] + where
