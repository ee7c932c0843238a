"""The files that Canvas hands out."""

import re

from grader.errors import UsageError
from grader.lms.gradebook_file import GradebookFile, Item, read_people
from grader.reports.spreadsheet import Sheet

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
