"""The files that Canvas hands out."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from grader.errors import UsageError
from grader.lms.gradebook_file import GradebookFile, Item, read_people
from grader.records.work import Student
from grader.reports.spreadsheet import Sheet
from grader.submissions.attempts import Label
from grader.submissions.entries import Entry

# The user's id, which is no year of a date, then the upload's number and name, or a text entry.
_REST = (
    r"(?P<late>LATE_|late_)?(?P<id>anon_[A-Za-z0-9]{5}|(?!20\d\d_\d\d?_)[1-9]\d*)_"
    r"(?:(?P<serial>[1-9]\d{0,18})_|(?=(?:text|link)\.html\Z))(?P<file>.+)"
)
_UPLOAD = re.compile(rf"(?:(?P<name>[^ A-Z]*?)_|(?=LATE_|anon_)){_REST}")
_UPLOAD_OF_NUMBERED_GROUP = re.compile(rf"(?P<name>(?:(?!_\d+_)[^ A-Z])*_\d+)_{_REST}")
_ONE_NAME = (
    "Every name starts with {0}. Add --format canvas if {0} is one student in Canvas, "
    "or --format students if each file is a student."
)
_ITEM = re.compile(r"(.*) \(\d+\)")


def is_gradebook(titles: list[str]) -> bool:
    return "id" in titles and ("student" in titles or "lastname" in titles)


def read_gradebook(sheet: Sheet) -> GradebookFile:
    points = next((row for row in sheet.rows if "points possible" in row.titles), None)
    if points is None:
        raise UsageError(
            "The Canvas file has no 'Points Possible' row to scale the scores by; export it again."
        )
    items = [
        Item(column, match[1], points[column])
        for column, title in enumerate(sheet.header.titles)
        # A total for a grading period can end in a bracketed number too.
        if (match := _ITEM.fullmatch(title)) and not points[column].startswith("(")
    ]
    return GradebookFile("canvas", sheet, items, read_people(sheet, sheet.column("id")))


def label_download(entries: Sequence[Entry], *, groups: bool = False) -> dict[str, Label]:
    """`groups` settles the names that have two readings, where the other names do not."""
    readings = {entry.name: found for entry in entries if (found := _readings(entry.name))}
    sure = [found[0].student for found in readings.values() if len(found) == 1]
    names = {student.id: student.name for student in sure}
    serials = [student.attempt for student in sure if student.attempt] or [0]
    low, high = 0.8 * min(serials), 1.2 * max(serials)  # a class uploads within a few weeks
    uses = Counter(label.student.attempt for found in readings.values() for label in found)

    def is_possible(student: Student) -> bool:
        is_own_number = not student.attempt or uses[student.attempt] == 1
        return is_own_number and names.get(student.id, student.name) == student.name

    labels = {}
    for name, found in readings.items():
        found = [label for label in found if is_possible(label.student)] or found[:1]
        found = [label for label in found if low <= label.student.attempt <= high] or found
        labels[name] = found[-1 if groups else 0]
        if len(found) > 1:
            doubt = (
                f"{name} is Canvas user {found[0].student.id}'s if you add --format canvas, or the "
                f"group {found[1].student.name}'s if you add --format canvas-groups."
            )
            labels[name] = replace(labels[name], doubt=doubt)
    if len({label.student.attempt or name for name, label in labels.items()}) < len(labels):
        return {}  # Canvas numbers each file, so cs_109_1_ann.py and cs_109_1_bob.py are not its
    shared = {label.student.name for label in labels.values()}
    users = {label.student.id for label in labels.values()}
    if len(shared) == 1 and all(shared) and len(labels) >= 2 * len(users):  # stat_101_1_alice.py
        first = min(labels)
        labels[first] = replace(labels[first], doubt=_ONE_NAME.format(*shared))
    return labels


def _readings(entry: str) -> list[Label]:
    """In team_1_4713_90003_hw.py, the name may be team_1, or the file's may be 90003_hw.py."""
    readings = []
    for pattern in (_UPLOAD, _UPLOAD_OF_NUMBERED_GROUP):
        if found := pattern.fullmatch(entry):
            student = Student(
                found["id"],
                "canvas",
                found["name"] or "",
                late=bool(found["late"]),
                attempt=int(found["serial"] or 0),
                entry=entry,
            )
            readings.append(Label(student, found["file"], str(student.late)))
    return list(dict.fromkeys(readings))
