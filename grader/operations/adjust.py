"""Decisions about many students at once: a sheet of marks or of times, and rules for the class."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import asdict

from grader.errors import UsageError
from grader.gradebook import decisions
from grader.gradebook.final_grades import UNKNOWN_OWNERS
from grader.gradebook.lateness import LatePolicy, parse_time
from grader.gradebook.queries import StudentIds
from grader.gradebook.store import Gradebook
from grader.records.results import Decision, HistoryEntry
from grader.reports.written import WrittenMark, read_marks


def import_marks(
    book: Gradebook, sheet: bytes, *, overwrite: bool
) -> tuple[int, list[tuple[WrittenMark, Decision]]]:
    """Returns how many marks were recorded, and those that would have undone another marker's."""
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


def set_late_policy(book: Gradebook, changes: Mapping[str, Any]) -> LatePolicy:
    """Make or change the policy. A field that is None stays as it was, and `due` is text."""
    old = book.late_policy()
    given = {name: value for name, value in changes.items() if value is not None}
    due = given.pop("due", None)
    if old is None and not (due and "zone" in given and given.keys() & {"per_day", "flat"}):
        raise UsageError(
            "There is no late policy yet; give --due, --zone, and --per-day or --flat."
        )
    if due:
        given["due"] = parse_time(due, given.get("zone") or (old.zone if old else ""))
    policy = LatePolicy(**(asdict(old) if old else {}) | given)
    book.configure("late policy", policy)
    return policy


def import_times(
    book: Gradebook, ids: StudentIds, sheet: bytes, zone: str
) -> tuple[int, list[str]]:
    """Returns how many students the sheet gave times for, and the names that match no row."""
    from grader.reports.times import read_times  # dateutil is slow to import

    found, unknown = read_times(sheet, zone, ids.find)
    for student, (_, work_hash, _) in book.records(found).items():
        terms = found[student]
        for entry in (
            HistoryEntry("submitted", student, after=terms.days, when=terms.time),
            HistoryEntry("extension", student, when=terms.due),
            HistoryEntry("slip days", student, after=terms.slip_days),
        ):
            _, last = book.latest(entry) or (0, entry)
            differs = (last.after, last.when, last.basis) != (entry.after, entry.when, work_hash)
            if differs and (entry.after, entry.when) != (None, None):
                decisions.record(book, entry)
    return len(found), unknown
