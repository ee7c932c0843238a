"""Writing totals into one column of the gradebook file that an instructor exported from an LMS."""

import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from grader.errors import UsageError
from grader.gradebook.final_grades import is_missing
from grader.lms.claims import Claim, find_claims
from grader.lms.directory import Match, Miss, Person
from grader.lms.exports import read_export
from grader.lms.gradebook_file import GradebookFile, ScoreColumn
from grader.lms.scores import NoScore, flags, score_out_of, that_count
from grader.records.results import FinalGrade
from grader.records.work import Origin
from grader.reports.spreadsheet import fold, number, parse_number

# Any other text in a grade's cell, such as EX or N/A, is someone's decision and stays.
_UNGRADED = re.compile(r"-?|(needs grading|in progress).*")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


class Filled(Struct):
    """The new file, and the students whom the instructor should hear of, a line for each."""

    lms: str
    column: str  # as the file spells it
    maximum: float
    data: bytes = b""
    count: int = 0  # of the rows that now hold our grade
    has_late_penalties: bool = False
    changed: list[str] = []  # the row held another grade
    by_name: list[str] = []  # no id led to the row, only the name
    flagged: list[str] = []
    drafts: list[str] = []  # the work was uploaded, but never submitted
    kept: list[str] = []  # they have a result, but the row was left as it was
    only_in_lms: list[str] = []
    only_in_results: list[str] = []


def fill_gradebook(
    data: bytes,
    final_grades: Sequence[FinalGrade],
    *,
    assignment: str,
    column: str | None = None,
    groups: bytes | None = None,
) -> Filled:
    """`data` with each total, scaled to the LMS's maximum, in the assignment's column."""
    export = read_export(data, column)
    sheet, target = export.sheet, _choose_column(export, assignment, column)
    title = sheet.header[target.column]
    filled = Filled(export.lms.title(), title, _maximum(target, title))

    claims: dict[Person, list[Claim]] = defaultdict(list)
    for claim in find_claims(export, final_grades, groups):
        if isinstance(claim.found, Miss):
            filled.only_in_results.append(f"{claim.who}: {claim.found.reason}")
        else:
            claims[claim.found.person].append(claim)
    if not claims:
        example = f" ({filled.only_in_results[0]})" if filled.only_in_results else ""
        raise UsageError(
            f"No result belongs to anyone in the gradebook file{example}; export it for this class "
            "and assignment, with logins, emails and names."
        )

    # In a new Moodle worksheet, only the maximum in the next column shows the decimal mark.
    numeric = [target.column, *(each.column for each in export.columns), target.column + 1]
    decimal_mark, cells = sheet.decimal_mark(numeric), {}
    for person in export.people:
        who, old = person.label, sheet.row(person.row)[target.column]
        if person not in claims:
            filled.only_in_lms.append(f"{who}: no result" + (f"; keeps {old}" if old else ""))
            continue
        grades = that_count([claim.grade for claim in claims[person]])
        try:
            score = _score(person, old, grades, filled.maximum, export.lms)
        except NoScore as why:
            filled.kept.append(f"{who}: {why}")
            continue
        if parse_number(old) != score:
            cells[person.row] = number(score).replace(".", decimal_mark)
            if parse_number(old) is not None:
                filled.changed.append(f"{who}: {old} becomes {cells[person.row]}")
        if claims[person][0].found == Match(person, by_name=True):
            filled.by_name.append(f"{who}: taken to be {claims[person][0].who}")
        if person.status.startswith("draft"):
            filled.drafts.append(who)
        filled.flagged += flags(who, grades)
        filled.has_late_penalties |= any(grade.penalty for grade in grades)
        filled.count += 1
    filled.data = sheet.with_numbers(target.column, cells)
    return filled


def _choose_column(export: GradebookFile, assignment: str, column: str | None) -> ScoreColumn:
    header, columns = export.sheet.header, export.columns
    if not export.people or not columns:
        lacking = "column of points" if export.people else "students"
        raise UsageError(
            f"The {export.lms.title()} file has no {lacking}; "
            "create the assignment there, graded in points, and export the class again."
        )
    if column is None and len(columns) == 1:
        return columns[0]
    wanted = assignment if column is None else column
    exact = [each for each in columns if fold(header[each.column]) == fold(wanted)]
    fitting = exact or [each for each in columns if _words(each.title) == _words(wanted)]
    if len(fitting) == 1:
        return fitting[0]
    candidates = ", ".join(repr(header[each.column]) for each in fitting or columns)
    raise UsageError(
        f"{'More than one' if fitting else 'No'} column of points is called {wanted!r}; "
        f"give --column one of {candidates}."
    )


def _words(title: str) -> list[str]:
    """The same for "HW 1" as for "hw_1" and "hw1"."""
    return re.findall(r"\d+|[^\W\d_]+", fold(title))


def _maximum(column: ScoreColumn, title: str) -> float:
    if _THOUSANDS_OR_DECIMALS.fullmatch(column.maximum):
        raise UsageError(
            f"The maximum of {title!r}, {column.maximum}, could have thousands or decimals; "
            "write it without a thousands separator and with at most two decimals."
        )
    maximum = parse_number(column.maximum)
    if maximum is None or maximum <= 0:
        raise UsageError(
            f"The maximum of {title!r} is {column.maximum or 'missing'}, so scores cannot be "
            "scaled to it; set its points in the LMS, export it again and use it without saving it."
        )
    return maximum


def _score(
    person: Person, old: str, grades: list[FinalGrade], maximum: float, lms: Origin
) -> float:
    if parse_number(old) is None and not _UNGRADED.fullmatch(fold(old)):
        raise NoScore(f"the file says {old}")
    if person.locked:
        raise NoScore("the grade is locked")
    score = score_out_of(maximum, grades)
    has_work = person.status.startswith("submitted") or fold(old).startswith("needs grading")
    if has_work and not score and is_missing(grades[0].result):
        raise NoScore(f"no zero, since {lms.title()} has work of theirs; grade a new download")
    if lms == "moodle" and not 0 <= score <= maximum:
        raise NoScore(f"Moodle would ignore {number(score)} out of {number(maximum)}")
    return score
