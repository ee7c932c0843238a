"""The files that Moodle hands out, and the zip of feedback that it takes back."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from grader.errors import UsageError
from grader.handout.archive import zipped
from grader.lms.directory import Person, read_people
from grader.lms.gradebook_file import GradebookFile, ScoreColumn
from grader.records.work import Student
from grader.reports import spreadsheet
from grader.reports.spreadsheet import Sheet, fold, fold_title, parse_number
from grader.submissions.entries import Entry
from grader.submissions.labels import Label

# Student Alpha_101_assignsubmission_file, which is a folder or the start of a file's name.
_UPLOAD = re.compile(
    r"(?P<name>[^_]*)(?:_(?P<id>\d+))?_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?"
)
_PARTICIPANT = re.compile(r"\D+(\d+)")  # "Participant 101", in any language
_EMAIL = re.compile(r"\S+@\S+")
# Moodle splits a name at its underscores to find the participant or the group.
_FOLDER = re.compile(r"[^_/\\]*_\d+_assignsubmission_[a-z0-9]+_?")


def is_gradebook(titles: list[str]) -> bool:
    return "identifier" in titles and "grade" in titles


def read_gradebook(sheet: Sheet) -> GradebookFile:
    """A grading worksheet in English."""
    titles = sheet.header.titles
    maximum = sheet.column("maximum grade")
    if maximum is None:
        raise UsageError(
            "The Moodle worksheet has no 'Maximum grade' column; set the assignment's grade type "
            "to Point and download the worksheet again."
        )
    identifier, name = titles.index("identifier"), sheet.column("full name")
    worksheet = _worksheet(sheet, identifier, name, titles.index("grade"), maximum)
    return replace(worksheet, may_be_group_work="group" in titles)


def read_translated_gradebook(sheet: Sheet, column: str) -> GradebookFile:
    """In any language the identifier and name come first, and the maximum follows the grade."""
    grade = sheet.header.titles.index(fold_title(column))
    if not all(
        _PARTICIPANT.fullmatch(row[0]) and parse_number(row[grade + 1]) for row in sheet.rows
    ):
        raise UsageError(
            "The gradebook file is not an export with English titles, nor a Moodle worksheet with "
            f"its maximum after {column!r}; export it again with the LMS set to English."
        )
    return replace(_worksheet(sheet, 0, 1, grade, grade + 1), may_be_group_work=True)


def read_translated_participants(data: bytes, english: Sequence[str]) -> list[Person]:
    """The people in a worksheet in another language, or nobody if this is some other table.

    Such a worksheet has a column, the maximum grade, that holds one number in every row. It has
    none of the `english` titles, except that its first title may be "ID".
    """
    with suppress(UsageError):
        sheet = spreadsheet.read(data, "worksheet", lambda titles: any(titles[4:]), "")
        if not set(sheet.header.titles[1:]).isdisjoint(english):
            return []
        for column in range(3, len(sheet.header.cells)):
            cells = {row[column] for row in sheet.rows}
            if len(cells) == 1 and parse_number(cells.pop()):
                people = _worksheet(sheet, 0, 1, column - 1, column).people
                return people if len(people) == len(sheet.rows) else []
    return []


def _worksheet(
    sheet: Sheet, identifier: int, name: int | None, grade: int, maximum: int
) -> GradebookFile:
    status, changeable = sheet.column("status"), sheet.column("grade can be changed")
    people = []
    for person in read_people(sheet, identifier):
        if participant := _PARTICIPANT.fullmatch(person.id):
            row = sheet.row(person.row)
            handles = person.handles or filter(_EMAIL.fullmatch, row.cells)  # under any title
            people.append(
                replace(
                    person,
                    id=participant[1],
                    handles=(*handles, person.id),
                    name=row[name],
                    locked=fold(row[changeable]) == "no",
                    status=fold(row[status]),
                )
            )
    points = sheet.row(people[0].row)[maximum] if people else ""
    return GradebookFile("moodle", sheet, [ScoreColumn(grade, sheet.header[grade], points)], people)


def feedback_folder(student: Student) -> str | None:
    """The name by which Moodle knows this submitter, if their work came with one."""
    match = _FOLDER.match(student.entry) if student.origin == "moodle" else None
    return match[0] if match else None


def feedback_zip(pages: Iterable[tuple[Student, str]]) -> bytes:
    """Each page in its student's folder. Those without a `feedback_folder` are left out."""
    files = {
        f"{folder}/feedback.html": page.encode(errors="replace")
        for student, page in pages
        if (folder := feedback_folder(student))
    }
    if not files:
        raise UsageError(
            "None of these submissions has a name that Moodle gave it; "
            "grade the zip from Moodle's 'Download all submissions'."
        )
    return zipped(files)


def label_download(entries: Sequence[Entry]) -> dict[str, Label]:
    """The number is a participant's or a group's. Only the default group has none."""
    labels = {}
    for entry in entries:
        if found := _UPLOAD.fullmatch(entry.name):
            group = None if found["id"] else "0"
            student = Student(
                found["id"] or "group-0", "moodle", found["name"], group=group, entry=entry.name
            )
            labels[entry.name] = Label(student, found["file"] or "")
    return labels
