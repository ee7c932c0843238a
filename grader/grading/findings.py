"""What one run of a submission has returned on one question."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from grader.grading.answer_key import AnswerKey
from grader.grading.credit import NO_RESULT, Assessment, assess
from grader.runtime.calling import Observation
from grader.runtime.loaded import Loaded
from grader.runtime.positions import Position
from grader.sandbox.process import Stopped
from grader.sandbox.session import Batch, Session

MAX_QUESTIONS_CACHED = 512  # their cases are encoded once for the whole class


@dataclass
class Findings:
    key: AnswerKey
    loaded: Loaded  # the state of the run where the question was asked
    position: Position | None  # None in a run of the definitions alone
    batches: Sequence[Batch] = field(init=False)  # those that are still worth asking
    values: list[Any] = field(init=False)
    seen: dict[int, Observation | Stopped] = field(default_factory=dict)  # safe to quote
    stop: Stopped | None = None

    def __post_init__(self) -> None:
        self.batches = batches(self.key)
        self.values = [NO_RESULT] * len(self.key.expected)

    def record(self, batch: Batch, results: list[Any] | Stopped) -> None:
        if isinstance(results, Stopped):
            self.record_stop(batch.indexes[results.step % len(batch.indexes)], results)
            return
        if batch.observed:
            self.seen.update(zip(batch.indexes, results, strict=True))
            results = [observation.value for observation in results]
        for index, value in zip(batch.indexes, results, strict=True):
            self.values[index] = value

    def record_stop(self, index: int, stop: Stopped) -> None:
        """The case hung or crashed, so skip its batch and those after it.

        After a large case the small ones are still asked, since passing them earns partial credit.
        """
        self.seen[index] = self.stop = stop
        if self.key.question.cases[index].large:
            self.batches = batches(self.key, with_large=False)
            return
        before = next((n for n, batch in enumerate(self.batches) if index in batch.indexes), None)
        self.batches = self.batches[:before]

    @cached_property
    def assessment(self) -> Assessment:
        """Read it only once every case has been asked."""
        return assess(self.key, self.values)

    @property
    def shown_case(self) -> int:
        """The smallest failing case that was actually called. Feedback shows this one."""
        failing = self.assessment.failing
        reached = (i for i in failing if self.values[i] is not NO_RESULT or i in self.seen)
        return next(reached, failing[0])


def ask(session: Session, findings: Iterable[Findings]) -> None:
    """Put these questions' cases to the submission, wherever the session's run now stands."""
    by_name = {found.key.question.name: found for found in findings}
    for batch, results in session.ask([b for found in by_name.values() for b in found.batches]):
        by_name[batch.question.name].record(batch, results)
    for found in by_name.values():
        if found.stop and any(found.values[b.indexes[0]] is NO_RESULT for b in found.batches):
            ask(session, [found])  # a large case stopped it before the others were through


@lru_cache(MAX_QUESTIONS_CACHED)
def one_batch(key: AnswerKey) -> Sequence[Batch]:
    """All the cases in one request, which is quicker. If one of them hangs, none has a value."""
    indexes = [index for batch in batches(key) for index in batch.indexes]
    return [Batch.of(key.question, indexes, observed=False)] if indexes else []


@lru_cache(MAX_QUESTIONS_CACHED)
def batches(key: AnswerKey, *, with_large: bool = True) -> Sequence[Batch]:
    """Public cases, hidden ones, then edge cases, so a hang on an edge case loses no other."""
    question = key.question
    groups: dict[tuple[bool, bool], list[int]] = {}
    for index, case in enumerate(question.cases):
        if with_large or not case.large:
            groups.setdefault((case.edge is not None, not case.public), []).append(index)
    return [
        Batch.of(question, indexes, observed=question.probe.in_place)
        for _, indexes in sorted(groups.items())
    ]
