"""Who is in the class, and which of them each submission belongs to."""

import dataclasses
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from grader.errors import UsageError
from grader.gradebook.final_grades import UNKNOWN_OWNERS
from grader.lms import moodle
from grader.lms.directory import Directory, Match, letters_and_digits, portable_id
from grader.lms.exports import read_export
from grader.lms.gradebook_file import GROUPS, HANDLES, Person
from grader.records.work import Member, Origin, Student
from grader.reports import spreadsheet
from grader.reports.spreadsheet import Row
from grader.submissions.download import Download

# The first that a row has becomes the student's id.
_IDS = ("id", "login", "login_id", "github_username", *HANDLES, "identifier", "student", "name")
_NAMES = ("name", "full name", "student")


def read_roster(data: bytes) -> tuple[Student, ...]:
    """Each person in an LMS's gradebook export or a plain table, and then each group."""
    origin, people = _people(data)
    if not people:
        raise UsageError("The roster lists nobody; check that it is the right file.")
    students: dict[str, Student] = {}
    groups: dict[str, list[Member]] = defaultdict(list)
    for person in people:
        email = next((handle for handle in person.handles if "@" in handle), "")
        cells = (person.id or person.handles[0]).removesuffix(".0"), person.name, person.group
        id_, name, group = (" ".join(cell.split()) for cell in cells)  # non-breaking spaces too
        student = Student(id_, origin, name, email, handles=person.handles)
        if students.setdefault(id_, student) != student:
            raise UsageError(f"Row {person.row.number} of the roster repeats the id {id_}.")
        if group:
            groups[group].append(Member(id_, name, email))
    teams = (Student(name, name=name, members=tuple(each)) for name, each in groups.items())
    return (*students.values(), *teams)


def _people(data: bytes) -> tuple[Origin, list[Person]]:
    with suppress(UsageError):  # a plain table may share a title with an export, but has no grades
        export = read_export(data, None)
        if export.items or export.lms == "canvas":
            # Brightspace's export lacks the ids of its download.
            return "files" if export.lms == "brightspace" else export.lms, export.people
    if participants := moodle.read_translated_participants(data, english=_IDS):
        return "moodle", participants
    sheet = spreadsheet.read(
        data,
        "roster",
        lambda titles: not set(titles).isdisjoint(_IDS),
        "give it a column id, login, email or name, or use your LMS's gradebook export",
    )
    ids = [sheet.column(title) for title in _IDS]
    name, group = sheet.column(*_NAMES), sheet.column(*GROUPS)
    first, last = sheet.column("first name", "firstname"), sheet.column("last name", "lastname")
    people = []
    for row in sheet.rows:
        handles = tuple(row[column] for column in ids if row[column] and column != name)
        full_name = row[name] or f"{row[first]} {row[last]}".strip()
        if handles or full_name:
            people.append(Person(row, (*handles, full_name)[0], handles, full_name, row[group]))
    return "files", people


def match(download: Download, roster: Sequence[Student], assignment: str) -> Download:
    """The download with each submission under its owner's details, and with who is absent."""
    finder = _Finder(roster)
    students = [submission.student for submission in download.submissions]
    prefix = finder.clone_prefix(students, assignment)
    owners = [finder.owners(student, prefix) for student in students]
    uses = Counter(owner for found in owners for owner in found)
    submissions = []
    for submission, found in zip(download.submissions, owners, strict=True):
        student, flags = submission.student, submission.flags
        if not found:
            flags += (f"{student.id} is not on the roster. {UNKNOWN_OWNERS}",)
        elif shared := [owner.name or owner.id for owner in found if uses[owner] > 1]:
            flags += (f"Another submission also fits {shared[0]}. {UNKNOWN_OWNERS}",)
        elif not student.members and not finder.group(student, prefix):
            student = _as_enrolled(student, found[0])
            # Canvas names a group's work after the group, and gives it one member's id.
            if student.origin == "canvas" and found[0].name not in ("", student.name):
                flags += (f"{student.name} may be a group with {found[0].name}. {UNKNOWN_OWNERS}",)
        elif not student.members:
            members = (Member(portable_id(each), each.name, each.email) for each in found)
            student = replace(student, members=tuple(members))
        submissions.append(replace(submission, student=student, flags=flags))
    absent = tuple(person for person in roster if not person.members and person not in uses)
    return dataclasses.replace(
        download, submissions=tuple(submissions), roster=tuple(roster), absent=absent
    )


def _as_enrolled(student: Student, person: Student) -> Student:
    """Work that no LMS named takes the roster's id. An LMS's own id stays, to return grades by."""
    if student.origin == "files" and student.id != person.id:
        student = replace(student, id=person.id, own_id=student.id)
    # Any other name may be a group's.
    if not student.name or letters_and_digits(student.name) in _spellings(person.name):
        student = replace(student, name=person.name)
    return replace(student, email=student.email or person.email, handles=person.handles)


def _spellings(name: str) -> set[str]:
    """Either name may come first: "Ann Lee" is "Lee, Ann" in a list and "leeann" in Canvas."""
    parts = name.replace(",", " ").split()
    return {letters_and_digits(" ".join(parts[cut:] + parts[:cut])) for cut in range(len(parts))}


class _Finder:
    def __init__(self, roster: Sequence[Student]) -> None:
        self._by_id = by_id = {each.id: each for each in roster if not each.members}
        self._by_name: dict[str, list[Student]] = defaultdict(list)
        people = []
        for number, each in enumerate(by_id.values()):
            for spelling in _spellings(each.name):
                self._by_name[spelling].append(each)
            people.append(Person(Row(number, [], ""), each.id, each.handles, each.name))
        self._directory = Directory(people)
        self._groups = {
            letters_and_digits(each.name): [by_id[member.id] for member in each.members]
            for each in roster
            if each.members
        }

    def owners(self, student: Student, prefix: str) -> list[Student]:
        """The person whose work it is, or the members of the group."""
        if student.members:
            found = [self._find("", [each.id, each.email], each.name) for each in student.members]
            return [person for people in found for person in people]
        if members := self.group(student, prefix):
            return members
        if student.origin == "files":
            name = (student.own_id or student.id).removeprefix(prefix)
            return self._find(name, [name], re.sub(r"[_.]", " ", name))
        # A Moodle number may be a group's, and a plain roster's may be anything: names must agree.
        person = self._by_id.get(student.id)
        if person and person.origin == student.origin != "moodle":
            return [person]
        namesakes = self._by_name.get(letters_and_digits(student.name), [])
        if person and (person in namesakes or not person.name):
            return [person]
        handles = [portable_id(student), student.email, *student.handles]
        return self._find("", handles, "") or (namesakes if len(namesakes) == 1 else [])

    def group(self, student: Student, prefix: str) -> list[Student]:
        names = (student.name or student.id.removeprefix(prefix), *student.handles)
        return next(filter(None, (self._groups.get(letters_and_digits(n)) for n in names)), [])

    def clone_prefix(self, students: Sequence[Student], assignment: str) -> str:
        """The "hw-1-" of hw-1-<login>, if half the class has it or it is the assignment's name."""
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

    def _find(self, lms_id: str, handles: Sequence[str], name: str) -> list[Student]:
        found = self._directory.find(lms_id=lms_id, handles=handles, name=name)
        return [self._by_id[found.person.id]] if isinstance(found, Match) else []
