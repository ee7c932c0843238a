"""The gradebook files of Canvas, Moodle, Blackboard and Brightspace, read into one shape."""

import re
from collections.abc import Callable

from msgspec import Struct

from grader.errors import UsageError
from grader.records.work import Origin
from grader.reports import spreadsheet
from grader.reports.spreadsheet import Row, Sheet, fold, parse_number

# Ids that mean the same in any system, unlike a Canvas id or a Moodle participant's number.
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

_CANVAS_ITEM = re.compile(r"(.*) \(\d+\)")
_BLACKBOARD_ITEM = re.compile(r"(.*)\[[^][:]+: ?(\d[\d.,]*) ?([^][]*)\] ?\| ?\d+")
_BLACKBOARD_NOT_POINTS = ("percentage", "letter", "text", "complete/incomplete")
_BRIGHTSPACE_ITEM = re.compile(r"(.*) points grade(?: ?<.*?maxpoints: ?([\d.,]+).*>)?")
_MOODLE_PARTICIPANT = re.compile(r"\D+(\d+)")


class Item(Struct, frozen=True):
    """A column that takes points."""

    column: int
    title: str
    maximum: str  # as the file spells it


class Person(Struct, frozen=True, eq=False):
    """A student's row."""

    row: Row
    id: str  # as this system's download of submissions gives it
    handles: tuple[str, ...]
    name: str
    group: str = ""
    locked: bool = False

    @property
    def label(self) -> str:
        known_as = self.id or next(iter(self.handles), f"row {self.row.number}")
        return f"{self.name} ({known_as})" if self.name else known_as


class Export(Struct, frozen=True):
    lms: Origin
    sheet: Sheet
    items: list[Item]
    people: list[Person]
    may_be_group_work: bool = False


def read_export(data: bytes, column: str | None) -> Export:
    """`column` is needed only to find the header of a Moodle worksheet in another language."""
    sheet = spreadsheet.read(
        data,
        "gradebook file",
        lambda titles: (
            _reader(titles) is not None or (column is not None and fold(column) in titles[1:-1])
        ),
        "give a Canvas, Blackboard or Brightspace gradebook export or a Moodle grading worksheet "
        "(for a worksheet that is not in English, name its grade column with --column)",
    )
    reader = _reader(sheet.header.titles)
    return reader(sheet) if reader else _translated_moodle(sheet, column or "")


def _reader(titles: list[str]) -> Callable[[Sheet], Export] | None:
    present = set(titles)
    if {"identifier", "grade"} <= present:
        return _english_moodle
    if "id" in present and present & {"student", "lastname"}:
        return _canvas
    if present & {"orgdefinedid", "end-of-line indicator"}:
        return _brightspace
    if "username" in present:
        return _brightspace if any(map(_BRIGHTSPACE_ITEM.fullmatch, titles)) else _blackboard
    return None


def _canvas(sheet: Sheet) -> Export:
    points = next((row for row in sheet.rows if "points possible" in row.titles), None)
    if points is None:
        raise UsageError(
            "The Canvas file has no 'Points Possible' row to scale the scores by; export it again."
        )
    items = [
        Item(column, match[1], points[column])
        for column, title in enumerate(sheet.header.titles)
        # A total for a grading period can end in a bracketed number too.
        if (match := _CANVAS_ITEM.fullmatch(title)) and not points[column].startswith("(")
    ]
    return Export("canvas", sheet, items, _people(sheet, sheet.column("id")))


def _blackboard(sheet: Sheet) -> Export:
    items = [
        Item(column, match[1], match[2])
        for column, title in enumerate(sheet.header.titles)
        if (match := _BLACKBOARD_ITEM.fullmatch(title)) and match[3] not in _BLACKBOARD_NOT_POINTS
    ]
    return Export("blackboard", sheet, items, _people(sheet, sheet.column("username")))


def _brightspace(sheet: Sheet) -> Export:
    items = [
        Item(column, match[1], match[2] or "")
        for column, title in enumerate(sheet.header.titles)
        if (match := _BRIGHTSPACE_ITEM.fullmatch(title))
    ]
    return Export("brightspace", sheet, items, _people(sheet, None))


def _english_moodle(sheet: Sheet) -> Export:
    titles = sheet.header.titles
    maximum = sheet.column("maximum grade")
    if maximum is None:
        raise UsageError(
            "The Moodle worksheet has no 'Maximum grade' column; set the assignment's grade type "
            "to Point and download the worksheet again."
        )
    grade, identifier = titles.index("grade"), titles.index("identifier")
    people = _participants(sheet, identifier, sheet.column("full name"))
    return _worksheet(sheet, people, grade, maximum, may_be_group_work="group" in titles)


def _translated_moodle(sheet: Sheet, column: str) -> Export:
    """In any language the identifier and name come first, and the maximum follows the grade."""
    grade = sheet.header.titles.index(fold(column))
    if not all(
        _MOODLE_PARTICIPANT.fullmatch(row[0]) and parse_number(row[grade + 1]) for row in sheet.rows
    ):
        raise UsageError(
            "The gradebook file is not an export with English titles, nor a Moodle worksheet with "
            f"its maximum after {column!r}; export it again with the LMS set to English."
        )
    people = _participants(sheet, identifier=0, name=1)
    return _worksheet(sheet, people, grade, grade + 1, may_be_group_work=True)


def _worksheet(
    sheet: Sheet, people: list[Person], grade: int, maximum: int, may_be_group_work: bool
) -> Export:
    item = Item(grade, sheet.header[grade], people[0].row[maximum] if people else "")
    return Export("moodle", sheet, [item], people, may_be_group_work)


def _participants(sheet: Sheet, identifier: int, name: int | None) -> list[Person]:
    handles = _handles(sheet)
    group, changeable = sheet.column("group"), sheet.column("grade can be changed")
    return [
        Person(
            row,
            match[1],
            (*handles(row), row[identifier]),
            row[name],
            group=row[group],
            locked=fold(row[changeable]) == "no",
        )
        for row in sheet.rows
        if (match := _MOODLE_PARTICIPANT.fullmatch(row[identifier]))
    ]


def _people(sheet: Sheet, id_column: int | None) -> list[Person]:
    handles, name = _handles(sheet), _name(sheet)
    everyone = (Person(row, row[id_column], handles(row), name(row)) for row in sheet.rows)
    return [person for person in everyone if person.id or person.handles]


def _handles(sheet: Sheet) -> Callable[[Row], tuple[str, ...]]:
    columns = [sheet.column(title) for title in HANDLES]
    return lambda row: tuple(row[column] for column in columns if row[column])


def _name(sheet: Sheet) -> Callable[[Row], str]:
    whole = sheet.column("student")
    first, last = sheet.column("firstname", "first name"), sheet.column("lastname", "last name")
    return lambda row: row[whole] or f"{row[first]} {row[last]}".strip()
