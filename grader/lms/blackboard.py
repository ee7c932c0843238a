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

    A receipt states the username, and so shows where the title ends. With no receipt at all, the
    title is what all the names start with, which for a single student is only a guess.
    """
    uploads = [(entry, found) for entry in entries if (found := _UPLOAD.fullmatch(entry.name))]
    heads = sorted({found["head"] for _, found in uploads})
    stated = {}  # the username and the name, by head
    for entry, found in uploads:
        with suppress(Unreadable):
            receipt = None if found["file"] else _RECEIPT.match(text_of(entry.read())[:500])
            if receipt and found["head"].endswith(f"_{receipt['id']}"):
                stated[found["head"]] = receipt["id"], receipt["name"]
    titles = [head.removesuffix(username) for head, (username, _) in stated.items()]
    title_end = os.path.commonprefix(heads + titles).rfind("_") + 1  # noqa: RUF071 (not paths)
    flag = ""
    if len(heads) == 1 and not stated and heads[0].count("_") > 1:
        flag = (
            f"There is no receipt to show where the username starts in {heads[0]}. "
            "If this id is wrong, drop the row and grade the work with --student USERNAME."
        )
    labels = {}
    for entry, found in uploads:
        with suppress(ValueError):
            time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
            username, name = stated.get(found["head"], (found["head"][title_end:], ""))
            student = Student(username, "blackboard", name, time=time, entry=entry.name)
            file = found["file"] or "receipt"
            labels[entry.name] = Label(student, file, found["time"], flag=flag)
    return labels
