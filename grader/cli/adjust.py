"""Commands for human judgement. Each records a decision, then rewrites the outputs."""

import contextlib
import getpass
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.cli import options
from grader.cli.terminal import listing, say
from grader.errors import UsageError

if TYPE_CHECKING:
    from grader.gradebook.store import Gradebook

_by = click.option("--by", metavar="NAME", help="Who decided. [default: your login]")


@contextlib.contextmanager
def _adjusting(results: Path, author: str | None) -> Iterator["Gradebook"]:
    """Keep all of the block's decisions or none. Then rewrite the outputs, and say what changed."""
    from grader.gradebook.store import open_gradebook
    from grader.reports import folder
    from grader.reports.spreadsheet import number

    with open_gradebook(results, author=author or getpass.getuser()) as book:
        with book.transaction():
            before = {grade.student.id: grade for grade in book.final_grades(book.finished_suite())}
            yield book
        after = folder.refresh(book)
    pairs = [(before[new.student.id], new) for new in after if new.student.id in before]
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
@_by
def override(
    results: Path, student: str, score: str, question: str, reason: str, by: str | None
) -> None:
    """Set a score by hand. It survives regrades; a SCORE of `auto` lifts it."""
    from grader.gradebook import decisions, queries
    from grader.reports.spreadsheet import parse_number

    points = parse_number(score)
    if points is None and score.lower() != "auto":
        raise UsageError(f"{score!r} is not a score; give a number, or `auto`.")
    with _adjusting(results, by) as book:
        student = queries.StudentIds(book).resolve(student)
        decisions.override(book, student, question, points, reason)


@click.command()
@options.results
@click.argument("students", nargs=-1, required=True)
@click.option("--undo", is_flag=True, help="Bring the rows back.")
@_by
def drop(results: Path, students: tuple[str, ...], undo: bool, by: str | None) -> None:
    """Leave out rows, such as a test student's, even when their work is graded again."""
    from grader.gradebook import decisions, queries

    with _adjusting(results, by) as book:
        ids = dict.fromkeys(map(queries.StudentIds(book).resolve, students))
        for student in ids:
            (decisions.restore if undo else decisions.drop)(book, student)
        say(f"{'Restored' if undo else 'Dropped'} {', '.join(ids)}.")


@click.command()
@options.results
@click.argument("students", nargs=-1, required=True)
@_by
def dismiss(results: Path, students: tuple[str, ...], by: str | None) -> None:
    """Clear the flags on rows that you have looked at, until new work comes in."""
    from grader.gradebook import decisions, queries

    with _adjusting(results, by) as book:
        for student in map(queries.StudentIds(book).resolve, students):
            for concern in book.final_grade(student).concerns:
                decisions.dismiss(book, student, concern)
                say(f"Dismissed for {student}: {concern.text}")


@click.command()
@options.results
@click.option("--undo", is_flag=True, help="Leave their totals empty again.")
def zero(results: Path, undo: bool) -> None:
    """Give 0 to everyone on the roster who has handed in nothing, until they do."""
    from grader.operations.adjust import zero_for_missing

    with _adjusting(results, None) as book:
        zero_for_missing(book, not undo)


@click.command()
@options.results
@click.argument("sheet", type=options.INPUT_FILE)
@click.option("--overwrite", is_flag=True, help="Replace marks given since the sheet was made.")
@click.option("--by", metavar="NAME", help="Who marked. [default: the sheet's path]")
def mark(results: Path, sheet: Path, overwrite: bool, by: str | None) -> None:
    """Import the marks from a filled-in sheet that `grader export written` made."""
    from grader.operations.adjust import import_marks
    from grader.reports import spreadsheet
    from grader.reports.pages import counted

    with _adjusting(results, by or str(sheet)) as book:
        count, refused = import_marks(book, spreadsheet.load(sheet), overwrite=overwrite)
        say(f"Imported {counted(count, 'new mark')}.")
        listing(
            "Not imported, because someone else has marked them since; --overwrite replaces theirs",
            [
                f"{new.student}, {new.question}: {old.score:g} by {old.author}, {new.score:g} here"
                for new, old in refused
            ],
        )


def _share(_: click.Context, __: click.Parameter, percent: float | None) -> float | None:
    return None if percent is None else percent / 100


def _duration(_: click.Context, __: click.Parameter, minutes: int | None) -> timedelta | None:
    return None if minutes is None else timedelta(minutes=minutes)


@click.command()
@options.results
@click.option("--due", metavar="TIME", help="Such as '2030-01-31 23:59'.")
@click.option("--zone", metavar="ZONE", help="The zone of your times, like Europe/Paris.")
@click.option("--per-day", type=float, callback=_share, help="Percent lost for each started day.")
@click.option("--flat", type=float, callback=_share, help="Percent lost for being late at all.")
@click.option("--grace", type=click.IntRange(0, 10**6), callback=_duration, metavar="MINUTES")
@click.option("--slip-days", type=click.IntRange(0), metavar="N", help="Days that cost nothing.")
@click.option(
    "--extend", type=(str, str), multiple=True, metavar="STUDENT TIME", help="Their own due time."
)
@click.option("--download-zone", metavar="ZONE", help="The zone of a download that names none.")
@click.option(
    "--times",
    type=options.INPUT_FILE,
    metavar="CSV",
    help="Columns: student, and any of submitted, days late, due, slip days.",
)
@click.option("--off", is_flag=True, help="Remove the policy.")
@_by
def late(
    results: Path,
    extend: tuple[tuple[str, str], ...],
    times: Path | None,
    off: bool,
    by: str | None,
    **changes: Any,
) -> None:
    """Set or change the late policy. What you leave out stays as it was."""
    from grader.gradebook import decisions, queries
    from grader.operations.adjust import import_times, set_late_policy
    from grader.reports import spreadsheet
    from grader.reports.pages import counted

    with _adjusting(results, by) as book:
        if off and (extend or times or any(value is not None for value in changes.values())):
            raise UsageError("--off removes the whole policy, so give it alone.")
        if off:
            book.configure("late policy", None)
            return
        policy, ids = set_late_policy(book, changes), queries.StudentIds(book)
        if times:
            count, unknown = import_times(book, ids, spreadsheet.load(times), policy.zone)
            say(f"Read the times of {counted(count, 'student')}.")
            listing(f"In {times}, but not in these results", unknown, str(times))
        for student, time in extend:
            decisions.extend(book, ids.resolve(student), time)
            say(f"{student} is now due {time or 'with the class'}.")
        say(
            f"Due {policy.due.isoformat(' ')}, with {counted(policy.slip_days, 'slip day')} and "
            f"{counted(policy.grace // timedelta(minutes=1), 'minute')} of grace. "
            f"Late work loses {policy.flat * 100:g}% once, and {policy.per_day * 100:g}% a day."
        )
