"""Which row a submission belongs to, and whether it replaces the work that the row holds."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePath
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import UsageError
from grader.gradebook import database, migrations
from grader.gradebook.final_grades import NOTHING_HANDED_IN
from grader.gradebook.store import Gradebook, hash_of, to_json
from grader.records.work import Student, Work

Namesakes = Literal["same", "different"]
NAMED_ALONE = "files"
_RENAME = (
    "submissions SET student = ?1, details = json_set(details, '$.id', ?1)",
    "history SET student = ?1, entry = json_set(entry, '$.student', ?1)",
    "attempts SET student = ?1",
    "deliveries SET student = ?1",
)


class Delivery(Struct, frozen=True):
    """A student's work, as one source gave it."""

    student: Student
    work_hash: str
    modified: int = 0  # the download's modification time

    @property
    def source(self) -> str:
        return source_of(self.student)


def source_of(student: Student) -> str:
    """The LMS, or the class's folder, or NAMED_ALONE."""
    return student.source or student.origin


def _place(student: Student) -> str:
    """The source, or the path of work that was named alone."""
    return student.entry if source_of(student) == NAMED_ALONE else source_of(student)


def _name(student: Student) -> tuple[str, str]:
    """A student is known by where their work came from and by what it is called there."""
    return _place(student), student.own_id or student.id


class Deliveries:
    """What each source has delivered so far."""

    def __init__(self, book: Gradebook, enrolled: Collection[str]) -> None:
        self._book, self._enrolled = book, enrolled
        self._read()

    def _read(self) -> None:
        everyone = self._book.records(with_dropped=True).items()
        self.records = {id_: r for id_, r in everyone if r.result.unreadable != NOTHING_HANDED_IN}
        self._last = {
            (student, source): self._book.decode(delivery, Delivery, f"a delivery of {student}")
            for student, source, delivery in self._book.sql("SELECT * FROM deliveries")
        }
        self._rows = {_name(delivery.student): id_ for (id_, _), delivery in self._last.items()}
        self._by_handles = {r.student.handles: id_ for id_, r in self.records.items()}
        for id_, (old, _, _) in self.records.items():  # format 1 had ids such as group-7
            if old.group and old.origin in ("moodle", "brightspace"):
                self._rows.setdefault((old.origin, old.group), id_)

    def rows(
        self, students: Sequence[Student], namesakes: Namesakes | None, known: Mapping[int, str]
    ) -> list[Student]:
        """Each student under their row's id, which is their own unless somebody else has that.

        `known` has, by position, the rows that were recognised by their code.
        """
        uses, placed, renamed = Counter(map(_name, students)), [], {}
        claimed = {student.id for student in students}
        for index, student in enumerate(students):
            row = self._earlier_row(student, known.get(index))
            if uses[_name(student)] > 1:
                row = student.id
            if row and self._takes_roster_id(student, row):
                renamed[row], row = student.id, student.id
            elif row in claimed:
                row = student.id
            elif row is None and self._is_namesake(student, namesakes):
                place = PurePath(_place(student))
                is_alone = source_of(student) == NAMED_ALONE
                row = f"{(place.parent if is_alone else place).stem}-{student.id}"
                while row in claimed or row in self.records:
                    row += "+"
            if row and row != student.id:
                claimed.add(row)
                student = replace(student, id=row, own_id=student.own_id or student.id)
            placed.append(student)
        if renamed:
            self._rename(renamed)
        return placed

    def _earlier_row(self, student: Student, known: str | None) -> str | None:
        row = self._rows.get(_name(student), known)
        if student.origin != "files" or student.id not in self._enrolled:
            return row
        # The roster says whose it is. Their row may have an LMS's id, and then has their handles.
        if student.handles and student.handles in self._by_handles:
            return self._by_handles[student.handles]
        return student.id if row in self._enrolled else row

    def _takes_roster_id(self, student: Student, row: str) -> bool:
        """Whether the row was named after a file, before there was a roster."""
        is_free = student.id in self._enrolled and student.id not in self.records
        old = self.records.get(row)
        return is_free and old is not None and student.origin == old.student.origin == "files"

    def _rename(self, ids: Mapping[str, str]) -> None:
        with self._book.transaction():
            for old, new in ids.items():
                for statement in _RENAME:
                    self._book.sql(f"UPDATE OR REPLACE {statement} WHERE student = ?2", new, old)
            self._book.reindex([*ids, *ids.values()])
        self._read()

    def _is_namesake(self, new: Student, namesakes: Namesakes | None) -> bool:
        if new.id not in self.records:
            return False
        old = self.records[new.id].student
        if "files" not in (old.origin, new.origin):
            return old.origin != new.origin
        if namesakes:
            return namesakes == "different" and _place(new) != _place(old)
        if new.source:
            is_in_doubt = bool(old.source)
        else:  # two people may each mail a hw1.py, but one named after a class's row is a fix
            is_in_doubt = source_of(old) == NAMED_ALONE and PurePath(old.entry).is_absolute()
            is_in_doubt &= PurePath(new.entry).stem == new.id
        if is_in_doubt and _place(new) != _place(old) and new.id not in self._enrolled:
            raise UsageError(
                f"{new.id} comes from {_place(new)}, and was graded before from {_place(old)}. Add "
                "`--namesakes same` if that is one person, or `--namesakes different` if two."
            )
        return False

    def known_as(self, delivery: Delivery, work: Work) -> str | None:
        """The hash under which this student's work was seen before, if it was."""
        current = self.records[delivery.student.id].work_hash
        if delivery.work_hash == current:
            return current
        query = "SELECT hash, format FROM attempts WHERE student = ?"
        formats = dict(self._book.sql(query, delivery.student.id))
        if delivery.work_hash in formats:
            return delivery.work_hash
        # Prose is read only once the rubric has a written question.
        if (code_only := hash_of(work.without_prose())) in formats:
            return code_only
        for old in sorted(formats, key=lambda old: old != current):
            if formats[old] == 1 and migrations.is_read_again(self._book.work(old), work):
                return str(old)
        return None

    def is_outdated(self, new: Delivery) -> bool:
        """Whether its source has already given a later attempt."""
        order = self.order(new)
        if order is not None:
            return order < 0
        last = self._last.get((new.student.id, new.source))
        return last is not None and new.student.origin != "files" and new.modified < last.modified

    def is_news(self, new: Delivery, known_as: str | None) -> bool:
        """Whether it replaces other work. A source that only repeats itself undoes nothing."""
        order, last = self.order(new), self._last.get((new.student.id, new.source))
        if new.source == NAMED_ALONE or (order or 0) > 0:
            return True
        if last is None:
            return known_as is None
        is_still_in_use = last.work_hash == self.records[new.student.id].work_hash
        return known_as != last.work_hash and (order is None or is_still_in_use)

    def order(self, new: Delivery) -> float | None:
        """Above 0 for a later attempt than the source's last one; None if it does not say."""
        this = new.student
        last = (self._last.get((this.id, new.source)) or self.records[this.id]).student
        if this.time and last.time and (this.time.tzinfo is None) == (last.time.tzinfo is None):
            return (this.time - last.time).total_seconds()
        return this.attempt - last.attempt if this.attempt and last.attempt else None

    def is_noted(self, new: Delivery) -> bool:
        return self._last.get((new.student.id, new.source)) == new

    def note(self, new: Delivery, known_as: str | None) -> None:
        """Remember a delivery. Work that was known by another hash takes on the new one."""
        student, sql = new.student.id, self._book.sql
        sql("REPLACE INTO deliveries VALUES (?, ?, ?)", student, new.source, to_json(new))
        sql("DELETE FROM attempts WHERE student = ? AND hash = ?", student, known_as)
        sql(
            "REPLACE INTO attempts VALUES (?, ?, ?)",
            student,
            new.work_hash,
            database.FORMAT_VERSION,
        )
        if known_as not in (None, new.work_hash):
            query = "UPDATE history SET entry = replace(entry, ?, ?) WHERE student = ?"
            sql(query, known_as, new.work_hash, student)
