"""Who is in which group, from a membership file or from the LMS's own file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from grader.errors import UsageError
from grader.lms.directory import Directory, Match, Miss, id_in_lms, letters_and_digits, portable_id
from grader.lms.gradebook_file import GROUPS, HANDLES, GradebookFile, Person
from grader.records.work import Student
from grader.reports import spreadsheet
from grader.reports.spreadsheet import fold

_GROUP_ID = ("group id", "canvas_group_id", "group_id")
_ANY_ID = ("student", "member", "id")
_HANDLES = (*_ANY_ID, *HANDLES, "user_id", "login_id", "login", "identifier")
_NAME = ("name", "full name", "student", "member")
_PERSON = {*_HANDLES, *_NAME, "canvas_user_id"}


class Membership(Struct, frozen=True):
    group: str
    group_id: str
    member: str  # as the file calls them
    found: Match | Miss


class Groups:
    def __init__(self, memberships: Iterable[Membership]) -> None:
        self._members: defaultdict[str, list[Membership]] = defaultdict(list)
        self._by_spelling: defaultdict[str, set[str]] = defaultdict(set)
        self._by_id: defaultdict[str, set[str]] = defaultdict(set)
        self._of: dict[Person, str] = {}
        for membership in memberships:
            group = fold(membership.group) or f"id {membership.group_id}"
            self._members[group].append(membership)
            self._by_spelling[letters_and_digits(group) or group].add(group)
            self._by_id[membership.group_id].add(group)
            if isinstance(membership.found, Match):
                person = membership.found.person
                if self._of.setdefault(person, group) != group:
                    raise UsageError(
                        f"The membership file puts {person.label} in both {self._of[person]!r} "
                        f"and {group!r}; list only this assignment's groups."
                    )

    def around(self, person: Person) -> list[Membership]:
        """The members of the group that `person` is in."""
        return self._members[self._of[person]] if person in self._of else []

    def called(self, student: Student) -> list[Membership]:
        """The members of the one group that has this submitter's name or group id."""
        name = student.name or portable_id(student)
        number = student.group or (id_in_lms(student) if student.origin == "moodle" else None)
        for groups in (
            self._members.keys() & set(map(fold, (name, portable_id(student), *student.handles))),
            self._by_spelling.get(letters_and_digits(name), set()),
            self._by_id.get(number, set()) if number else set(),
        ):
            if len(groups) == 1:
                return self._members[next(iter(groups))]
        return []


def read_groups(data: bytes | None, export: GradebookFile, directory: Directory) -> Groups:
    if data is None:
        return Groups(
            Membership(person.group, "", person.label, Match(person))
            for person in export.people
            if person.group
        )
    memberships = list(_memberships(data, export, directory))
    if not any(isinstance(each.found, Match) for each in memberships):
        raise UsageError(
            "The membership file puts nobody from the gradebook file in a group; "
            "give each row a group, and a login or email that the gradebook file has."
        )
    return Groups(memberships)


def _memberships(data: bytes, export: GradebookFile, directory: Directory) -> Iterator[Membership]:
    sheet = spreadsheet.read(
        data,
        "membership file",
        lambda titles: bool({*GROUPS, *_GROUP_ID} & {*titles} and _PERSON & {*titles}),
        "give it the columns group and student, or use Canvas's own export of a group set",
    )
    group, group_id, name = sheet.column(*GROUPS), sheet.column(*_GROUP_ID), sheet.column(*_NAME)
    handles = [sheet.column(title) for title in _HANDLES]
    # Not for Moodle, where a person's number is a user id and a row's is a participant id.
    lms_id = sheet.column("canvas_user_id", *_ANY_ID) if export.lms == "canvas" else None
    for row in sheet.rows:
        ids = [row[column] for column in handles]
        member = next(filter(None, [row[name], row[lms_id], *ids]), "")
        if member and (row[group] or row[group_id]):
            found = directory.find(lms_id=row[lms_id], handles=ids, name=row[name])
            yield Membership(row[group], row[group_id], member, found)
