"""Which rows of an LMS's file each result belongs in."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from grader.lms.directory import Directory, Match, Miss, id_in_lms, letters_and_digits, portable_id
from grader.lms.gradebook_file import GradebookFile
from grader.lms.groups import Groups, read_groups
from grader.lms.scores import label
from grader.records.results import FinalGrade
from grader.records.work import Member, Student

_UNKNOWN_GROUP = Miss("seems to be a group, whose members are not known; list them with --groups")


class Claim(Struct, frozen=True):
    """One person whom a result is for, and their row if they have one."""

    grade: FinalGrade
    who: str
    found: Match | Miss


def find_claims(
    export: GradebookFile, final_grades: Iterable[FinalGrade], membership: bytes | None
) -> list[Claim]:
    directory = Directory(export.people)
    groups = read_groups(membership, export, directory)
    if membership is not None:
        export = replace(export, may_be_group_work=True)
    claims = [
        Claim(grade, who, found)
        for grade in final_grades
        for who, found in _recipients(grade.student, export, directory, groups)
    ]
    return list(_without_namesakes(claims))


def _recipients(
    student: Student, export: GradebookFile, directory: Directory, groups: Groups
) -> list[tuple[str, Match | Miss]]:
    who = label(student)
    if student.members:
        return [
            (
                f"{each.name or each.email or each.id}, in {who}",
                _find_member(each, student, export, directory),
            )
            for each in student.members
        ]
    found = _find(student, export, directory)
    if isinstance(found, Miss):
        members = groups.called(student)
        return [(f"{each.member}, in {who}", each.found) for each in members] or [(who, found)]
    # Canvas names a group's work after the group and one member, who may since have left it.
    named = groups.called(student) if student.origin == "canvas" else []
    others = [each for each in named or groups.around(found.person) if each.found != found]
    return [(who, found), *((f"{each.member}, with {who}", each.found) for each in others)]


def _find_member(
    member: Member, group: Student, export: GradebookFile, directory: Directory
) -> Match | Miss:
    if group.origin != "canvas" or group.group is None:
        return directory.find(handles=(member.id, member.email), name=member.name)
    if export.lms == "canvas":  # a group from Canvas's API lists Canvas's own ids
        return directory.find(lms_id=member.id)
    return directory.find(handles=[member.email], name=member.name)


def _find(student: Student, export: GradebookFile, directory: Directory) -> Match | Miss:
    if student.origin == export.lms == "moodle":
        return _find_participant(student, export, directory)
    if student.group is not None:
        return _UNKNOWN_GROUP
    if student.origin == export.lms != "brightspace":  # whose export lacks its download's ids
        return directory.find(lms_id=id_in_lms(student))
    # A roster's id for them may be its LMS's number, so its logins are used instead.
    known_as = "" if student.origin == "files" and student.handles else portable_id(student)
    return directory.find(handles=(known_as, student.email, *student.handles), name=student.name)


def _find_participant(
    student: Student, export: GradebookFile, directory: Directory
) -> Match | Miss:
    """A Moodle download spells group 7 just like participant 7, so in doubt the name must agree."""
    found = directory.find(lms_id=student.group or id_in_lms(student))
    if student.group is None and not export.may_be_group_work:
        return found
    if isinstance(found, Miss):
        return found if student.group is None else _UNKNOWN_GROUP
    # Under blind marking, the name in the download is the word in the worksheet's identifier.
    names = map(_letters, (found.person.name, *found.person.handles))
    return found if _letters(student.name) in filter(None, names) else _UNKNOWN_GROUP


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, letters_and_digits(name)))


def _without_namesakes(claims: list[Claim]) -> Iterator[Claim]:
    """A name counts only if no other result leads to the same row."""
    results: dict[int, set[str]] = {}
    for claim in claims:
        if isinstance(claim.found, Match):
            results.setdefault(claim.found.person.row.number, set()).add(claim.grade.student.id)
    for claim in claims:
        found = claim.found
        if isinstance(found, Match) and found.by_name and len(results[found.person.row.number]) > 1:
            found = Miss(f"another result also fits the name in row {found.person.row.number}")
        yield Claim(claim.grade, claim.who, found)
