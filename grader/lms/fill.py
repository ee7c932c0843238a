"""Totals written into one column of the instructor's own export from an LMS."""

import re
from collections.abc import Sequence

from msgspec import Struct

from grader.errors import UsageError
from grader.lms.claims import Claim, find_claims
from grader.lms.directory import Match, Miss, words
from grader.lms.exports import read_export
from grader.lms.gradebook_file import GradebookFile, Person, ScoreColumn
from grader.lms.scores import NoScore, Note, applying, flags, score_out_of
from grader.records.results import FinalGrade
from grader.records.work import Origin
from grader.reports.spreadsheet import fold, number, parse_number

# Any other text in a grade's cell, such as EX or N/A, is someone's decision and stays.
_UNGRADED = re.compile(r"-?|(needs grading|in progress).*")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


class Filled(Struct, frozen=True):
    data: bytes
    lms: str
    column: str  # as the file spells it
    maximum: float
    filled: list[Note]  # every row that now holds our grade, with that grade
    changed: list[Note]  # of those, the rows that held another
    by_name: list[Note]  # of those, the rows that no id led to
    flagged: list[Note]  # of those, the rows whose result is flagged, and why
    drafts: list[Note]  # of those, the rows whose work was never submitted
    kept: list[Note]  # rows that have a result but were left alone, and why
    only_in_lms: list[Note]
    only_in_results: list[Note]
    has_late_penalties: bool


def fill_gradebook(
    data: bytes,
    final_grades: Sequence[FinalGrade],
    *,
    assignment: str,
    column: str | None = None,
    groups: bytes | None = None,
) -> Filled:
    """`data` with each total, scaled, in the assignment's column, and an account of every row."""
    export = read_export(data, column)
    item = _choose(export, assignment, column)
    title = export.sheet.header[item.column]
    maximum = _maximum(item, title)
    claims = find_claims(export, final_grades, groups)
    strays = [Note(each.who, each.found.reason) for each in claims if isinstance(each.found, Miss)]
    claims_on = _by_person(claims)
    if not claims_on:
        example = f" ({strays[0].who}: {strays[0].detail})" if strays else ""
        raise UsageError(
            f"No result belongs to anyone in the gradebook file{example}; export it for this class "
            "and assignment, with logins, emails and names."
        )

    # Moodle's maximum, the only fraction in a new worksheet, stands in the next column.
    columns = [item.column, *(each.column for each in export.items), item.column + 1]
    mark = export.sheet.decimal_mark(columns)
    old = {person: person.row[item.column] for person in export.people}
    results = {person: applying([each.grade for each in own]) for person, own in claims_on.items()}
    grades, kept = {}, []
    for person in (each for each in export.people if each in results):
        try:
            grades[person] = _score(person, old[person], results[person], maximum, export.lms)
        except NoScore as why:
            kept.append(Note(person.label, str(why)))
    new = {person: number(grade).replace(".", mark) for person, grade in grades.items()}
    moved = [person for person in new if parse_number(old[person]) != grades[person]]
    return Filled(
        data=export.sheet.with_numbers(item.column, {each.row.number: new[each] for each in moved}),
        lms=export.lms.title(),
        column=title,
        maximum=maximum,
        filled=[Note(person.label, grade) for person, grade in new.items()],
        changed=[
            Note(person.label, f"{old[person]} becomes {new[person]}")
            for person in moved
            if parse_number(old[person]) is not None
        ],
        by_name=[
            Note(person.label, f"taken to be {claims_on[person][0].who}")
            for person in new
            if claims_on[person][0].found == Match(person, by_name=True)
        ],
        flagged=[note for person in new for note in flags(person.label, results[person])],
        drafts=[Note(person.label) for person in new if person.draft],
        kept=kept,
        only_in_lms=[
            Note(person.label, f"no result; keeps {cell}" if cell else "no result")
            for person, cell in old.items()
            if person not in claims_on
        ],
        only_in_results=strays,
        has_late_penalties=any(grade.penalty for person in new for grade in results[person]),
    )


def _choose(export: GradebookFile, assignment: str, column: str | None) -> ScoreColumn:
    header, items = export.sheet.header, export.items
    if not export.people or not items:
        lacking = "column of points" if export.people else "students"
        raise UsageError(
            f"The {export.lms.title()} file has no {lacking}; "
            "create the assignment there, graded in points, and export the class again."
        )
    if column is None and len(items) == 1:
        return items[0]
    wanted = assignment if column is None else column
    fitting = [item for item in items if fold(header[item.column]) == fold(wanted)] or [
        item for item in items if words(item.title) == words(wanted)
    ]
    if len(fitting) == 1:
        return fitting[0]
    candidates = ", ".join(repr(header[item.column]) for item in fitting or items)
    raise UsageError(
        f"{'More than one' if fitting else 'No'} column of points is called {wanted!r}; "
        f"give --column one of {candidates}."
    )


def _maximum(item: ScoreColumn, title: str) -> float:
    maximum = parse_number(item.maximum)
    if _THOUSANDS_OR_DECIMALS.fullmatch(item.maximum):
        raise UsageError(
            f"The maximum of {title!r}, {item.maximum}, could have thousands or decimals; "
            "write it without a thousands separator and with at most two decimals."
        )
    if maximum is None or maximum <= 0:
        raise UsageError(
            f"The maximum of {title!r} is {item.maximum or 'missing'}, so scores cannot be scaled "
            "to it; set its points in the LMS, export it again and use it without saving it."
        )
    return maximum


def _by_person(claims: list[Claim]) -> dict[Person, list[Claim]]:
    claims_on: dict[Person, list[Claim]] = {}
    for claim in claims:
        if isinstance(claim.found, Match):
            claims_on.setdefault(claim.found.person, []).append(claim)
    return claims_on


def _score(
    person: Person, old: str, grades: list[FinalGrade], maximum: float, lms: Origin
) -> float:
    if parse_number(old) is None and not _UNGRADED.fullmatch(fold(old)):
        raise NoScore(f"the file says {old}")
    if person.locked:
        raise NoScore("the grade is locked")
    score = score_out_of(maximum, grades)
    if lms == "moodle" and not 0 <= score <= maximum:
        raise NoScore(f"Moodle would ignore {number(score)} out of {number(maximum)}")
    return score
