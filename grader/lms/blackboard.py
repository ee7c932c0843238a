"""The files that Blackboard hands out."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from grader.lms.gradebook_file import GradebookFile, ScoreColumn, read_students
from grader.records.work import Student
from grader.reports.spreadsheet import Sheet
from grader.submissions.entries import Entry
from grader.submissions.labels import Label
from grader.submissions.limits import Unreadable
from grader.submissions.source import text_of

# Homework 1_user01_attempt_2030-01-31-23-59-00_hw.py; without a file's name, it is the receipt.
_UPLOAD = re.compile(
    r"(?P<head>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
_RECEIPT = re.compile(r"[^:\n]+: *(?P<name>[^\n]*) \((?P<id>[^()\n]+)\)")  # Name: Ann (ann1)
# Homework 1 [Total Pts: 10 Score] |501
_SCORE_COLUMN = re.compile(r"(.*)\[[^][:]+: ?(\d[\d.,]*) ?([^][]*)\] ?\| ?\d+")
_NOT_POINTS = ("percentage", "letter", "text", "complete/incomplete")


def is_gradebook(titles: list[str]) -> bool:
    return "username" in titles


def read_gradebook(sheet: Sheet) -> GradebookFile:
    columns = [
        ScoreColumn(column, match[1], match[2])
        for column, title in enumerate(sheet.header.titles)
        if (match := _SCORE_COLUMN.fullmatch(title)) and match[3] not in _NOT_POINTS
    ]
    return GradebookFile(
        "blackboard", sheet, columns, read_students(sheet, sheet.column("username"))
    )


def label_download(entries: Sequence[Entry]) -> dict[str, Label]:
    """Names start "<title>_<username>", and both may hold underscores.

    A receipt states the username. Without one, the title is what all the names start with.
    """
    uploads = [(entry, found) for entry in entries if (found := _UPLOAD.fullmatch(entry.name))]
    heads = [found["head"] for _, found in uploads]
    title_end = os.path.commonprefix(heads).rfind("_") + 1  # noqa: RUF071 (these are not paths)
    people = {head: (head[title_end:], "") for head in heads}  # the username and the name
    labels = {}
    for entry, found in uploads:
        with suppress(Unreadable):
            stated = None if found["file"] else _RECEIPT.match(text_of(entry.read())[:500])
            if stated and found["head"].endswith(f"_{stated['id']}"):
                people[found["head"]] = stated["id"], stated["name"]
    for entry, found in uploads:
        with suppress(ValueError):
            time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
            username, name = people[found["head"]]
            student = Student(username, "blackboard", name, time=time, entry=entry.name)
            labels[entry.name] = Label(student, found["file"] or "receipt", found["time"])
    return labels
