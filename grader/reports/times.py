"""A sheet of when students handed in, how late they were, or what they are allowed."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from dateutil import parser

from grader.errors import UsageError
from grader.gradebook.lateness import Terms, parse_time
from grader.reports import spreadsheet

_IDS = ("student", "id", "student id", "identifier", "username", "login")
_WHO = (*_IDS, "email", "email address", "name", "full name")
_TITLES = {
    "time": ("submitted", "submitted at", "submission time", "time", "last modified (submission)"),
    "days": ("days late", "late days"),
    "due": ("due", "extension"),
    "slip_days": ("slip days",),
}
_SERIAL = re.compile(r"[4-6]\d{4}[.,]\d+")  # a spreadsheet's count of days, from 2009 to 2091
_YEAR_LAST = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?\d{2,4}\b")


def read_times(
    data: bytes, zone: str, find: Callable[[str], str | None]
) -> tuple[dict[str, Terms], list[str]]:
    """The terms by student id, and the names for which `find` gives no id."""
    sheet = spreadsheet.read(
        data,
        "sheet of times",
        lambda titles: (
            bool(set(titles) & set(_WHO))
            and any(set(titles) & set(known) for known in _TITLES.values())
        ),
        "give it a column `student`, and one of `submitted`, `days late`, `due` or `slip days`",
    )
    columns = {name: sheet.column(*titles) for name, titles in _TITLES.items()}
    rows = [row for row in sheet.rows if any(row[c] not in ("", "-") for c in columns.values())]
    day_first = _is_day_first([row[columns[name]] for row in rows for name in ("time", "due")])

    def label(row: spreadsheet.Row, column: int | None) -> str:
        cell = spreadsheet.from_text(row[column]).removeprefix("Participant ")  # as Moodle writes
        return cell if find(cell) else spreadsheet.as_id(cell)

    def known(column: int | None) -> int:
        try:
            return sum(find(label(row, column)) is not None for row in rows)
        except UsageError:  # two students share a name
            return 0

    titles = list(_WHO)
    if {"identifier", "group"} <= {*sheet.header.titles}:  # in Moodle, participant 7 is not group 7
        titles[titles.index("identifier")] = "group"
    # Use the one column that matches most. Trying a name when an id fails could find a namesake.
    who = max((c for title in titles if (c := sheet.column(title)) is not None), key=known)
    found: dict[str, Terms] = {}
    unknown = []
    for row in rows:
        try:
            if (student := find(label(row, who))) is None:
                unknown.append(row[who] or f"row {row.number}")
                continue
            due, time = (_time(row[columns[name]], zone, day_first) for name in ("due", "time"))
            terms = Terms(due, time, _days(row[columns["days"]]), _days(row[columns["slip_days"]]))
            if found.setdefault(student, terms) != terms:
                raise UsageError(f"{student} is listed again, differently; keep one row.")
        except UsageError as error:
            raise UsageError(f"Row {row.number} of the sheet of times: {error}") from None
    return found, unknown


def _is_day_first(cells: Sequence[str]) -> bool | None:
    """How the sheet writes dates such as 01/02/2030. None if its dates do not settle that."""
    dates = [(int(m[1]), m[2], int(m[3])) for m in map(_YEAR_LAST.match, cells) if m]
    day_first = any(first > 12 or mark == "." for first, mark, _ in dates)
    month_first = any(second > 12 for _, _, second in dates)
    return day_first if day_first != month_first else None


def _time(cell: str, zone: str, day_first: bool | None) -> datetime | None:
    if cell in ("", "-"):
        return None
    if _SERIAL.fullmatch(cell):
        seconds = round(float(cell.replace(",", ".")) * 24 * 60 * 60)
        cell = (datetime(1899, 12, 30) + timedelta(seconds=seconds)).isoformat()
    date = _YEAR_LAST.match(cell)
    if date and day_first is None and int(date[1]) != int(date[3]):
        raise UsageError(f"{cell!r} may have the day or the month first; write it year-month-day.")
    try:
        # dateutil fills in missing parts from a default, so we parse with two and compare.
        time, other = (
            parser.parse(cell, default=default, dayfirst=bool(date and day_first), tzinfos=_offset)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
        )
    except (ValueError, OverflowError):
        time, other = datetime.min, datetime.max
    if time != other:
        raise UsageError(f"{cell!r} is not a whole date and time; write it like 2030-01-31 23:59.")
    return parse_time(time.isoformat(), zone)


def _offset(name: str | None, seconds: int | None) -> int | None:
    if name and seconds is None:
        raise UsageError(f"{name} could be several time zones; write an offset such as -05:00.")
    return seconds


def _days(cell: str) -> float | None:
    days = spreadsheet.parse_number(cell)
    if cell not in ("", "-") and (days is None or days > 1000):
        raise UsageError(f"{cell!r} is not a number of days.")
    return None if days is None else max(0, days)
