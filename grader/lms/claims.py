"""Which rows of an LMS's gradebook file each result belongs in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from grader.errors import UsageError
from grader.lms.directory import (
    GROUP_IDS,
    GROUP_NAMES,
    HANDLES,
    Directory,
    Groups,
    Match,
    Miss,
    Person,
    id_in_lms,
    portable_id,
    read_people,
)
from grader.lms.gradebook_file import GradebookFile
from grader.lms.scores import label
from grader.records.results import FinalGrade
from grader.records.work import Student
from grader.reports import spreadsheet

# The titles that a --groups file may use.
_IDS = ("canvas user id", "student", "member", "id")
_HANDLES = ("student", "member", "id", *HANDLES, "user id", "login id", "login", "identifier")
_NAMES = ("name", "full name", "student", "member")

_UNKNOWN_GROUP = Miss("seems to be a group, whose members are not known; list them with --groups")


class Claim(NamedTuple):
    """One person whom a result is for, and their row if they have one."""

    grade: FinalGrade
    who: str
    found: Match | Miss


def find_claims(
    export: GradebookFile, grades: Iterable[FinalGrade], groups_file: bytes | None
) -> list[Claim]:
    finder = _RowFinder(export, groups_file)
    claims = [
        Claim(grade, who, found) for grade in grades for who, found in finder.rows(grade.student)
    ]
    return list(_without_namesakes(claims))


class _RowFinder:
    def __init__(self, export: GradebookFile, groups_file: bytes | None) -> None:
        self._directory = Directory(export.people, export.lms)
        self._may_be_group_work = export.may_be_group_work or groups_file is not None
        # For each member of a group, their row in the gradebook file.
        self._row_of: dict[Person, Match | Miss] = {}
        if groups_file is not None:
            self._row_of = _read_groups_file(groups_file, self._directory)
        elif export.may_be_group_work:
            self._row_of = {person: Match(person) for person in export.people}
        self._groups = Groups(self._row_of)
        self._group_of: dict[Person, str] = {}
        for group, members in self._groups.members.items():
            for found in map(self._row_of.get, members):
                if isinstance(found, Match):
                    self._put_in_group(found.person, group)
        if groups_file is not None and not self._group_of:
            raise UsageError(
                "The groups file puts nobody from the gradebook file in a group; "
                "give each row a group, and a login or email that the gradebook file has."
            )

    def rows(self, student: Student) -> list[tuple[str, Match | Miss]]:
        """Everyone who gets this submitter's score: how to name them, and their row."""
        who = label(student)
        if student.members:
            return [
                (f"{m.name or m.email or m.id}, in {who}", self._directory.find_member(m, student))
                for m in student.members
            ]
        found, members = self._own_row(student), self._groups.named_by(student)
        if isinstance(found, Miss):
            return [(f"{m.label}, in {who}", self._row_of[m]) for m in members] or [(who, found)]
        # Canvas names a group's work after the group and one member, who may since have left it.
        if student.origin != "canvas" or not members:
            members = self._groups.members.get(self._group_of.get(found.person, ""), [])
        others = [member for member in members if self._row_of[member] != found]
        return [(who, found), *((f"{m.label}, with {who}", self._row_of[m]) for m in others)]

    def _put_in_group(self, person: Person, group: str) -> None:
        if (other := self._group_of.setdefault(person, group)) != group:
            raise UsageError(
                f"The groups file puts {person.label} in both {other!r} and {group!r}; "
                "list only this assignment's groups."
            )

    def _own_row(self, student: Student) -> Match | Miss:
        directory = self._directory
        # Format 1 guessed from the name which work was a group's, and was sometimes wrong.
        may_be_group = self._may_be_group_work or student.group is not None
        if student.origin == directory.lms == "moodle" and may_be_group:
            return directory.find_by_id_and_name(student) or _UNKNOWN_GROUP
        if student.group is not None:
            return _UNKNOWN_GROUP
        # Brightspace's gradebook file lacks the ids that its download uses.
        if student.origin == directory.lms and student.origin != "brightspace":
            return directory.find(id=id_in_lms(student))
        # The id that a roster gave may be some LMS's own number, so the roster's handles are used.
        known_as = "" if student.origin == "files" and student.handles else portable_id(student)
        handles = (known_as, student.email, *student.handles)
        return directory.find(handles=handles, name=student.name)


def _read_groups_file(data: bytes, directory: Directory) -> dict[Person, Match | Miss]:
    def is_header(titles: list[str]) -> bool:
        has_group = any(title in GROUP_NAMES + GROUP_IDS for title in titles)
        return has_group and any(title in _IDS + _HANDLES + _NAMES for title in titles)

    remedy = "give it the columns group and student, or use Canvas's own export of a group set"
    sheet = spreadsheet.read(data, "groups file", is_header, remedy)
    # Only Canvas's ids are used: a Moodle user's id is not the participant's id in a worksheet.
    id_column = sheet.column(*_IDS) if directory.lms == "canvas" else None
    return {
        member: directory.find(id=member.id, handles=member.handles, name=member.name)
        for member in read_people(sheet, id_column, _HANDLES, _NAMES)
    }


def _without_namesakes(claims: list[Claim]) -> Iterator[Claim]:
    """A match by name counts only if no other result leads to the same row."""
    claimants: dict[Person, set[str]] = defaultdict(set)
    for grade, _, found in claims:
        if isinstance(found, Match):
            claimants[found.person].add(grade.student.id)
    for grade, who, found in claims:
        if isinstance(found, Match) and found.by_name and len(claimants[found.person]) > 1:
            found = Miss(f"another result also fits the name in row {found.person.row}")
        yield Claim(grade, who, found)
