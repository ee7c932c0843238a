"""A question's public test, and what to tell a student who fails it."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple, Protocol

from .calling import Observation
from .diagnosis import diagnose, diagnose_absence, diagnose_parameters, is_blank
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
    is_secret: bool = False  # as a variable's value is, so any answer passes here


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
    """Why each failing test fails, asked at its check. A function may also pass at the end."""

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
    question: PublicTest, loaded: Loaded, observe: Callable[[int], Observation]
) -> str | None:
    """Why an answer fails its public test; None if it passes."""
    if absence := diagnose_absence(question.probe, loaded):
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


def _failure(
    question: PublicTest, example: Example, seen: Observation, loaded: Loaded
) -> str | None:
    probe, tolerance, check = question.probe, question.tolerance, question.check
    subject = question.subject
    if example.is_secret and type(seen.value) is not Raised:
        is_unfilled = probe.in_place and is_blank(unwrapped(seen.value))
        return f"`{subject}` is not filled in yet." if is_unfilled else None
    arguments = rebuild(deepcopy(example.arguments)) if check else ()
    difference = judge(example.expected, seen.value, tolerance, check, arguments)
    if difference is None:
        return None
    is_unknown = example.is_secret or check is not None
    step = first_wrong_step(
        probe, example.expected, seen, difference, tolerance, has_check=is_unknown
    )
    seen, value, answer = step.seen, step.seen.value, loaded.answers.get(subject, Answer())
    blame = diagnose_parameters(probe, question.parameters, answer, seen)
    diagnosis = blame or diagnose(probe, step.difference, seen)
    # A live notebook's frames are not traced, but its error is still worth reading.
    error = f"{value.kinds[0]}: {value.message}" if _is_error(value) else ""
    expected, returned = (view.text if view else "" for view in step.views())
    return evidence(
        _call(question, example, step),
        expected,
        returned,
        diagnosis.problem,
        seen.traceback or error,
        seen.printed,
        seen.obstacle or diagnosis.hint,
    )


def _is_error(value: Any) -> bool:
    return type(value) is Raised and "BaseException" in value.kinds and bool(value.message)


def _call(question: PublicTest, example: Example, step: Step | None = None) -> str:
    whole = as_code(question.probe, example.arguments, step, whole=True)
    is_short = len(whole) <= MAX_WHOLE_CALL
    return whole if is_short else as_code(question.probe, example.arguments, step, whole=False)
