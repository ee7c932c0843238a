"""The files that Blackboard hands out."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from grader.lms.gradebook_file import GradebookFile, ScoreColumn, read_people
from grader.records.work import Student
from grader.reports.spreadsheet import Sheet
from grader.submissions.entries import Entry
from grader.submissions.labels import Label
from grader.submissions.limits import Unreadable
from grader.submissions.source import decode

_UPLOAD = re.compile(
    r"(?P<head>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
_RECEIPT = re.compile(r"[^:\n]+: *(?P<name>[^\n]*) \((?P<id>[^()\n]+)\)")
_ITEM = re.compile(r"(.*)\[[^][:]+: ?(\d[\d.,]*) ?([^][]*)\] ?\| ?\d+")
_NOT_POINTS = ("percentage", "letter", "text", "complete/incomplete")


def is_gradebook(titles: list[str]) -> bool:
    return "username" in titles


def read_gradebook(sheet: Sheet) -> GradebookFile:
    items = [
        ScoreColumn(column, match[1], match[2])
        for column, title in enumerate(sheet.header.titles)
        if (match := _ITEM.fullmatch(title)) and match[3] not in _NOT_POINTS
    ]
    return GradebookFile("blackboard", sheet, items, read_people(sheet, sheet.column("username")))


def label_download(entries: Sequence[Entry]) -> dict[str, Label]:
    """Names start "<title>_<username>", and both may hold underscores.

    A receipt states the username. Without one, the title is what all the names start with.
    """
    uploads = [(entry, found) for entry in entries if (found := _UPLOAD.fullmatch(entry.name))]
    heads = [found["head"] for _, found in uploads]
    title = os.path.commonprefix(heads).rfind("_") + 1  # noqa: RUF071, as these are not paths
    people = {head: (head[title:], "") for head in heads}
    labels = {}
    for entry, found in uploads:
        with suppress(Unreadable):
            stated = None if found["file"] else _RECEIPT.match(decode(entry.read())[:500])
            if stated and found["head"].endswith(f"_{stated['id']}"):
                people[found["head"]] = stated["id"], stated["name"]
    for entry, found in uploads:
        with suppress(ValueError):
            time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
            username, name = people[found["head"]]
            student = Student(username, "blackboard", name, time=time, entry=entry.name)
            labels[entry.name] = Label(student, found["file"] or "receipt", found["time"])
    return labels
