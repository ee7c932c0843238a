"""The shape that the gradebook files of all four systems are read into."""

from msgspec import Struct

from grader.records.work import Origin
from grader.reports.spreadsheet import Row, Sheet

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
GROUPS = ("group", "group name", "group_name", "team")


class ScoreColumn(Struct, frozen=True):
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
    draft: bool = False  # they uploaded work, but never pressed "Submit"

    @property
    def label(self) -> str:
        known_as = self.id or next(iter(self.handles), f"row {self.row.number}")
        return f"{self.name} ({known_as})" if self.name else known_as


class GradebookFile(Struct, frozen=True):
    lms: Origin
    sheet: Sheet
    items: list[ScoreColumn]
    people: list[Person]
    may_be_group_work: bool = False


def read_people(sheet: Sheet, id_column: int | None) -> list[Person]:
    """A person for each row that has an id of any kind."""
    handles = [sheet.column(title) for title in HANDLES]
    whole = sheet.column("student", "full name")
    first, last = sheet.column("firstname", "first name"), sheet.column("lastname", "last name")
    everyone = (
        Person(
            row,
            row[id_column],
            tuple(row[column] for column in handles if row[column]),
            row[whole] or f"{row[first]} {row[last]}".strip(),
        )
        for row in sheet.rows
    )
    return [person for person in everyone if person.id or person.handles]
