"""Which row a submission belongs to, and whether it replaces the work that the row holds."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import UsageError
from grader.gradebook import database, migrations
from grader.gradebook.store import Gradebook, to_json
from grader.records.results import Record
from grader.records.work import Student, Work

Namesakes = Literal["same", "different"]
NAMED_ALONE = "files"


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


class Attempts:
    """What each source has delivered so far."""

    def __init__(self, book: Gradebook, records: Mapping[str, Record]) -> None:
        self._book, self._records = book, records
        self._last = {
            (student, source): book.decode(delivery, Delivery, f"a delivery of {student}")
            for student, source, delivery in book.sql("SELECT * FROM deliveries")
        }
        self._rows = {(s, d.student.own_id or id_): id_ for (id_, s), d in self._last.items()}
        self._entries = {(s, d.student.entry): id_ for (id_, s), d in self._last.items()}
        # Format 1 noted no deliveries and guessed some ids, so its rows are found by other means.
        for id_ in records.keys() - {id_ for id_, _ in self._last}:
            old = records[id_].student
            if old.origin == "files":
                self._entries["", old.entry] = id_
            elif old.group and old.origin in ("moodle", "brightspace"):
                self._rows[old.origin, old.group] = id_

    def rows(
        self, students: Sequence[Student], roster: Iterable[Student], namesakes: Namesakes | None
    ) -> list[Student]:
        """Each student under their row's id, which is their own unless somebody else has that."""
        enrolled, placed = {person.id for person in roster}, []
        rows = [self._rows.get((source_of(student), student.id)) for student in students]
        claimed = {row or student.id for row, student in zip(rows, students, strict=True)}
        for row, student in zip(rows, students, strict=True):
            if row is None and student.source and student.entry:  # a roster may have renamed it
                same_entry = (self._entries.get((s, student.entry)) for s in (student.source, ""))
                row = next((found for found in same_entry if found and found not in claimed), None)
            if row is None and self._is_namesake(student, enrolled, namesakes):
                row = f"{PurePath(source_of(student)).stem}-{student.id}"
                while row in claimed or row in self._records:
                    row += "+"
            if row and row != student.id:
                claimed.add(row)
                student = replace(student, id=row, own_id=student.id)
            placed.append(student)
        return placed

    def _is_namesake(self, new: Student, enrolled: set[str], namesakes: Namesakes | None) -> bool:
        if new.id not in self._records:
            return False
        old = self._records[new.id].student
        if "files" not in (old.origin, new.origin):
            return old.origin != new.origin
        if namesakes:
            return namesakes == "different" and source_of(new) != source_of(old)
        if new.source and old.source not in ("", new.source) and new.id not in enrolled:
            raise UsageError(
                f"{new.id} is in {new.source}, and was graded before from {old.source}. Add "
                "`--namesakes same` if that is one person, or `--namesakes different` if two."
            )
        return False

    def known_as(self, delivery: Delivery, work: Work) -> str | None:
        """The hash under which this student's work was seen before, if it was."""
        current = self._records[delivery.student.id].work_hash
        if delivery.work_hash == current:
            return current
        query = "SELECT hash, format FROM attempts WHERE student = ?"
        formats = dict(self._book.sql(query, delivery.student.id))
        if delivery.work_hash in formats:
            return delivery.work_hash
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

    def is_news(self, new: Delivery, is_known: bool) -> bool:
        """Whether it replaces other work. A source that only repeats itself undoes nothing."""
        order, last = self.order(new), self._last.get((new.student.id, new.source))
        if new.source == NAMED_ALONE or (order or 0) > 0:
            return True
        if last is None:
            return not is_known
        is_still_in_use = last.work_hash == self._records[new.student.id].work_hash
        return new.work_hash != last.work_hash and (order is None or is_still_in_use)

    def order(self, new: Delivery) -> float | None:
        """Above 0 for a later attempt than the source's last one; None if it does not say."""
        this = new.student
        last = (self._last.get((this.id, new.source)) or self._records[this.id]).student
        if this.time and last.time and (this.time.tzinfo is None) == (last.time.tzinfo is None):
            return (this.time - last.time).total_seconds()
        return this.attempt - last.attempt if this.attempt and last.attempt else None

    def is_noted(self, new: Delivery) -> bool:
        return self._last.get((new.student.id, new.source)) == new

    def note(self, new: Delivery, known_as: str | None) -> None:
        """Remember a delivery. Work that format 1 knew by another hash takes on the new one."""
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
