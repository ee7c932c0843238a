"""Deciding whether newly read work replaces the work that a student's row holds.

Downloads can be graded in any order, and more than once. So the gradebook remembers what each
source (an LMS, a class's folder, or a file named on the command line) last gave for each student.
"""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from grader.gradebook import migrations
from grader.gradebook.database import FORMAT_VERSION
from grader.gradebook.final_grades import is_missing
from grader.gradebook.store import Gradebook, hash_of, to_json
from grader.records.results import Record
from grader.records.work import Student, Work

NAMED_ALONE = "files"  # the source of one student's work that was named on the command line
_WENT_BACK = "This is earlier work again, from a newer download that gives no times."
_PASSED_OVER = "A download that looks older, by its file's date, has other work. It was not graded."
_RENAME = (
    "submissions SET student = ?1, details = json_set(details, '$.id', ?1)",
    "attempts SET student = ?1",
    "deliveries SET student = ?1",
)


def source_of(student: Student) -> str:
    """The name of the LMS, or the path of the class's folder, or NAMED_ALONE."""
    return student.source or student.origin


class Delivery(Struct, frozen=True):
    """A student's work, as one source gave it."""

    student: Student
    work_hash: str
    modified: int = 0  # the download's modification time

    @property
    def key(self) -> tuple[str, str]:
        return self.student.id, source_of(self.student)


class RowUpdate(NamedTuple):
    """What to store in a student's row once any grading is done."""

    student: Student
    work_hash: str
    doubts: tuple[str, ...]
    work: Work | None = None  # None if the stored work stays
    delivery: Delivery | None = None
    known_as: str | None = None  # the hash under which the delivered work was seen before

    @classmethod
    def keeping(cls, record: Record, *more_doubts: str) -> "RowUpdate":
        doubts = tuple(dict.fromkeys((*record.result.doubts, *more_doubts)))
        return cls(record.student, record.work_hash, doubts)


class Deliveries:
    """The rows that hold work, and what each source last gave for them."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self.superseded: list[str] = []  # students whose row kept later work than was delivered
        self._read()

    def _read(self) -> None:
        everyone = self._book.records(with_dropped=True).items()
        self.records = {id_: r for id_, r in everyone if not is_missing(r.result)}
        self.dropped = self._book.dropped()
        self.last = {
            (student, source): self._book.decode(delivery, Delivery, f"a delivery of {student}")
            for student, source, delivery in self._book.sql("SELECT * FROM deliveries")
        }

    def rename(self, new_ids: Mapping[str, str]) -> None:
        with self._book.transaction():
            for old, new in new_ids.items():
                self._book.move_history(old, new)
                for statement in _RENAME:
                    self._book.sql(f"UPDATE OR REPLACE {statement} WHERE student = ?2", new, old)
            self._book.reindex([*new_ids, *new_ids.values()])
        self._read()

    def receive(self, student: Student, work: Work, modified: int) -> RowUpdate:
        """Choose between this work and the row's, as "Which work counts" in the docs describes."""
        # A flag such as "not on the roster" can come and go, so it is no part of the work's hash.
        work, doubts = replace(work, flags=()), work.flags
        new = Delivery(student, hash_of(work), modified)
        if (record := self.records.get(student.id)) is None:
            return RowUpdate(student, new.work_hash, doubts, work, new)

        known_as = self._known_as(new, work)
        differs = known_as != record.work_hash
        has_no_times = student.origin != "files" and self._how_much_later(new) is None
        if self._is_outdated(new):
            if differs:
                self.superseded.append(student.id)
            if has_no_times and not known_as:
                return RowUpdate.keeping(record, _PASSED_OVER)
            return RowUpdate.keeping(record)
        if differs and not self._replaces_other_work(new, known_as):
            self.superseded.append(student.id)
            return RowUpdate.keeping(record)._replace(delivery=new, known_as=known_as)

        last = self.last.get(new.key, record).student
        is_mailed_to_lms_row = student.origin == "files" and record.student.origin != "files"
        if source_of(student) == NAMED_ALONE or is_mailed_to_lms_row:
            # The row keeps its LMS details, so that the grade can still be sent back there.
            student = replace(record.student, time=None, late=None) if differs else record.student
        elif last.time and not student.time and self._how_much_later(new) == 0:
            # Canvas's zip lacks the times that its API gave for the same attempt.
            student = replace(student, time=last.time, due=last.due, late=last.late)
            new = replace(new, student=student)
        if not differs:
            doubts += tuple(d for d in record.result.doubts if d in (_WENT_BACK, _PASSED_OVER))
        elif has_no_times and known_as:
            doubts += (_WENT_BACK,)
        return RowUpdate(student, new.work_hash, doubts, work, new, known_as)

    def _known_as(self, new: Delivery, work: Work) -> str | None:
        """The hash under which this student's work was seen before, if it was."""
        current = self.records[new.student.id].work_hash
        if new.work_hash == current:
            return current
        query = "SELECT hash, format FROM attempts WHERE student = ?"
        formats: dict[str, int] = dict(self._book.sql(query, new.student.id))
        # A notebook was stored without its text if the rubric had no written question then.
        for work_hash in (new.work_hash, hash_of(work.without_prose())):
            if work_hash in formats:
                return work_hash
        for old in sorted(formats, key=lambda old: old != current):
            if formats[old] == 1 and migrations.is_same_work(self._book.work(old), work):
                return old
        return None

    def _is_outdated(self, new: Delivery) -> bool:
        """Whether its source has already given a later attempt."""
        if (later := self._how_much_later(new)) is not None:
            return later < 0
        last = self.last.get(new.key)
        return last is not None and new.student.origin != "files" and new.modified < last.modified

    def _replaces_other_work(self, new: Delivery, known_as: str | None) -> bool:
        """A download that only repeats what it gave last time must not undo a mailed fix."""
        later, last = self._how_much_later(new), self.last.get(new.key)
        if source_of(new.student) == NAMED_ALONE or (later or 0) > 0:
            return True
        if last is None:
            return known_as is None
        is_still_in_use = last.work_hash == self.records[new.student.id].work_hash
        return known_as != last.work_hash and (later is None or is_still_in_use)

    def _how_much_later(self, new: Delivery) -> float | None:
        """Seconds or attempts since the source's last delivery. None if it gives neither."""
        this = new.student
        last = (self.last.get(new.key) or self.records[this.id]).student
        if this.time and last.time and (this.time.tzinfo is None) == (last.time.tzinfo is None):
            return (this.time - last.time).total_seconds()
        return this.attempt - last.attempt if this.attempt and last.attempt else None

    def changes_nothing(self, update: RowUpdate) -> bool:
        """Whether the row already has the update's details, doubts and delivery."""
        student, _, result = self.records[update.student.id]
        new = update.delivery
        is_remembered = new is None or self.last.get(new.key) == new
        return is_remembered and (update.student, update.doubts) == (student, result.doubts)

    def remember(self, new: Delivery, known_as: str | None) -> None:
        """If the work was known by another hash, decisions about it move to the new hash."""
        student, sql = new.student.id, self._book.sql
        sql("REPLACE INTO deliveries VALUES (?, ?, ?)", *new.key, to_json(new))
        sql("REPLACE INTO attempts VALUES (?, ?, ?)", student, new.work_hash, FORMAT_VERSION)
        if known_as not in (None, new.work_hash):
            sql("DELETE FROM attempts WHERE student = ? AND hash = ?", student, known_as)
            query = "UPDATE history SET entry = replace(entry, ?, ?) WHERE student = ?"
            sql(query, known_as, new.work_hash, student)
