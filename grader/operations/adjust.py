"""Decisions made in bulk or from the command line, with the outputs brought up to date."""

import contextlib
import getpass
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from grader.errors import UsageError
from grader.gradebook import decisions
from grader.gradebook.final_grades import UNKNOWN_OWNERS
from grader.gradebook.lateness import LatePolicy, parse_time
from grader.gradebook.queries import StudentIds
from grader.gradebook.store import Gradebook, open_gradebook
from grader.records.results import Decision, FinalGrade, HistoryEntry
from grader.reports import folder
from grader.reports.written import WrittenMark, read_marks


@dataclass
class Adjustment:
    book: Gradebook
    ids: StudentIds
    changes: list[tuple[FinalGrade, FinalGrade]] = field(default_factory=list)  # set at the end


@contextlib.contextmanager
def adjusting(results: Path, author: str | None) -> Iterator[Adjustment]:
    """Every decision in the block is kept, or none is. The outputs are then written anew."""
    with open_gradebook(results, author=author or getpass.getuser()) as book:
        with book.transaction():
            before = {grade.student.id: grade for grade in book.final_grades(book.finished_suite())}
            yield (adjustment := Adjustment(book, StudentIds(book)))
        after = folder.refresh(book)
    adjustment.changes += ((before[g.student.id], g) for g in after if g.student.id in before)


def take_in_sheet(
    book: Gradebook, sheet: bytes, *, overwrite: bool
) -> tuple[int, list[tuple[WrittenMark, Decision]]]:
    """Record a sheet's new marks. Returns their number, and those that would undo another's."""
    grades = {grade.student.id: grade for grade in book.final_grades()}
    marks, refused = read_marks(sheet, book.outline().questions, list(grades.values())), []
    for mark in marks:
        decision = grades[mark.student].decisions.get(mark.question)
        if mark.is_stale and decision and decision.author != book.author and not overwrite:
            refused.append((mark, decision))
        else:
            decisions.mark_alone(book, mark.student, mark.question, mark.score, mark.comment)
    return len(marks) - len(refused), refused


def zero_for_missing(book: Gradebook, is_on: bool) -> None:
    if not book.setting("roster", list):
        raise UsageError("There is no roster; give one to `grader grade` with --roster.")
    for grade in book.final_grades() if is_on else ():
        if flag := next((text for text in grade.attention if UNKNOWN_OWNERS in text), None):
            raise UsageError(
                f"{flag} Grade again with a roster that settles it, such as one with a `group` "
                f"column, or first run `grader dismiss` or `grader drop` on {grade.student.id}."
            )
    book.configure("zero for missing", is_on)


def set_late_policy(book: Gradebook, due: str | None, **terms: Any) -> LatePolicy:
    """Make the policy, or change those of its fields that are not None."""
    old = book.late_policy()
    given = {name: value for name, value in terms.items() if value is not None}
    if old is None and not (due and "zone" in given and given.keys() & {"per_day", "flat"}):
        raise UsageError(
            "There is no late policy yet; give --due, --zone, and --per-day or --flat."
        )
    if due:
        given["due"] = parse_time(due, given.get("zone") or (old.zone if old else ""))
    policy = LatePolicy(**(asdict(old) if old else {}) | given)
    book.configure("late policy", policy)
    return policy


def take_in_times(adjustment: Adjustment, sheet: bytes, zone: str) -> tuple[int, list[str]]:
    """Record a sheet of times. Returns the number of students, and who in it has no row."""
    from grader.reports.times import read_times  # dateutil is slow to import

    book = adjustment.book
    found, strangers = read_times(sheet, zone, adjustment.ids.find)
    for student, (_, work_hash, _) in book.records(found).items():
        terms = found[student]
        for entry in (
            HistoryEntry("submitted", student, after=terms.days, when=terms.time),
            HistoryEntry("extension", student, when=terms.due),
            HistoryEntry("slip days", student, after=terms.slip_days),
        ):
            _, last = book.latest(entry) or (0, entry)
            is_news = (last.after, last.when, last.basis) != (entry.after, entry.when, work_hash)
            if is_news and (entry.after, entry.when) != (None, None):
                decisions.record(book, entry)
    return len(found), strangers
