"""Which answers to a question are alike, so that one decision can cover them all."""

from msgspec import msgpack

from grader.records.folders import content_hash
from grader.records.results import Mark


def behaviour(mark: Mark) -> str:
    """A key that is equal for answers that are alike, and empty for a correct one."""
    if mark.verdict == "correct":
        return ""
    traits = (
        mark.verdict,
        describe(mark),
        mark.fingerprint,
        mark.answer,
        mark.output,
        mark.figures,
    )
    return content_hash(msgpack.encode(traits))[:16]


def describe(mark: Mark) -> str:
    """What such answers have in common, in a few words."""
    if mark.misconception:
        return mark.misconception
    if mark.edge:
        return f"fails on the edge case: {mark.edge}"
    if mark.error:
        return f"raises {mark.error}"
    return mark.diagnosis or mark.verdict
