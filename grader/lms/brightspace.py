"""The files that Brightspace hands out."""

import re

from grader.lms.gradebook_file import GradebookFile, Item, read_people
from grader.reports.spreadsheet import Sheet

_ITEM = re.compile(r"(.*) points grade(?: ?<.*?maxpoints: ?([\d.,]+).*>)?")


def is_gradebook(titles: list[str]) -> bool:
    if "orgdefinedid" in titles or "end-of-line indicator" in titles:
        return True
    return "username" in titles and any(map(_ITEM.fullmatch, titles))


def read_gradebook(sheet: Sheet) -> GradebookFile:
    items = [
        Item(column, match[1], match[2] or "")
        for column, title in enumerate(sheet.header.titles)
        if (match := _ITEM.fullmatch(title))
    ]
    return GradebookFile("brightspace", sheet, items, read_people(sheet, None))
