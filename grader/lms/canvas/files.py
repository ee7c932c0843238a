"""The files that Canvas hands out."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from grader.errors import UsageError
from grader.lms.gradebook_file import GradebookFile, ScoreColumn, read_students
from grader.records.work import Student
from grader.reports.spreadsheet import Sheet
from grader.submissions.entries import Entry
from grader.submissions.labels import Label

# An upload is <name>[_LATE]_<user id>_<serial number>_<file>, as in leeann_101_9001_hw.py. A text
# entry has no serial number. A date, as in hw_2030_1_31_ann.py, is not taken for a user's id.
_REST = (
    r"(?P<late>LATE_|late_)?(?P<id>anon_[A-Za-z0-9]{5}|(?!20\d\d_\d\d?_)[1-9]\d*)_"
    r"(?:(?P<serial>[1-9]\d{0,18})_|(?=(?:text|link)\.html\Z))(?P<file>.+)"
)
_UPLOAD = re.compile(rf"(?:(?P<name>[^ A-Z]*?)_|(?=LATE_|anon_)){_REST}")
_OF_NUMBERED_GROUP = re.compile(rf"(?P<name>(?:(?!_\d+_)[^ A-Z])*_\d+)_{_REST}")
_SCORE_COLUMN = re.compile(r"(.*) \(\d+\)")  # Homework 1 (501)


def is_gradebook(titles: list[str]) -> bool:
    return "id" in titles and ("student" in titles or "lastname" in titles)


def read_gradebook(sheet: Sheet) -> GradebookFile:
    points = next((row for row in sheet.rows if "points possible" in row.titles), None)
    if points is None:
        raise UsageError(
            "The Canvas file has no 'Points Possible' row to scale the scores by; export it again."
        )
    columns = [
        ScoreColumn(column, match[1], points[column])
        for column, title in enumerate(sheet.header.titles)
        # A total for a grading period can end in a bracketed number too.
        if (match := _SCORE_COLUMN.fullmatch(title)) and not points[column].startswith("(")
    ]
    return GradebookFile("canvas", sheet, columns, read_students(sheet, sheet.column("id")))


def label_download(entries: Sequence[Entry], *, groups: bool = False) -> dict[str, Label]:
    """A name such as team_1_4713_90003_hw.py has two readings.

    It may be hw.py from the group team_1 under user 4713, or 90003_hw.py from user 1. The reading
    that fits the rest of the download better wins, and `groups` settles a tie.
    """
    readings = {entry.name: found for entry in entries if (found := _readings(entry.name))}
    certain = [found[0].student for found in readings.values() if len(found) == 1]
    names = {student.id: student.name for student in certain}
    newest = max((student.attempt for student in certain), default=0)
    serials = Counter(label.student.attempt for found in readings.values() for label in found)

    def fit(label: Label) -> tuple[bool, bool]:
        """A user has one name, and a class's serial numbers are unique and close together."""
        id_, name, serial = label.student.id, label.student.name, label.student.attempt
        is_possible = names.get(id_, name) == name and (not serial or serials[serial] == 1)
        return is_possible, 0.8 * newest <= serial <= 1.2 * newest

    labels = {}
    for name, found in readings.items():
        best = [label for label in found if fit(label) == max(map(fit, found))]
        doubt = f"{name} may be a group's. Add --format canvas-groups if so, else --format canvas."
        labels[name] = replace(best[-1 if groups else 0], doubt=doubt if best[1:] else "")
    students = [label.student for label in labels.values()]
    # cs_109_1_ann.py and cs_109_1_bob.py are not from Canvas, which never repeats a serial number.
    if len({student.attempt or student.entry for student in students}) < len(students):
        return {}
    # stat_101_1_ann.py and stat_101_2_bob.py could be, but would then both be user 101's.
    users = {student.id for student in students}
    if len({s.name or s.id for s in students}) == 1 and len(students) >= 2 * len(users):
        doubt = "Is this one Canvas user's work? Add --format canvas, or else --format students."
        return {name: replace(label, doubt=doubt) for name, label in labels.items()}
    return labels


def _readings(entry: str) -> list[Label]:
    readings = []
    for found in filter(None, (_UPLOAD.fullmatch(entry), _OF_NUMBERED_GROUP.fullmatch(entry))):
        name, late, serial = found["name"] or "", bool(found["late"]), int(found["serial"] or 0)
        student = Student(found["id"], "canvas", name, late=late, attempt=serial, entry=entry)
        readings.append(Label(student, found["file"], str(late)))
    return list(dict.fromkeys(readings))
