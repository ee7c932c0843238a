"""Bringing a gradebook up to date: grade what is new, and regrade what a change has touched."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from grader.errors import UsageError
from grader.gradebook.store import Gradebook
from grader.grading.workers import Job, Outcome, Task, grade_all
from grader.records.results import HistoryEntry, Record, Result
from grader.records.suite import add_up
from grader.records.work import Student, Work
from grader.submissions.download import Download
from grader.submissions.reading import read_work


@dataclass
class Run:
    book: Gradebook
    job: Job
    download: Download
    source: str  # the paths that the download came from

    graded: int = 0
    confinements: set[str] = field(default_factory=set)
    moves: list[HistoryEntry] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)  # students whose later attempt was kept

    def __post_init__(self) -> None:
        self._suite = suite = self.job.suite
        last = self.book.last_suite()
        if last and last.name != suite.name:
            raise UsageError(
                f"{self.book.folder} holds the grades of {last.name}; choose another --out."
            )
        self._records = self.book.records()
        self._digests = {question.name: question.digest for question in suite.questions}
        self._underway: dict[str, tuple[Student, str, Work]] = {}
        handed_in = {submission.student.id for submission in self.download.submissions}
        self._earlier = [record for id_, record in self._records.items() if id_ not in handed_in]
        self.students = len(handed_in) + len(self._earlier)

    def go(self, jobs: int, scheduler: str | None, advance: Callable[[int], None]) -> None:
        book, self._advance = self.book, advance
        book.use_suite(self._suite)
        lists = book.setting("unattributed", dict[str, tuple[str, ...]]) or {}
        lists[self.source] = self.download.unattributed
        book.configure("unattributed", {source: lines for source, lines in lists.items() if lines})
        tasks = itertools.chain(self._handed_in(), *map(self._regrade, self._earlier))
        for outcomes in grade_all(self.job, tasks, self.students, jobs, scheduler):
            book.configure("unfinished", True)
            for outcome in outcomes:
                self._save(outcome)
            book.commit()
            self._advance(len(outcomes))
        book.configure("unfinished", False)
        book.commit()

    def _handed_in(self) -> Iterator[Task]:
        name, names = self._suite.name, self._suite.names
        for submission in self.download.submissions:
            student, record = submission.student, self._records.get(submission.student.id)
            work = read_work(submission, name, names)
            work_hash = work.digest
            if record and self._is_superseded(student, work_hash, record):
                self.superseded.append(student.id)
                yield from self._regrade(record)
                continue
            if record and student.origin == "files" != record.student.origin:
                # Work sent by mail and named after its row is still that person's in the LMS.
                is_new = record.work_hash != work_hash
                student = (
                    replace(record.student, time=None, late=None) if is_new else record.student
                )
            if record is None or record.work_hash != work_hash:
                self._underway[student.id] = student, work_hash, work
                yield Task(student.id, work, names)
                continue
            if student != record.student:
                self.book.update_details(student)
            yield from self._regrade(record._replace(student=student))

    def _is_superseded(self, student: Student, work_hash: str, record: Record) -> bool:
        """An old download, given again, must not undo a later attempt."""
        new, old = student.time, record.student.time
        if new and old and (new.tzinfo is None) == (old.tzinfo is None):
            return new < old
        if student.attempt != record.student.attempt and student.attempt:
            return student.attempt < record.student.attempt
        is_earlier_work = work_hash != record.work_hash and self.book.has_attempt(
            student.id, work_hash
        )
        return student.origin != "files" and is_earlier_work

    def _regrade(self, record: Record) -> Iterator[Task]:
        student, work_hash, result = record
        graded_on = {mark.question: mark.digest for mark in result.marks}
        if result.unreadable or list(graded_on.items()) == list(self._digests.items()):
            self._advance(1)
            return
        work = self.book.work(work_hash)
        self._underway[student.id] = student, work_hash, work
        stale = (name for name, digest in self._digests.items() if graded_on.get(name) != digest)
        yield Task(student.id, work, tuple(stale))

    def _save(self, outcome: Outcome) -> None:
        student, work_hash, work = self._underway.pop(outcome.student)
        result, old = outcome.result, self._records.get(student.id)
        if old:
            is_same_work = old.work_hash == work_hash
            if is_same_work and not result.fault:
                marks = {mark.question: mark for mark in (*old.result.marks, *result.marks)}
                result = replace(result, marks=tuple(marks[name] for name in self._digests))
            cause = "the rubric changed" if is_same_work and old.result.marks else "graded anew"
            if move := _move(student, old.result, result, cause if is_same_work else "new work"):
                self.book.add_to_history(move)
                self.moves.append(move)
        self.book.save(Record(student, work_hash, result), work, outcome.confinement)
        self.graded += 1
        self.confinements.add(outcome.confinement)


def _move(student: Student, old: Result, new: Result, cause: str) -> HistoryEntry | None:
    before, after = ({mark.question: mark.score for mark in r.marks} for r in (old, new))
    moved = [
        f"{name} {_shown(before.get(name))} → {_shown(after.get(name))}"
        for name in before | after
        if before.get(name) != after.get(name)
    ]
    if not moved:
        return None
    was, now = (add_up(scores.values()) if scores else None for scores in (before, after))
    return HistoryEntry("regrade", student.id, "", was, now, f"{cause}: {', '.join(moved)}")


def _shown(score: float | None) -> str:
    return "none" if score is None else f"{score:g}"
