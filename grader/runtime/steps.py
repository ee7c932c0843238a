"""The part of a failing case that feedback shows: one call, or a probe's first wrong step."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .calling import Observation
from .probe import Probe
from .transcript import transcript
from .values import show
from .values.compare import Difference, Tolerance, compare
from .values.grids import View, view
from .values.plain import Raised


class Step(NamedTuple):
    difference: Difference
    seen: Observation
    expected: tuple[Any, ...]  # (the right value,), or () if there is no one value to show
    number: int | None = None  # the index of the yield; None if the step is the whole case
    before: Sequence[Any] = ()  # the right values of the earlier yields

    def views(self) -> tuple[View | None, View | None]:
        """The expected and the returned value. Either is None if there is nothing to show."""
        path, value = self.difference.path, self.seen.value
        return (
            view(self.expected[0], path) if self.expected else None,
            None if type(value) is Raised else view(value, path, is_returned=True),
        )


def first_wrong_step(
    probe: Probe,
    expected: Any,
    seen: Observation,
    difference: Difference,
    tolerance: Tolerance,
    *,
    has_check: bool,
) -> Step:
    """Narrow the `difference` of a whole case down to one yield, where that is possible."""
    has_raised = type(seen.value) is Raised
    if has_check and type(expected) is not Raised:  # a check judges all the yields together
        return Step(difference, seen, (), len(seen.yields) if has_raised else None)
    yields = seen.yields if has_raised else seen.value
    if not probe.has_steps or type(expected) is not list or type(yields) is not list:
        return Step(difference, seen, (expected,))
    for number, (right, value) in enumerate(zip(expected, yields, strict=False)):
        if found := compare(right, value, tolerance):
            error = value.last_line if type(value) is Raised else ""
            step_seen = seen._replace(value=value, traceback=error)
            return Step(found, step_seen, (right,), number, expected[:number])
    if has_raised:
        return Step(difference, seen, (), len(yields), expected[: len(yields)])
    return Step(difference, seen, (expected,))


def as_code(probe: Probe, arguments: Sequence[Any], step: Step | None, *, whole: bool) -> str:
    """The case as a student can repeat it. Unless `whole`, long values are cut short."""
    if probe.is_call:
        return show.call(probe.needs[0], arguments, whole=whole)
    if probe.is_variable:
        return probe.needs[0]
    before, number = (step.before, step.number) if step else ((), None)
    return transcript(probe.source, arguments, before, number, whole=whole)
