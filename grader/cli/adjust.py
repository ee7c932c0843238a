"""Commands for human judgement. Each records a decision, then rewrites the outputs."""

import contextlib
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import options
from grader.cli.terminal import listing, say
from grader.errors import UsageError

if TYPE_CHECKING:
    from grader.gradebook.store import Gradebook


@contextlib.contextmanager
def _adjusting(results: Path) -> Iterator["Gradebook"]:
    from grader.gradebook.store import open_gradebook
    from grader.reports import folder
    from grader.reports.spreadsheet import number

    with open_gradebook(results) as book:
        suite = book.finished_suite()
        before = {grade.student.id: grade for grade in book.final_grades(suite)}
        yield book
        book.commit()
        folder.refresh(book, suite, after := book.final_grades(suite))
    pairs = [(before[grade.student.id], grade) for grade in after]
    moves = [
        f"{new.student.id}: {number(old.total) or 'none'} → {number(new.total) or 'none'}"
        for old, new in pairs
        if old.total != new.total
    ]
    listing("Totals that moved", moves, str(results / folder.GRADES))
    concerns = [
        f"{new.student.id}: {concern}"
        for old, new in pairs
        for concern in new.attention
        if concern not in old.attention
    ]
    listing("For you to look at", concerns, str(results / folder.REPORT))
    say(f"\nUpdated {results}." if moves else f"\nUpdated {results}; no total moved.")


@click.command()
@options.results
@click.argument("student")
@click.argument("score")
@click.option("--question", default="", metavar="NAME", help="[default: the final total]")
@click.option("--reason", required=True, help="Shown to the student, and kept in the history.")
def override(results: Path, student: str, score: str, question: str, reason: str) -> None:
    """Set a score by hand. It survives regrades; a SCORE of `auto` lifts it."""
    from grader.gradebook import decisions
    from grader.reports.spreadsheet import parse_number

    points = parse_number(score)
    if points is None and score.lower() != "auto":
        raise UsageError(f"{score!r} is not a score; give a number, or `auto`.")
    with _adjusting(results) as book:
        decisions.override(book, student, question, points, reason)


@click.command()
@options.results
@click.argument("students", nargs=-1, required=True)
def drop(results: Path, students: tuple[str, ...]) -> None:
    """Remove rows, such as a test student's. Grading their work again brings them back."""
    from grader.gradebook import decisions
    from grader.reports.folder import remove_page

    with _adjusting(results) as book:
        decisions.drop(book, students)
        for student in students:
            remove_page(book, student)
        say(f"Dropped {', '.join(students)}.")


@click.command()
@options.results
@click.argument("sheet", type=options.INPUT_FILE)
def mark(results: Path, sheet: Path) -> None:
    """Take in the marked sheet of written answers, from `grader export written`."""
    from grader.gradebook.decisions import mark_written
    from grader.reports.written import read_marks

    with _adjusting(results) as book:
        suite = book.finished_suite()
        marks = read_marks(sheet.read_bytes(), suite.questions, book.final_grades(suite))
        count = mark_written(book, ((m.student, m.question, m.score, m.comment) for m in marks))
        say(f"Read {len(marks):,} marks, {count:,} of them new.")


@click.command()
@options.results
@click.option("--due", metavar="TIME", help="Such as '2030-01-31 23:59'.")
@click.option("--zone", metavar="ZONE", help="Of the times you type, such as America/New_York.")
@click.option(
    "--per-day", type=float, metavar="PERCENT", help="Of the score, for each started day."
)
@click.option("--grace", type=click.IntRange(0, 10**6), metavar="MINUTES")
@click.option(
    "--extend", type=(str, str), multiple=True, metavar="STUDENT TIME", help="Their own due time."
)
@click.option(
    "--download-zone", metavar="ZONE", help="Of the download's times, where it names none."
)
@click.option("--off", is_flag=True, help="Remove the policy.")
def late(
    results: Path,
    due: str | None,
    zone: str | None,
    per_day: float | None,
    grace: int | None,
    extend: tuple[tuple[str, str], ...],
    download_zone: str | None,
    off: bool,
) -> None:
    """Set or change the late policy. What you leave out stays as it was."""
    from grader.gradebook.decisions import require_student
    from grader.gradebook.lateness import LatePolicy, parse_time

    with _adjusting(results) as book:
        if off:
            book.configure("late policy", None)
            return
        old = book.late_policy()
        if old is None:
            if due is None or zone is None or per_day is None:
                raise UsageError("There is no late policy yet; give --due, --zone and --per-day.")
            old = LatePolicy(parse_time(due, zone), zone, per_day / 100)
        zone, students = zone or old.zone, book.records()
        for student, _ in extend:
            require_student(student, students)
        policy = LatePolicy(
            parse_time(due, zone) if due else old.due,
            zone,
            old.per_day if per_day is None else per_day / 100,
            old.grace if grace is None else timedelta(minutes=grace),
            old.extensions | {student: parse_time(time, zone) for student, time in extend},
            download_zone or old.download_zone,
        )
        book.configure("late policy", policy)
        say(
            f"Due {policy.due.isoformat(' ')}, grace {policy.grace}, "
            f"{policy.per_day * 100:g}% a day, extensions: {len(policy.extensions)}."
        )
