"""Grading one piece of work after another: the sandbox asks, the scorer judges.

A child that has seen hidden arguments could repeat them in anything that it says. So public cases
finish first, and a hidden case is shown as it goes in a fresh child that is given that case alone.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from grader.errors import GraderError
from grader.grading import feedback
from grader.grading.answer_key import AnswerKey, keys
from grader.grading.credit import NO_RESULT, assess
from grader.records.results import Mark, Result
from grader.records.suite import Suite
from grader.records.work import Work
from grader.runtime.calling import Observation
from grader.runtime.diagnosis import diagnose_absence
from grader.runtime.program import Answer, Loaded, missing_package
from grader.runtime.values.plain import Raised
from grader.sandbox.canary import refuse_unless_sound
from grader.sandbox.host import Sandbox
from grader.sandbox.policy import Policy
from grader.sandbox.process import Stopped
from grader.sandbox.session import Batch, Session


@dataclass
class Findings:
    """What a submission has returned so far on one question."""

    key: AnswerKey
    values: list[Any]
    seen: dict[int, Observation | feedback.Stop] = field(default_factory=dict)  # safe to show
    stopped_on_ordinary_case: bool = False  # it hung or crashed on an ordinary case
    skip_edge_cases: bool = False  # or on an edge

    def wants(self, batch: Batch) -> bool:
        return not self.stopped_on_ordinary_case and not (self.skip_edge_cases and _is_edge(batch))

    def record(self, batch: Batch, results: list[Any] | Stopped) -> None:
        if isinstance(results, Stopped):
            index = batch.indexes[results.step % len(batch.indexes)]
            self.seen[index] = feedback.Stop(results.cause, results.reason)
            self.skip_edge_cases = True
            self.stopped_on_ordinary_case = not _is_edge(batch)
            return
        if batch.observed:
            self.seen.update(zip(batch.indexes, results, strict=True))
            results = [observation.value for observation in results]
        for index, value in zip(batch.indexes, results, strict=True):
            self.values[index] = value

    def showable(self, failing: Sequence[int]) -> int:
        """The smallest failing case that the submission really got to."""
        reached = (i for i in failing if self.values[i] is not NO_RESULT or i in self.seen)
        return next(reached, failing[0])


class SubmissionGrader:
    """Refuses to open unless the canary finds the sandbox sound."""

    def __init__(self, suite: Suite, policy: Policy = Policy(required=False)) -> None:  # noqa: B008
        self.suite = suite
        self.keys = {key.question.name: key for key in keys(suite)}
        self._batches = {name: _batches(key) for name, key in self.keys.items()}
        self.sandbox = Sandbox(suite, policy)
        try:
            refuse_unless_sound(self.sandbox, suite, policy)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "SubmissionGrader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.sandbox.close()

    def grade(self, work: Work, only: Collection[str] | None = None) -> Result:
        """Marks for every question, or `only` some. A fault of ours gives none, never a zero."""
        result = Result((), work.file, work.unused, flags=work.flags, unreadable=work.unreadable)
        if work.unreadable:
            return result
        try:
            with Session(self.sandbox, work, self.suite) as session:
                loaded = session.load(self.suite.names)
                names = [name for name in self.keys if only is None or name in only]
                marks = self._marks(session, loaded, names)
        except Exception as error:
            self.sandbox.stop_servers()
            reason = str(error) if isinstance(error, GraderError) else repr(error)
            return replace(result, fault=reason)
        return replace(result, marks=marks, notes=loaded.notes, skipped=loaded.skipped)

    def question(self, session: Session, names: Sequence[str]) -> dict[str, Findings]:
        """Put every case of these questions to a session that has loaded them."""
        findings = {
            name: Findings(self.keys[name], [NO_RESULT] * len(self.keys[name].expected))
            for name in names
        }
        for public in (True, False):
            batches = [
                batch
                for name in names
                for batch in self._batches[name]
                if batch.observed == public and findings[name].wants(batch)
            ]
            for batch, results in session.ask(batches):
                findings[batch.question.name].record(batch, results)
        return findings

    def _marks(self, session: Session, loaded: Loaded, names: list[str]) -> tuple[Mark, ...]:
        marks = {}
        for name in names:
            question = self.keys[name].question
            if why := diagnose_absence(name, question.kind == "function", loaded):
                marks[name] = self._flagged(feedback.absent(question, why), loaded, None)
        findings = self.question(session, [name for name in names if name not in marks])
        # Last first: where replays share a child, what spoilt a later answer must not precede it.
        for name, found in reversed(findings.items()):
            marks[name] = self._mark(session, loaded, found, is_alone=False)
        return tuple(marks[name] for name in names)

    def _mark(self, session: Session, loaded: Loaded, found: Findings, *, is_alone: bool) -> Mark:
        key, question = found.key, found.key.question
        if question.kind == "written":
            return feedback.written(question, found.values[0])
        assessment = assess(key, found.values)
        if not assessment.failing:  # an undeclared package may hide a forbidden function
            mark = feedback.correct(question)
            return self._flagged(mark, loaded, None) if question.forbid else mark

        index = found.showable(assessment.failing)
        seen = (found.seen.get(index) if is_alone else None) or _replay(session, key, index)
        if isinstance(seen, Observation) and not key.difference(index, seen.value) and not is_alone:
            # The case passes alone. Another answer may have spoilt it, which must cost nothing.
            session.load([question.name])
            found = self.question(session, [question.name])[question.name]
            return self._mark(session, loaded, found, is_alone=True)
        answer = loaded.answers.get(question.name, Answer())
        mark = feedback.incorrect(key, found.values, assessment, answer, index, seen)
        return self._flagged(mark, loaded, seen.value if isinstance(seen, Observation) else None)

    def _flagged(self, mark: Mark, loaded: Loaded, value: Any) -> Mark:
        """Tell the instructor of a mark that an undeclared package may explain."""
        missing = missing_package(value) if type(value) is Raised else ()
        undeclared = sorted({*loaded.packages, *missing}.difference(self.suite.packages))
        if not undeclared or mark.verdict == "not attempted":
            return mark
        names = ", ".join(undeclared)[:200]
        return replace(mark, flag=f"the code needs {names}, which the assignment does not declare")


def _replay(session: Session, key: AnswerKey, index: int) -> Observation | feedback.Stop:
    session.prepare_to_show(key.question.name)
    seen = session.observe(key.question, index)
    return feedback.Stop(seen.cause, seen.reason) if isinstance(seen, Stopped) else seen


def _batches(key: AnswerKey) -> list[Batch]:
    """Edges go apart from and after ordinary cases, so that hanging on one costs only its share."""
    groups: dict[tuple[bool, bool], list[int]] = {}
    for index, case in enumerate(key.question.cases):
        has_no_secret = case.public or key.question.kind != "function"
        groups.setdefault((case.edge is not None, has_no_secret), []).append(index)
    return [
        Batch.of(key.question, indexes, observed=public)
        for (_, public), indexes in sorted(groups.items())
    ]


def _is_edge(batch: Batch) -> bool:
    return batch.question.cases[batch.indexes[0]].edge is not None
