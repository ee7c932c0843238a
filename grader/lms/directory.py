"""The people and groups that a table lists, and finding a student among them.

The table may be an LMS's gradebook file, a roster, or a list of who is in which group.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from grader.errors import UsageError
from grader.records.work import Member, Origin, Student
from grader.reports.spreadsheet import Sheet, as_id, fold

# A handle is an id that means the same in any system: a login, an email or a student number.
# A Canvas id or a Moodle participant's number is not one. These are the titles of their columns.
HANDLES = (
    "sis user id",
    "sis login id",
    "username",
    "student id",
    "id number",
    "orgdefinedid",
    "email",
    "email address",
)
GROUP_NAMES = ("group", "group name", "team")
GROUP_IDS = ("group id", "canvas group id")

_LONG_NUMBER = re.compile(r"\d{12,}")  # which Excel saves as 1.23457E+11
_SHORTENED_NUMBER = re.compile(r"\d([.,]\d+)?e\+\d+")
_HTML_ENTITY = re.compile(r"(?:amp|lt|gt|quot|#0?39);")


class Person(Struct, frozen=True, eq=False):
    """A student's row in a table."""

    row: int
    id: str  # as in this LMS's download of submissions
    handles: tuple[str, ...]
    name: str
    group: str = ""
    group_id: str = ""
    locked: bool = False  # the LMS will not change their grade
    status: str = ""  # in a Moodle worksheet, such as "submitted for grading"

    @property
    def label(self) -> str:
        known_as = self.id or next(iter(self.handles), "")
        return f"{self.name} ({known_as})" if self.name and known_as else self.name or known_as


def read_people(
    sheet: Sheet,
    id_column: int | None,
    handles: Sequence[str] = HANDLES,
    names: Sequence[str] = ("student", "full name"),
) -> list[Person]:
    """A person for each row that has an id or a name. `handles` and `names` are column titles."""
    handle_columns, name = [sheet.column(title) for title in handles], sheet.column(*names)
    first, last = sheet.column("firstname", "first name"), sheet.column("lastname", "last name")
    group, group_id = sheet.column(*GROUP_NAMES), sheet.column(*GROUP_IDS)
    people = (
        Person(
            row.number,
            as_id(row[id_column]),
            tuple(as_id(row[column]) for column in handle_columns if row[column]),
            row[name] or f"{row[first]} {row[last]}".strip(),
            row[group],
            row[group_id],
        )
        for row in sheet.rows
    )
    return [person for person in people if person.label]


class Match(Struct, frozen=True):
    person: Person
    by_name: bool = False


class Miss(Struct, frozen=True):
    reason: str


class Directory:
    """Finds people by their id in `lms`, by a handle, or by name."""

    def __init__(self, people: Iterable[Person], lms: Origin) -> None:
        self.lms = lms
        self._by_id: defaultdict[str, set[Person]] = defaultdict(set)
        self._by_handle: defaultdict[str, set[Person]] = defaultdict(set)
        self._by_name: defaultdict[str, set[Person]] = defaultdict(set)
        for person in people:
            self._by_id[fold(person.id)].add(person)
            self._by_name[_name_key(person.name)].add(person)
            for handle in person.handles:
                self._by_handle[fold(handle)].add(person)
        ids = [*self._by_id, *self._by_handle]
        self._shortened_id = next(filter(_SHORTENED_NUMBER.fullmatch, ids), None)

    def find(self, *, id: str = "", handles: Iterable[str] = (), name: str = "") -> Match | Miss:
        """The one person whom the ids fit or, if they fit nobody, the one with that name."""
        people = self._look_up(self._by_id, id).union(
            *(self._look_up(self._by_handle, handle) for handle in handles)
        )
        by_name = not people
        if by_name and name:
            people = self._by_name.get(_name_key(name), set())
        if len(people) == 1:
            return Match(next(iter(people)), by_name)
        if not people:
            return Miss("no row in the file")
        first, second, *_ = sorted(person.row for person in people)
        return Miss(f"rows {first} and {second} both fit this {'name' if by_name else 'id'}")

    def find_member(self, member: Member, group: Student) -> Match | Miss:
        if group.origin != "canvas" or group.group is None:
            return self.find(handles=(member.id, member.email), name=member.name)
        # Canvas's API lists a group's members by their Canvas ids, which mean nothing elsewhere.
        if self.lms == "canvas":
            return self.find(id=member.id)
        return self.find(handles=[member.email], name=member.name)

    def find_by_id_and_name(self, student: Student) -> Match | None:
        """For an id that may be somebody else's: Moodle has both a group 7 and a participant 7."""
        number = student.group or id_in_lms(student)
        found = self.find(id=number)
        if isinstance(found, Miss):
            return None
        # Under blind marking, Moodle's download has "Participant_7" for "Participant 7".
        identifiers = map(letters_and_digits, found.person.handles)
        is_anonymous = letters_and_digits(f"{student.name} {number}") in identifiers
        has_the_name = letters_and_digits(student.name) in spellings(found.person.name)
        return found if has_the_name or (self.lms == "moodle" and is_anonymous) else None

    def _look_up(self, index: dict[str, set[Person]], text: str) -> set[Person]:
        key = fold(as_id(text))
        if key not in index and key.isdecimal():
            key = key.lstrip("0")  # as Excel saves it
        if key not in index and self._shortened_id and _LONG_NUMBER.fullmatch(key):
            raise UsageError(
                f"A spreadsheet has shortened the file's ids to numbers such as "
                f"{self._shortened_id.upper()}; export it again and use it without saving it."
            )
        return index.get(key, set()) if key else set()


class Groups:
    """Finds the members of a group by the name under which it handed in its work."""

    def __init__(self, people: Iterable[Person]) -> None:
        self.members: defaultdict[str, list[Person]] = defaultdict(list)
        self._by_spelling: defaultdict[str, set[str]] = defaultdict(set)
        self._by_id: defaultdict[str, set[str]] = defaultdict(set)
        for person in people:
            if person.group or person.group_id:
                group = fold(person.group) or f"id {person.group_id}"
                self.members[group].append(person)
                self._by_spelling[letters_and_digits(group) or group].add(group)
                self._by_id[person.group_id].add(group)

    def named_by(self, student: Student) -> list[Person]:
        """The members of the one group that has this submitter's name, or else their number."""
        # Student number 7 is not group "7". Only Brightspace gives a group's name as a handle.
        handles = student.handles if student.origin == "brightspace" else ()
        names = (student.name or portable_id(student), *handles)
        number = student.group or (id_in_lms(student) if student.origin == "moodle" else None)
        for groups in (
            self.members.keys() & set(map(fold, names)),
            *(self._by_spelling.get(letters_and_digits(name), set()) for name in names),
            self._by_id.get(number, set()) if number else set(),
        ):
            if len(groups) == 1:
                return self.members[next(iter(groups))]
        return []


def id_in_lms(student: Student) -> str:
    """The student's id in their LMS. Our results may use another, if two students shared one."""
    return student.id if student.origin == "files" else student.own_id or student.id


def portable_id(student: Student) -> str:
    """The student's id, unless it is a number that means nothing outside their LMS."""
    is_internal = student.group is None and student.origin in ("canvas", "moodle", "brightspace")
    return "" if is_internal else id_in_lms(student)


def letters_and_digits(name: str) -> str:
    """What every download keeps of a name: "R&D_2" is "rd_2" in Canvas, "Ramp;D 2" in Moodle."""
    plain = unicodedata.normalize("NFKD", _HTML_ENTITY.sub("", fold(name)))
    return "".join(filter(str.isalnum, plain))


def spellings(name: str) -> set[str]:
    """How a download may spell a name: "Ann Lee" gives "annlee" and, as in Canvas, "leeann"."""
    parts = name.replace(",", " ").split()
    return {letters_and_digits(" ".join(parts[cut:] + parts[:cut])) for cut in range(len(parts))}


def _name_key(name: str) -> str:
    """The same for "Lee, Ann" as for "ann lee"."""
    last, _, first = name.partition(",")
    return fold(f"{first} {last}")
