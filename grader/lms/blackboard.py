"""The files that Blackboard hands out."""

import re

from grader.lms.gradebook_file import GradebookFile, Item, read_people
from grader.reports.spreadsheet import Sheet

_ITEM = re.compile(r"(.*)\[[^][:]+: ?(\d[\d.,]*) ?([^][]*)\] ?\| ?\d+")
_NOT_POINTS = ("percentage", "letter", "text", "complete/incomplete")


def is_gradebook(titles: list[str]) -> bool:
    return "username" in titles


def read_gradebook(sheet: Sheet) -> GradebookFile:
    items = [
        Item(column, match[1], match[2])
        for column, title in enumerate(sheet.header.titles)
        if (match := _ITEM.fullmatch(title)) and match[3] not in _NOT_POINTS
    ]
    return GradebookFile("blackboard", sheet, items, read_people(sheet, sheet.column("username")))
