"""Whether one call was answered rightly: the rule that grading and the self-check share."""

from collections.abc import Callable, Sequence
from typing import Any

from .compare import Difference, Tolerance, compare
from .plain import Raised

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
        objection = check(returned, *arguments)
    except Exception as error:
        return Difference("unjudged", f"{type(error).__name__}: {error}"[:200], returned)
    if objection is None:
        return None
    if not isinstance(objection, str):
        return Difference("unjudged", "a check must return None or a sentence", returned)
    return Difference("check", objection, returned)
