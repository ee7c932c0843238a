"""A question's public test, and what to tell a student who fails it."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple, Protocol

from .calling import Observation
from .diagnosis import diagnose, diagnose_absence
from .loaded import Answer, Loaded
from .positions import END, Position
from .probe import Probe
from .steps import Step, as_code, first_wrong_step
from .values.checks import Check, judge
from .values.compare import Tolerance
from .values.objects import Raised, rebuild, unwrapped
from .written import Place

MAX_WHOLE_CALL = 3000


class Example(NamedTuple):
    arguments: Sequence[Any]
    expected: Any = None  # left out where a check decides, since several answers are right
    is_secret: bool = False  # the right value is hidden, as a variable's is, so any answer passes

    def real_arguments(self, namespace: Mapping[str, Any] | None = None) -> Any:
        """A fresh copy, with real DataFrames, dates and so on in place of their plain forms."""
        return rebuild(deepcopy(self.arguments), namespace)


class PublicTest(NamedTuple):
    name: str
    probe: Probe
    parameters: Sequence[str] = ()
    tolerance: Tolerance = Tolerance()
    check: Check | None = None
    seconds: float = 2
    examples: Sequence[Example] = ()
    place: Place | None = None  # of an answer that a person marks

    @property
    def subject(self) -> str:
        """The name in the student's code that the question is about."""
        return (*self.probe.needs, self.name)[0]


class Unfinished(Exception):
    """A call neither returned nor raised. The message says why, in a sentence."""


class SubmissionRun(Protocol):
    """One run of a submission: in a process at home, in the sandbox on Gradescope."""

    def run_to(self, position: Position) -> Loaded: ...

    def observe(self, test: PublicTest, index: int) -> Observation: ...


def objections(
    tests: Sequence[PublicTest], run: SubmissionRun, checks: Mapping[str, Position]
) -> dict[str, str]:
    """For each test that fails, the reason.

    A test is run where its `grader.check` cell stands. A function gets a second try at the end.
    """

    def failure(test: PublicTest, position: Position) -> str | None:
        return objection(test, run.run_to(position), lambda index: run.observe(test, index))

    in_order = sorted(tests, key=lambda test: checks.get(test.name, END))
    found = {t.name: text for t in in_order if (text := failure(t, checks.get(t.name, END)))}
    for test in tests:
        may_pass_later = checks.get(test.name, END) != END and not test.probe.in_place
        if test.name in found and may_pass_later and not failure(test, END):
            del found[test.name]
    return found


def objection(
    test: PublicTest, loaded: Loaded, observe: Callable[[int], Observation]
) -> str | None:
    """Why an answer fails its public test, or None if it passes. `observe` runs one example."""
    if absence := diagnose_absence(test.probe, loaded):
        return absence.hint
    answer = loaded.answers.get(test.subject, Answer())
    for index, example in enumerate(test.examples):
        try:
            text = _failure(test, example, observe(index), answer)
        except Unfinished as reason:
            text = evidence(_call(test, example), problem=str(reason))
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
    lines = []
    first = "Steps:" if "\n" in call else "Call:"
    for label, text in ((first, call), ("Expected:", expected), ("Your code gave:", returned)):
        if "\n" in text:
            lines += [label, textwrap.indent(text, "    ")]
        elif text:
            lines.append(f"{label:16}{text}")
    lines += ["", problem] if problem else []
    for label, block in (("The error:", traceback), ("What it printed:", printed)):
        lines += [label, textwrap.indent(block.rstrip(), "    ")] if block else []
    lines += [f"Hint: {hint}"] if hint else []
    return "\n".join(lines)


def _failure(test: PublicTest, example: Example, seen: Observation, answer: Answer) -> str | None:
    probe, tolerance, check = test.probe, test.tolerance, test.check
    if example.is_secret and type(seen.value) is not Raised:
        is_unfilled = probe.in_place and _is_blank(unwrapped(seen.value))
        return f"`{test.subject}` is not filled in yet." if is_unfilled else None
    arguments = example.real_arguments() if check else ()
    difference = judge(example.expected, seen.value, tolerance, check, arguments)
    if difference is None:
        return None
    is_unknown = example.is_secret or check is not None
    step = first_wrong_step(
        probe, example.expected, seen, difference, tolerance, has_check=is_unknown
    )
    seen = step.seen
    diagnosis = diagnose(probe, test.parameters, answer, step.difference, seen)
    expected, returned = (view.text if view else "" for view in step.views())
    return evidence(
        _call(test, example, step),
        expected,
        returned,
        diagnosis.problem,
        seen.traceback or _error_message(seen.value),
        seen.printed,
        seen.obstacle or diagnosis.hint,
    )


def _is_blank(value: Any) -> bool:
    return value is None or (type(value) is str and not value.strip(" \t\n."))


def _error_message(value: Any) -> str:
    """In a running notebook we get no traceback, but the message is still worth reading."""
    is_error = type(value) is Raised and "BaseException" in value.kinds and value.message
    return value.last_line if is_error else ""


def _call(test: PublicTest, example: Example, step: Step | None = None) -> str:
    arguments = example.real_arguments()
    whole = as_code(test.probe, arguments, step, whole=True)
    is_short = len(whole) <= MAX_WHOLE_CALL
    return whole if is_short else as_code(test.probe, arguments, step, whole=False)
