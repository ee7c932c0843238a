"""A mark's feedback as plain text, for a terminal or for Gradescope."""

from grader.records.results import Mark
from grader.runtime.public_tests import evidence


def explanation(mark: Mark, *, whole_call: bool = False) -> str:
    if (failure := mark.failure) is None:
        return mark.hint
    call = (whole_call and failure.full_call) or failure.call
    expected, returned = (s.text if s else "" for s in (failure.expected, failure.returned))
    details = (failure.problem, failure.traceback, failure.printed, mark.hint)
    return evidence(call, expected, returned, *details)
