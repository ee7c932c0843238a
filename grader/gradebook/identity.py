"""Finding the row of the gradebook that each student in a download belongs to.

An id is not enough: two sections may each have an alice, and Moodle's 102 is not Canvas's 102. So
a student is known by where their work came from, together with their id there.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence, Set
from pathlib import PurePath
from typing import Literal

from msgspec.structs import replace

from grader.errors import UsageError
from grader.gradebook.deliveries import NAMED_ALONE, Deliveries, source_of
from grader.records.work import Student

Namesakes = Literal["same", "different"]


class RowFinder:
    def __init__(
        self, deliveries: Deliveries, enrolled: Collection[str], namesakes: Namesakes | None
    ) -> None:
        self._deliveries, self._records = deliveries, deliveries.records
        self._enrolled, self._namesakes = enrolled, namesakes
        self._rows = {_identity(each.student): row for (row, _), each in deliveries.last.items()}
        self._by_handles: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for row, (old, _, _) in self._records.items():
            self._by_handles[old.handles].append(row)
            if old.group and old.origin in ("moodle", "brightspace"):  # as format 1's group-7
                self._rows.setdefault((old.origin, old.group), row)

    def assign(
        self, students: Sequence[Student], recognised: Mapping[int, str], clashing: Set[Student]
    ) -> list[Student]:
        """The students, each with the id of their row. A namesake gets an id such as s2-alice.

        `recognised` has the rows of format 1 that were found by their code, by position in
        `students`. A row that is named after a file is renamed once a roster gives it an id.
        `clashing` has those whose id, according to the roster, is on somebody else's row.
        """
        uses = Counter(map(_identity, students))
        taken = {student.id for student in students}
        from_lms = {student.id for student in students if student.origin != "files"}
        assigned, renamed = [], {}
        for position, student in enumerate(students):
            row = self._earlier_row(student, recognised.get(position))
            if uses[_identity(student)] > 1:
                row = student.id
            is_enrolled = student.origin == "files" and student.id in self._enrolled
            clashes = student in clashing or (is_enrolled and student.id in from_lms)
            if row and not clashes and self._takes_roster_id(student, row):
                renamed[row] = student.id
                row = student.id
            elif row in taken:
                row = student.id
            elif row is None and (clashes or self._is_namesake(student)):
                place = PurePath(_place(student))
                folder = place.parent if source_of(student) == NAMED_ALONE else place
                row = f"{'roster' if is_enrolled and clashes else folder.stem}-{student.id}"
                while row in taken or row in self._records:
                    row += "+"
            if row and row != student.id:
                taken.add(row)
                student = replace(student, id=row, own_id=student.own_id or student.id)
            assigned.append(student)
        if renamed:
            self._deliveries.rename(renamed)
        return assigned

    def _earlier_row(self, student: Student, recognised: str | None) -> str | None:
        row = self._rows.get(_identity(student), recognised)
        if student.origin != "files" or student.id not in self._enrolled:
            return row
        # The roster has said whose work it is. If their row has an LMS's id, its handles find it.
        if student.handles and (theirs := self._by_handles.get(student.handles)):
            return min(theirs, key=lambda id_: (id_ in self._deliveries.dropped, id_ != student.id))
        return student.id if row in self._enrolled else row

    def _takes_roster_id(self, student: Student, row: str) -> bool:
        is_free = student.id in self._enrolled and student.id not in self._records
        old = self._records.get(row)
        return is_free and old is not None and student.origin == old.student.origin == "files"

    def _is_namesake(self, new: Student) -> bool:
        """Whether their id is already another person's. If only the instructor can tell, stop."""
        if new.id not in self._records:
            return False
        old = self._records[new.id].student
        if "files" not in (old.origin, new.origin):
            return old.origin != new.origin
        if _place(new) == _place(old):
            return False
        if self._namesakes:
            return self._namesakes == "different"
        if new.source:
            is_in_doubt = bool(old.source)
        else:  # Two people may each mail a hw1.py. But a mailed ann.py is a fix for a class's ann.
            was_mailed = source_of(old) == NAMED_ALONE and PurePath(old.entry).is_absolute()
            is_in_doubt = was_mailed and PurePath(new.entry).stem == new.id
        if is_in_doubt and new.id not in self._enrolled:
            raise UsageError(
                f"{new.id} comes from {_place(new)}, and was graded before from {_place(old)}. Add "
                "`--namesakes same` if that is one person, or `--namesakes different` if two."
            )
        return False


def _identity(student: Student) -> tuple[str, str]:
    return _place(student), student.own_id or student.id


def _place(student: Student) -> str:
    """The LMS, the class's folder, or the path of work that was named on the command line."""
    return student.entry if source_of(student) == NAMED_ALONE else source_of(student)
