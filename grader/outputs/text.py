"""A mark's feedback as plain text, for a terminal or for Gradescope."""

from grader.portable.selfcheck import evidence
from grader.records.results import Mark


def explanation(mark: Mark, *, whole_call: bool = False) -> str:
    if (failure := mark.failure) is None:
        return mark.hint
    call = (whole_call and failure.full_call) or failure.call
    expected, returned = (s.text if s else "" for s in (failure.expected, failure.returned))
    details = (failure.problem, failure.traceback, failure.printed, mark.hint)
    return evidence(call, expected, returned, *details)
