"""A question's public test, and what to tell a student who fails it.

Whoever runs the test says how a call is made: in this process at home, in a sandbox on Gradescope.
"""

import textwrap
from collections.abc import Callable, Collection, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from .calling import Observation
from .diagnosis import diagnose_absence, diagnose_call, diagnose_parameters, is_blank
from .program import Loaded
from .values import show
from .values.checks import Check, judge
from .values.compare import Tolerance
from .values.plain import Raised

MAX_WHOLE_CALL = 3000


class Example(NamedTuple):
    arguments: Sequence[Any]
    expected: Any = None  # left out where a check decides, since several answers are right


class PublicTest(NamedTuple):
    name: str
    kind: str = "function"
    parameters: Sequence[str] = ()
    tolerance: Tolerance = Tolerance()
    check: Check | None = None
    repeat: int | None = None
    forbid: Sequence[str] = ()
    seconds: float = 2
    examples: Sequence[Example] = ()


class Unfinished(Exception):
    """A call neither returned nor raised. The message says why, in a sentence."""


Observe = Callable[[int], Observation]  # makes the call of the example with this index


def objection(
    question: PublicTest, loaded: Loaded, observe: Observe, all_names: Collection[str]
) -> str | None:
    """Why an answer that was loaded alone fails its public test; None if it passes."""
    # Another question's name is no misspelling of this one.
    loaded = loaded._replace(names=tuple(name for name in loaded.names if name not in all_names))
    if absence := diagnose_absence(question.name, question.kind == "function", loaded):
        return absence.hint
    for index, example in enumerate(question.examples):
        try:
            text = _failure(question, example, observe(index), loaded)
        except Unfinished as reason:
            text = evidence(_call(question, example), problem=str(reason))
        if text:
            return text
    return None


def evidence(
    call: str,
    expected: str = "",
    returned: str = "",
    problem: str = "",
    traceback: str = "",
    printed: str = "",
    hint: str = "",
) -> str:
    """A failing call as plain text, in the order and the words of the feedback page."""
    lines = [f"{'Call:':16}{call}"]
    lines += [f"{'Expected:':16}{expected}"] if expected else []
    lines += [f"{'Your code gave:':16}{returned}"] if returned else []
    lines += ["", problem] if problem else []
    for label, block in (("The error:", traceback), ("What it printed:", printed)):
        lines += [label, textwrap.indent(block.rstrip(), "    ")] if block else []
    lines += [f"Hint: {hint}"] if hint else []
    return "\n".join(lines)


def _failure(
    question: PublicTest, example: Example, seen: Observation, loaded: Loaded
) -> str | None:
    name, value = question.name, seen.value
    if question.kind != "function":  # its right value is secret
        return f"`{name}` is not filled in yet." if is_blank(value) else None
    arguments = deepcopy(example.arguments) if question.check else ()
    difference = judge(example.expected, value, question.tolerance, question.check, arguments)
    if difference is None:
        return None
    blame = diagnose_parameters(name, question.parameters, loaded.answers[name], value)
    diagnosis = blame or diagnose_call(difference, seen)
    has_one_answer = question.check is None or type(example.expected) is Raised
    # A live notebook's frames are not traced, but its error is still worth reading.
    error = f"{value.kinds[0]}: {value.message}" if _is_error(value) else ""
    return evidence(
        _call(question, example),
        show.short(example.expected) if has_one_answer else "",
        "" if type(value) is Raised else show.short(value),
        diagnosis.problem,
        seen.traceback or error,
        seen.printed,
        diagnosis.hint,
    )


def _is_error(value: Any) -> bool:
    return type(value) is Raised and "BaseException" in value.kinds and bool(value.message)


def _call(question: PublicTest, example: Example) -> str:
    whole = show.call(question.name, example.arguments, whole=True)
    return whole if len(whole) <= MAX_WHOLE_CALL else show.call(question.name, example.arguments)
