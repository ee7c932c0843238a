"""Bringing a gradebook up to date: grade what is new, and regrade what a change has touched."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.cache import load_suite
from grader.authoring.course import Course
from grader.errors import UsageError
from grader.gradebook import database, decisions
from grader.gradebook.deliveries import Deliveries, RowUpdate
from grader.gradebook.identity import Namesakes, RowFinder
from grader.gradebook.store import Damaged, Gradebook, open_gradebook
from grader.grading.engine import engine
from grader.grading.executors import cores
from grader.grading.workers import GradedTask, Job, Task, grade_all
from grader.lms.downloads import NAMINGS
from grader.lms.roster import match
from grader.operations.earlier_rows import Format1Rows, Twins
from grader.operations.roster import enrol, second_rows, with_taken_ids
from grader.records.folders import FETCHED, GRADEBOOK, cache_folder
from grader.records.results import FinalGrade, HistoryEntry, Record, Result
from grader.records.work import Student
from grader.reports import folder
from grader.reports.spreadsheet import number
from grader.sandbox.policy import Policy
from grader.submissions.download import Download, Search
from grader.submissions.reading import read_work

Source = Sequence[Path] | Callable[[], Download]  # paths, or a function that fetches from Canvas
SAVE_EVERY = 2  # seconds. Each save waits for the disk, and a kill loses only what is unsaved.


class GradeOptions(NamedTuple):
    jobs: int | None = None  # None is one for each core
    seed: int | None = None  # None keeps the last run's
    scheduler: str | None = None
    unconfined: bool = False
    namesakes: Namesakes | None = None
    format: str | None = None
    student: str | None = None  # if all of the paths are one student's work
    roster: Sequence[Student] = ()  # an empty one keeps the last run's
    progress: Callable[[int, int], None] = lambda done, students: None


def grade(course: Course, assignment: str, work: Source, out: Path, options: GradeOptions) -> "Run":
    source = course.assignment(assignment).source
    paths = [out / FETCHED] if callable(work) else work
    # `out` is not created until we know that the rubric and the download can be read.
    with open_gradebook(out) if (out / GRADEBOOK).is_file() else nullcontext() as book:
        seed = book.outline().seed if book else 0
        roster = options.roster or (book.setting("roster", list[Student]) if book else None)
        suite = load_suite(course, assignment, seed if options.seed is None else options.seed)
        old_rows = Format1Rows(book, suite)
        records = book.records(with_dropped=True) if book and roster else {}
    secrets = (*course.secrets, cache_folder(), out, *paths, *([source] if source else []))
    policy = Policy(tuple(str(path.resolve()) for path in secrets), not options.unconfined)
    with ExitStack() as zips:
        student = options.student or (None if options.format else old_rows.owner(paths))
        search = Search(suite, NAMINGS, out.resolve(), zips, old_rows.was_class, options.format)
        download = work() if callable(work) else search.run(paths, student)
        if roster and not download.roster:
            download = match(download, roster, suite.name, [r.student for r in records.values()])
        folder.prepare(out)
        with open_gradebook(out, create=True) as book, database.lock(out / ".grading", wait=False):
            book.configure("sections", old_rows.sections or None)
            run = Run(book, Job(suite, policy, engine()), download, paths, options)
            run.go(old_rows.recognise(download.submissions))
    return run


class Run:
    """One use of `grader grade`. Afterwards, its attributes say what happened."""

    def __init__(
        self,
        book: Gradebook,
        job: Job,
        download: Download,
        paths: Sequence[Path],
        options: GradeOptions,
    ) -> None:
        self.book, self.suite, self.download, self.paths = book, job.suite, download, paths
        self.deliveries = Deliveries(book)
        self.handed_in: list[Student] = []  # the download's students, with the ids of their rows
        self.grades: list[FinalGrade] = []  # the whole class's
        self.students = self.graded = 0  # those who were not graded had not changed
        self.confinements: set[str] = set()
        self.moves: list[HistoryEntry] = []  # the scores that changed

        self._job, self._options, self._last_suite = job, options, book.outline()
        self._digests = {question.name: question.digest for question in job.suite.questions}
        self._being_graded: dict[str, RowUpdate] = {}
        self._unsaved: list[tuple[RowUpdate, GradedTask | None]] = []
        self._done, self._saved_at = 0, 0.0

    def go(self, recognised: Mapping[int, str]) -> None:
        """`recognised` has the rows of format 1, by the position of their submission."""
        book, options = self.book, self._options
        if self._last_suite.name not in ("", self.suite.name):
            raise UsageError(
                f"{book.folder} holds the grades of {self._last_suite.name}; choose another --out."
            )
        enrolled = {person.id for person in self.download.roster}
        finder = RowFinder(self.deliveries, enrolled, options.namesakes)
        students = [submission.student for submission in self.download.submissions]
        self.handed_in = finder.assign(students, recognised, with_taken_ids(book, self.download))
        self.students = len(self.deliveries.records.keys() | {s.id for s in self.handed_in})
        self._store_settings()

        tasks = filter(None, map(self._task, self._updates()))
        jobs = options.jobs or cores()
        try:
            for outcomes in grade_all(self._job, tasks, self.students, jobs, options.scheduler):
                self._unsaved += ((self._being_graded.pop(o.student), o) for o in outcomes)
                self._advance(len(outcomes))
                if time.monotonic() - self._saved_at > SAVE_EVERY:
                    self._save()
        finally:
            self._save()
        with book.transaction():
            if self.download.roster:
                enrol(book, self.download)
            book.configure("unfinished", False)
        self.grades = folder.refresh(book)

    def _store_settings(self) -> None:
        book = self.book
        with book.transaction():
            book.use_suite(self.suite)
            files = book.setting("unattributed", dict[str, tuple[str, ...]]) or {}
            files[" ".join(str(path.resolve()) for path in self.paths)] = self.download.unattributed
            book.configure("unattributed", {paths: each for paths, each in files.items() if each})
            # A notebook's text is part of its hash. If we stopped reading it, it would seem new.
            if self.suite.has_written:
                book.configure("reads prose", True)

    def _advance(self, students: int) -> None:
        self._done += students
        self._options.progress(self._done, self.students)

    def _updates(self) -> Iterator[RowUpdate]:
        """One for each student in the download, and then one for every other row."""
        suite, records = self.suite, self.deliveries.records
        names, prose = suite.answer_names, bool(self.book.setting("reads prose", bool))
        modified = max(path.stat().st_mtime_ns for path in self.paths)
        others = sorted(records.keys() - {student.id for student in self.handed_in})
        twins = Twins(self.book)
        for submission, student in zip(self.download.submissions, self.handed_in, strict=True):
            work = read_work(submission, suite.name, names, notebooks=suite.notebooks, prose=prose)
            if others and student.id not in records:
                twins.add_new_row(student, submission, work)
            yield self.deliveries.receive(student, work, modified)
        earlier = [records[id_].student for id_ in others]
        flags = second_rows(self.book, self.download.roster, self.handed_in, earlier)
        for id_ in others:
            yield RowUpdate.keeping(records[id_], *flags.get(id_, twins.doubts(records[id_])))

    def _task(self, update: RowUpdate) -> Task | None:
        """A task for the questions whose marks are missing or out of date, if there are any."""
        student, graded_on = update.student.id, {}
        record = self.deliveries.records.get(student)
        if record and record.work_hash == update.work_hash:
            if record.result.engine == self._job.engine:
                graded_on = {mark.question: mark.digest for mark in record.result.marks}
            if record.result.unreadable or list(graded_on.items()) == list(self._digests.items()):
                if not self.deliveries.changes_nothing(update):
                    self._unsaved.append((update._replace(work=None), None))
                self._advance(1)
                return None
        try:
            work = update.work or self.book.work(update.work_hash)
        except Damaged:
            fault = "the stored work is damaged; grade this student's download again"
            self._unsaved.append((update, GradedTask(student, Result(fault=fault), "")))
            return None
        self._being_graded[student] = update
        stale = (name for name, digest in self._digests.items() if graded_on.get(name) != digest)
        return Task(student, work, tuple(stale))

    def _save(self) -> None:
        """Store the rows that are ready, and add any score that moved to the history."""
        book, unsaved, self._unsaved = self.book, self._unsaved, []
        outcomes = [outcome for _, outcome in unsaved if outcome]
        regraded = [each.student for each in outcomes if each.student in self.deliveries.records]
        with book.transaction():
            before = book.final_grades(self._last_suite, regraded)
            causes = {update.student.id: self._save_row(update, o) for update, o in unsaved}
            book.reindex(causes.keys())
            for old, new in zip(before, book.final_grades(self.suite, regraded), strict=True):
                if move := _move(old, new, causes[new.student.id]):
                    book.add_to_history(move)
                    self.moves.append(move)
            if outcomes:
                book.configure("unfinished", True)
        self.graded += len(outcomes)
        self.confinements.update(each.confinement for each in outcomes if each.confinement)
        self._saved_at = time.monotonic()

    def _save_row(self, update: RowUpdate, outcome: GradedTask | None) -> str:
        """Store one row, and say why its marks may have moved."""
        student, work_hash, doubts, work, delivery, known_as = update
        old, cause = self.deliveries.records.get(student.id), "new work"
        result = replace(outcome.result, engine=self._job.engine) if outcome else Result()
        if old and old.work_hash in (work_hash, known_as if work else None):
            is_same_engine = old.result.engine == self._job.engine
            cause = "the rubric changed" if is_same_engine and old.result.marks else "graded anew"
            result = self._merged(old, result) if outcome else old.result
        if delivery:
            self.deliveries.remember(delivery, known_as)
        if work:
            self.book.put_work(work_hash, work)
        record = Record(student, work_hash, replace(result, doubts=doubts))
        self.book.save(record, outcome.confinement if outcome else "")
        return cause

    def _merged(self, old: Record, new: Result) -> Result:
        """The result of a regrade, with the old marks of the questions that it did not ask."""
        earlier = old.result.marks or old.result.before_fault
        if new.fault or new.unreadable:
            return replace(new, before_fault=earlier)
        decisions.carry_over(self.book, old._replace(result=Result(earlier)), new.marks)
        marks = {mark.question: mark for mark in (*earlier, *new.marks)}
        return replace(new, marks=tuple(marks[name] for name in self._digests))


def _move(old: FinalGrade, new: FinalGrade, cause: str) -> HistoryEntry | None:
    """An entry such as "new work: mean 2 → 4", or None if no score changed."""
    scores = {
        name: (old.scores.get(name), new.scores.get(name)) for name in old.scores | new.scores
    }
    moved = [
        f"{name} {number(was) or 'none'} → {number(now) or 'none'}"
        for name, (was, now) in scores.items()
        if was != now
    ]
    if not moved and old.total == new.total:
        return None
    reason = f"{cause}: {', '.join(moved)}" if moved else cause
    return HistoryEntry("regrade", new.student.id, "", old.total, new.total, reason)
