"""Bringing a gradebook up to date: grade what is new, and regrade what a change has touched."""

import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.cache import cache_folder, load_suite
from grader.authoring.course import Course
from grader.errors import UsageError
from grader.gradebook import database, decisions
from grader.gradebook.deliveries import NAMED_ALONE, Deliveries, Delivery, Namesakes
from grader.gradebook.store import Damaged, Gradebook, hash_of, open_gradebook
from grader.grading.engine import engine
from grader.grading.executors import cores
from grader.grading.workers import GradedTask, Job, Task, grade_all
from grader.lms.downloads import NAMINGS
from grader.lms.roster import match
from grader.operations.earlier_rows import EarlierRows
from grader.operations.roster import enrol
from grader.records.folders import FETCHED, GRADEBOOK
from grader.records.results import FinalGrade, HistoryEntry, Record, Result
from grader.records.work import Student, Work
from grader.reports import folder
from grader.reports.spreadsheet import number
from grader.sandbox.policy import Policy
from grader.submissions.download import Download, Search
from grader.submissions.reading import read_work

Source = Sequence[Path] | Callable[[], Download]  # what was named, or how to fetch it from Canvas
SAVE_EVERY = 0.5  # seconds; each save waits for the disk
_WENT_BACK = "This is earlier work again, from a newer download that gives no times."
_PASSED_OVER = "A download that looks older, by its file's date, has other work. It was not graded."


class GradeOptions(NamedTuple):
    jobs: int | None = None  # one for each core
    seed: int | None = None  # as last time
    scheduler: str | None = None
    confined: bool = True
    namesakes: Namesakes | None = None
    format: str | None = None
    student: str | None = None  # whose all of the paths are
    roster: Sequence[Student] = ()  # as last time
    progress: Callable[[int, int], None] = lambda done, students: None


def grade(course: Course, assignment: str, work: Source, out: Path, options: GradeOptions) -> "Run":
    source = course.assignment(assignment).source
    paths = [out / FETCHED] if callable(work) else work
    with open_gradebook(out) if (out / GRADEBOOK).is_file() else nullcontext() as book:
        seed = book.outline().seed if book else 0
        roster = options.roster or (book.setting("roster", list[Student]) if book else None)
        suite = load_suite(course, assignment, seed if options.seed is None else options.seed)
        earlier = EarlierRows(book, suite)
    secrets = (*course.secrets, cache_folder(), out, *paths, *([source] if source else []))
    policy = Policy(tuple(str(path.resolve()) for path in secrets), options.confined)
    with ExitStack() as zips:
        student = options.student or (None if options.format else earlier.owner(paths))
        search = Search(suite, NAMINGS, out.resolve(), zips, earlier.was_class, options.format)
        download = work() if callable(work) else search.run(paths, student)
        if roster and not download.roster:
            download = match(download, roster, suite.name)
        folder.prepare(out)
        with open_gradebook(out, create=True) as book, database.lock(out / ".grading", wait=False):
            book.configure("sections", earlier.sections or None)
            known = earlier.recognise(download.submissions)
            run = Run(book, Job(suite, policy, engine()), download, paths, options, known)
            run.go()
            run.grades = folder.refresh(book)
    return run


class _Pending(NamedTuple):
    """What to store for a student once any grading is done."""

    student: Student
    work_hash: str
    work: Work | None = None  # None where the stored work stays
    delivery: Delivery | None = None
    known_as: str | None = None
    doubts: tuple[str, ...] = ()

    @classmethod
    def keeping(cls, record: Record) -> "_Pending":
        return cls(record.student, record.work_hash, doubts=record.result.doubts)


@dataclass
class Run:
    book: Gradebook
    job: Job
    download: Download
    paths: Sequence[Path]
    options: GradeOptions
    recognised: dict[int, str]  # rows of format 1, by the position of their submission

    grades: list[FinalGrade] = field(default_factory=list)  # the whole class's, at the end
    graded: int = 0
    confinements: set[str] = field(default_factory=set)
    moves: list[HistoryEntry] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)  # students whose later attempt was kept
    dropped: list[str] = field(default_factory=list)  # in the download, but left out of the outputs

    def __post_init__(self) -> None:
        self._suite, self._last_suite = self.job.suite, self.book.outline()
        if self._last_suite.name not in ("", self._suite.name):
            raise UsageError(
                f"{self.book.folder} holds the grades of {self._last_suite.name}; "
                "choose another --out."
            )
        students = [submission.student for submission in self.download.submissions]
        self._deliveries = Deliveries(self.book, {person.id for person in self.download.roster})
        self.handed_in = self._deliveries.rows(students, self.options.namesakes, self.recognised)
        self._records = self._deliveries.records
        ids = {student.id for student in self.handed_in}
        self._earlier = [record for id_, record in self._records.items() if id_ not in ids]
        self.students = len(ids) + len(self._earlier)
        self._digests = {question.name: question.digest for question in self._suite.questions}
        self._underway: dict[str, _Pending] = {}
        self._ready: list[tuple[_Pending, GradedTask | None]] = []
        self._new_rows: dict[str, str] = {}  # by the name of each file and folder in their work
        self._done, self._saved_at = 0, 0.0

    def go(self) -> None:
        book, options = self.book, self.options
        book.use_suite(self._suite)
        lists = book.setting("unattributed", dict[str, tuple[str, ...]]) or {}
        lists[" ".join(str(path.resolve()) for path in self.paths)] = self.download.unattributed
        book.configure("unattributed", {source: lines for source, lines in lists.items() if lines})
        # Once read, prose is always read, so that the same notebook is known as the same work.
        self._reads_prose = self._suite.has_written or bool(book.setting("reads prose", bool))
        book.configure("reads prose", self._reads_prose)
        earlier = (self._regrade(self._left_as_it_is(record)) for record in self._earlier)
        tasks = itertools.chain(self._downloaded(), itertools.chain.from_iterable(earlier))
        jobs = options.jobs or cores()
        try:
            for outcomes in grade_all(self.job, tasks, self.students, jobs, options.scheduler):
                self._ready += ((self._underway.pop(o.student), o) for o in outcomes)
                self._advance(len(outcomes))
                if time.monotonic() - self._saved_at > SAVE_EVERY:
                    self._save_ready()
        finally:
            self._save_ready()
        with book.transaction():
            enrol(book, self.download)
            book.configure("unfinished", False)
        dropped = book.dropped()
        self.dropped = [student.id for student in self.handed_in if student.id in dropped]

    def _advance(self, students: int) -> None:
        self._done += students
        self.options.progress(self._done, self.students)

    def _downloaded(self) -> Iterator[Task]:
        modified = max(path.stat().st_mtime_ns for path in self.paths)
        for submission, student in zip(self.download.submissions, self.handed_in, strict=True):
            work = read_work(
                submission,
                self._suite.name,
                self._suite.answer_names,
                notebooks=self._suite.notebooks,
                prose=self._reads_prose,
            )
            if student.id not in self._records:
                paths = [work.file, *work.files, Path(student.source).name]
                paths += (file.entry.name for file in submission.files)
                self._new_rows |= {name: student.id for path in paths for name in path.split("/")}
            # A flag such as "not on the roster" can change while the work stays the same.
            work, doubts = replace(work, flags=()), work.flags
            delivery = Delivery(student, hash_of(work), modified)
            yield from self._regrade(self._receive(delivery, work, doubts))

    def _left_as_it_is(self, record: Record) -> _Pending:
        """Flagged if its file is now read as someone else's, as after another --format."""
        kept, (student, _, _) = _Pending.keeping(record), record
        is_named_after_it = student.origin != "files" or Path(student.id).name in student.entry
        if is_named_after_it and (row := self._new_rows.get(student.entry)):
            doubt = f"The new row {row} holds {student.entry} too; drop whichever row is wrong."
            return kept._replace(doubts=(*kept.doubts, doubt))
        return kept

    def _receive(self, delivery: Delivery, work: Work, doubts: tuple[str, ...]) -> _Pending:
        """The work that the student's row is to hold from now on."""
        student, deliveries = delivery.student, self._deliveries
        if (record := self._records.get(student.id)) is None:
            return _Pending(student, delivery.work_hash, work, delivery, None, doubts)
        kept = _Pending.keeping(record)
        known_as = deliveries.known_as(delivery, work)
        is_new = known_as != record.work_hash
        has_no_times = student.origin != "files" and deliveries.order(delivery) is None
        if deliveries.is_outdated(delivery):
            self.superseded += [student.id] if is_new else []
            if has_no_times and not known_as and _PASSED_OVER not in kept.doubts:
                return kept._replace(doubts=(*kept.doubts, _PASSED_OVER))
            return kept
        if is_new and not deliveries.is_news(delivery, known_as):
            self.superseded.append(student.id)
            return kept._replace(delivery=delivery, known_as=known_as)
        if delivery.source == NAMED_ALONE or student.origin == "files" != record.student.origin:
            # Work sent by mail and named after its row is still that person's, in the LMS too.
            student = replace(record.student, time=None, late=None) if is_new else record.student
        if not is_new:
            doubts += tuple(doubt for doubt in kept.doubts if doubt in (_WENT_BACK, _PASSED_OVER))
        elif has_no_times and known_as:
            doubts += (_WENT_BACK,)
        return _Pending(student, delivery.work_hash, work, delivery, known_as, doubts)

    def _regrade(self, pending: _Pending) -> Iterator[Task]:
        """A task for the questions whose marks are missing or out of date, if there are any."""
        student, graded_on = pending.student.id, {}
        record = self._records.get(student)
        if record and record.work_hash == pending.work_hash:
            if record.result.engine == self.job.engine:
                graded_on = {mark.question: mark.digest for mark in record.result.marks}
            if record.result.unreadable or list(graded_on.items()) == list(self._digests.items()):
                is_noted = pending.delivery is None or self._deliveries.is_noted(pending.delivery)
                has_new_doubts = pending.doubts != record.result.doubts
                if pending.student != record.student or has_new_doubts or not is_noted:
                    self._ready.append((pending._replace(work=None), None))
                self._advance(1)
                return
        try:
            work = pending.work or self.book.work(pending.work_hash)
        except Damaged:
            fault = "the stored work is damaged; grade this student's download again"
            self._ready.append((pending, GradedTask(student, Result(fault=fault), "")))
            return
        self._underway[student] = pending
        stale = (name for name, digest in self._digests.items() if graded_on.get(name) != digest)
        yield Task(student, work, tuple(stale))

    def _save_ready(self) -> None:
        book, ready, self._ready = self.book, self._ready, []
        students = [pending.student.id for pending, _ in ready]
        with book.transaction():
            regraded = [o.student for _, o in ready if o and o.student in self._records]
            before = book.final_grades(self._last_suite, regraded)
            causes = {
                pending.student.id: self._save(pending, outcome) for pending, outcome in ready
            }
            book.reindex(students)
            for old, new in zip(before, book.final_grades(self._suite, regraded), strict=True):
                if move := _move(old, new, causes[new.student.id]):
                    book.add_to_history(move)
                    self.moves.append(move)
        self._saved_at = time.monotonic()

    def _save(self, pending: _Pending, outcome: GradedTask | None) -> str:
        """Store one row, and say why its marks may have moved."""
        student, work_hash, work, delivery, known_as, doubts = pending
        old, cause = self._records.get(student.id), "new work"
        result = replace(outcome.result, engine=self.job.engine) if outcome else Result()
        if old and old.work_hash in (work_hash, known_as if work else None):
            is_same_engine = old.result.engine == self.job.engine
            cause = "the rubric changed" if is_same_engine and old.result.marks else "graded anew"
            result = self._merged(old, result) if outcome else old.result
        result = replace(result, doubts=doubts)
        if delivery:
            self._deliveries.note(delivery, known_as)
        if work:
            self.book.put_work(work_hash, work)
        self.book.save(Record(student, work_hash, result), outcome.confinement if outcome else "")
        if outcome:
            self.book.configure("unfinished", True)
            self.graded += 1
            self.confinements.update(filter(None, [outcome.confinement]))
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
