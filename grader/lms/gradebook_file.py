"""What the gradebook file of any LMS is read into."""

from msgspec import Struct

from grader.lms.directory import Person, read_people
from grader.records.work import Origin
from grader.reports.spreadsheet import Sheet


class ScoreColumn(Struct, frozen=True):
    """A column that takes points."""

    column: int
    title: str
    maximum: str  # as the file spells it


class GradebookFile(Struct, frozen=True):
    lms: Origin
    sheet: Sheet
    columns: list[ScoreColumn]
    people: list[Person]
    may_be_group_work: bool = False


def read_students(sheet: Sheet, id_column: int | None) -> list[Person]:
    """The rows that have an id of any kind, unlike Canvas's "Points Possible"."""
    return [person for person in read_people(sheet, id_column) if person.id or person.handles]
