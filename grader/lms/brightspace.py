"""The files that Brightspace hands out."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache

from grader.lms.gradebook_file import GradebookFile, ScoreColumn, read_students
from grader.records.work import Student
from grader.reports.spreadsheet import Sheet
from grader.submissions.entries import Entry
from grader.submissions.labels import Label

# "101-501 - Student Alpha - Jan 31, 2030 1159 PM", with the date in the instructor's language.
_UPLOAD = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<names>.+?) ?- (?P<time>"
    r"(?P<day>(?:(?!- ).){0,25}(?<!\d)20\d\d(?:\D(?:(?!- ).){0,15}?)??)"
    r"[ ,]+(?P<hour>\d\d?)(?: ?[h_.:] ?)?(?P<minute>\d\d)(?P<noon>[^\d-]{0,8}?))"
    r"(?: - (?P<file>.+))?"
)
_LANGUAGES = ["en", "fr", "es", "nl", "de", "pt", "it", "sv", "da", "nb", "tr", "ja", "ko", "zh"]
# Homework 1 Points Grade <Numeric MaxPoints:20 Weight:5>
_SCORE_COLUMN = re.compile(r"(.*) points grade(?: ?<.*?maxpoints: ?([\d.,]+).*>)?")


def is_gradebook(titles: list[str]) -> bool:
    if "orgdefinedid" in titles or "end-of-line indicator" in titles:
        return True
    return "username" in titles and any(map(_SCORE_COLUMN.fullmatch, titles))


def read_gradebook(sheet: Sheet) -> GradebookFile:
    columns = [
        ScoreColumn(column, match[1], match[2] or "")
        for column, title in enumerate(sheet.header.titles)
        if (match := _SCORE_COLUMN.fullmatch(title))
    ]
    return GradebookFile("brightspace", sheet, columns, read_students(sheet, None))


def label_download(entries: Sequence[Entry]) -> dict[str, Label]:
    """A student number or a group's name may stand before the name of whoever handed it in."""
    labels = {}
    for entry in entries:
        if found := _UPLOAD.fullmatch(entry.name):
            *handles, name = found["names"].split(" - ")
            hour = _hour(f"{found['day']} {found['hour']}:00 {found['noon']}")
            time = hour and hour + timedelta(minutes=int(found["minute"]))
            student = Student(
                found["id"], "brightspace", name, time=time, entry=entry.name, handles=(*handles,)
            )
            labels[entry.name] = Label(student, found["file"] or "", found["time"])
    return labels


@cache  # parsing is slow, and the dates of a whole class have only a few different hours
def _hour(text: str) -> datetime | None:
    """None if the day and the month could be swapped, or the language is unknown."""
    import dateparser

    text = re.sub(r"\b([ap])\. ?m\.", r"\1m", text)  # Spanish writes "p. m."
    first, second = (
        dateparser.parse(
            text, languages=_LANGUAGES, settings={"STRICT_PARSING": True, "DATE_ORDER": order}
        )
        for order in ("DMY", "MDY")
    )
    return first if first == second else None
