"""Who is in the class, and which of them each submission belongs to."""

import dataclasses
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from grader.errors import UsageError
from grader.gradebook.deliveries import NAMED_ALONE, source_of
from grader.gradebook.final_grades import UNKNOWN_OWNERS
from grader.lms import moodle
from grader.lms.directory import (
    HANDLES,
    Directory,
    Groups,
    Match,
    Miss,
    Person,
    id_in_lms,
    letters_and_digits,
    portable_id,
    read_people,
    spellings,
)
from grader.lms.exports import read_export
from grader.records.work import Member, Origin, Student
from grader.reports import spreadsheet
from grader.submissions.download import Download

# The titles that a plain table may use. The first cell that a row has becomes the student's id.
_IDS = ("id", "login", "login id", "github username", *HANDLES, "identifier", "student", "name")
_NAMES = ("name", "full name", "student")
_AN_ID = re.compile(r"(?!(?i:total)\Z)\w[^\s:]*")
_A_NAME = re.compile(r"(?!(?i:total)\Z)\W?[^\W\d][^:]*")  # unlike "42 students" or "Total: 42"


def read_roster(data: bytes, warn: Callable[[str], None]) -> tuple[Student, ...]:
    """Each person in an LMS's gradebook file or a plain table, and then each group."""
    origin, people = _people(data)
    if not people:
        raise UsageError("The roster lists nobody; check that it is the right file.")
    # A total or a note under the table says less about who it is than a student's row does.
    needed = min(2, *map(_identifiers, people[: (len(people) + 1) // 2]))
    while _identifiers(people[-1]) < needed:
        footer = people.pop()
        warn(
            f"Row {footer.row} of the roster, {footer.label!r}, was left out as a total or a note. "
            "If it is a student, fill it in like the rows above."
        )
    students: dict[str, Student] = {}
    groups: dict[str, list[Member]] = defaultdict(list)
    for person in people:
        email = next((handle for handle in person.handles if "@" in handle), "")
        id_ = person.id or next(iter(person.handles), person.name)
        cells = id_, person.name, person.group
        id_, name, group = (" ".join(cell.split()) for cell in cells)  # non-breaking spaces too
        student = Student(id_, origin, name, email, handles=person.handles)
        if students.setdefault(id_, student) != student:
            raise UsageError(f"Row {person.row} of the roster repeats the id {id_}.")
        if group:
            groups[group].append(Member(id_, name, email))
    teams = (Student(name, name=name, members=tuple(each)) for name, each in groups.items())
    return (*students.values(), *teams)


def _identifiers(person: Person) -> int:
    """How many of the row's cells could be an id, a login, an email or a name."""
    ids = sum(bool(_AN_ID.fullmatch(each)) for each in (person.id, *person.handles))
    if ids:
        return ids + bool(_A_NAME.fullmatch(person.name))
    return bool(_A_NAME.fullmatch(person.name) or _AN_ID.fullmatch(person.name))


def _people(data: bytes) -> tuple[Origin, list[Person]]:
    """The rows, and the LMS whose download uses their ids."""
    with suppress(UsageError):  # a plain table may share a title with an export, but has no grades
        export = read_export(data, None)
        if export.columns or export.lms == "canvas":
            return "files" if export.lms == "brightspace" else export.lms, export.people
    if participants := moodle.read_translated_participants(data, english=_IDS):
        return "moodle", participants
    sheet = spreadsheet.read(
        data,
        "roster",
        lambda titles: not set(titles).isdisjoint(_IDS),
        "give it a column id, login, email or name, or use your LMS's gradebook export",
    )
    handles = [title for title in _IDS if sheet.column(title) != sheet.column(*_NAMES)]
    return "files", read_people(sheet, None, handles, _NAMES)


def match(
    download: Download, roster: Sequence[Student], assignment: str, rows: Sequence[Student] = ()
) -> Download:
    """The download with each submission under its owner's details, and with who is absent.

    A file named after one of the results' `rows` is that row's, even if the roster lacks that id.
    """
    finder = _OwnerFinder(roster)
    by_id = {row.id: row for row in rows if row.origin != "files" or row.id.startswith("roster-")}
    students = [
        by_id.get(each.id, each) if source_of(each) == NAMED_ALONE else each
        for each in (submission.student for submission in download.submissions)
    ]
    prefix = finder.shared_prefix(students, assignment)
    owners = [finder.owners(student, prefix) for student in students]
    uses = Counter(owner for found in owners for owner in found)
    submissions = []
    for submission, student, found in zip(download.submissions, students, owners, strict=True):
        doubt, row = "", student
        if not found:
            doubt = f"{student.id} is not on the roster."
        elif shared := [owner.name or owner.id for owner in found if uses[owner] > 1]:
            doubt = f"Another submission also fits {shared[0]}."
        elif student.members:
            pass  # the download lists them
        elif finder.group(student, prefix):
            members = (Member(portable_id(each), each.name, each.email) for each in found)
            if (person := finder.person(student, prefix)) and found != [person]:
                doubt = (
                    f"{student.id} is read as a group, but also fits {person.name or person.id}."
                )
            student = replace(student, members=tuple(members))
        else:
            student = _as_enrolled(student, found[0])
            # Canvas names a group's work after the group, and gives it one member's id.
            if student.origin == "canvas" and found[0].name not in ("", student.name):
                doubt = f"{student.name} may be a group with {found[0].name}."
        if row is not submission.student:  # it is still mailed work, and not the LMS's
            details = {key: getattr(row, key) for key in ("name", "email", "own_id", "handles")}
            student = replace(submission.student, **details)
        flags = (*submission.flags, f"{doubt} {UNKNOWN_OWNERS}") if doubt else submission.flags
        submissions.append(replace(submission, student=student, flags=flags))
    absent = tuple(person for person in roster if not person.members and person not in uses)
    return dataclasses.replace(
        download, submissions=tuple(submissions), roster=tuple(roster), absent=absent
    )


def rows_by_owner(
    rows: Sequence[Student], roster: Sequence[Student], assignment: str
) -> dict[str, list[Student]]:
    """The rows that hold each person's work, by that person's id in the roster."""
    finder, found = _OwnerFinder(roster), defaultdict(list)
    prefix = finder.shared_prefix(rows, assignment)
    for row in rows:
        for owner in finder.owners(row, prefix):
            found[owner.id].append(row)
    return dict(found)


def _as_enrolled(student: Student, person: Student) -> Student:
    """Work that no LMS named takes the roster's id. An LMS's own id stays, to return grades by."""
    if student.origin == "files" and student.id != person.id:
        student = replace(student, id=person.id, own_id=student.id)
    # A name that is not this person's is kept, since it may be their group's.
    if not student.name or letters_and_digits(student.name) in spellings(person.name):
        student = replace(student, name=person.name)
    return replace(student, email=student.email or person.email, handles=person.handles)


class _OwnerFinder:
    def __init__(self, roster: Sequence[Student]) -> None:
        self._enrolled = {each.id: each for each in roster if not each.members}
        people = [Person(0, s.id, s.handles, s.name) for s in self._enrolled.values()]
        self._directory = Directory(people, roster[0].origin)
        self._groups = Groups(
            Person(0, member.id, (), member.name, group.name)
            for group in roster
            for member in group.members
        )
        self._by_spelling: dict[str, list[Person]] = defaultdict(list)
        for person in people:
            for spelling in spellings(person.name):
                self._by_spelling[spelling].append(person)

    def owners(self, student: Student, prefix: str) -> list[Student]:
        """The person whose work it is, or the members of the group."""
        if student.members:
            found = [self._directory.find_member(each, student) for each in student.members]
        elif members := self.group(student, prefix):
            found = [Match(member) for member in members]
        elif student.origin == "files":
            name = (student.own_id or student.id).removeprefix(prefix)
            found = [self._directory.find(id=name, handles=[name], name=re.sub("[_.]", " ", name))]
        else:
            found = [self._find_lms_student(student)]
        return [self._enrolled[each.person.id] for each in found if isinstance(each, Match)]

    def group(self, student: Student, prefix: str) -> list[Person]:
        return self._groups.named_by(replace(student, id=student.id.removeprefix(prefix)))

    def person(self, student: Student, prefix: str) -> Student | None:
        """Whose id or handle the work is named after, if that is all that is known of it."""
        name = "" if student.name else portable_id(student).removeprefix(prefix)
        found = self._directory.find(id=name, handles=[name])
        return self._enrolled[found.person.id] if isinstance(found, Match) else None

    def shared_prefix(self, students: Sequence[Student], assignment: str) -> str:
        """The "hw-1-" in clones named hw-1-<login>.

        It counts if half of the class has it, or if it is the assignment's name.
        """
        fits = Counter(
            student.id[: cut.end()]
            for student in students
            if student.origin == "files" and not self.owners(student, "")
            for cut in re.finditer("[-_]", student.id)
            if self.owners(student, student.id[: cut.end()])
        )
        for prefix, count in fits.most_common():
            is_shared = count > 1 and 2 * count >= len(students)
            if is_shared or letters_and_digits(prefix) == letters_and_digits(assignment):
                return prefix
        return ""

    def _find_lms_student(self, student: Student) -> Match | Miss:
        directory = self._directory
        by_id = directory.find(id=id_in_lms(student))
        if isinstance(by_id, Match):
            # A Moodle number may be a group's, and another system's number may be anybody's.
            is_same_kind = student.origin == directory.lms and student.origin != "moodle"
            has_only_ids = directory.lms == "files" and not by_id.person.name
            if is_same_kind or has_only_ids or directory.find_by_id_and_name(student):
                return by_id
        found = directory.find(handles=[portable_id(student), student.email, *student.handles])
        namesakes = self._by_spelling.get(letters_and_digits(student.name), [])
        return Match(namesakes[0]) if isinstance(found, Miss) and len(namesakes) == 1 else found
