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
    from grader.operations.adjust import Adjustment

_by = click.option("--by", metavar="NAME", help="Who decided. [default: your login]")


@contextlib.contextmanager
def _adjusting(results: Path, by: str | None) -> Iterator["Adjustment"]:
    from grader.operations.adjust import adjusting
    from grader.reports import folder
    from grader.reports.spreadsheet import number

    with adjusting(results, by) as adjustment:
        yield adjustment
    pairs = adjustment.changes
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
    from grader.gradebook import decisions
    from grader.reports.spreadsheet import parse_number

    points = parse_number(score)
    if points is None and score.lower() != "auto":
        raise UsageError(f"{score!r} is not a score; give a number, or `auto`.")
    with _adjusting(results, by) as adjustment:
        student = adjustment.ids.require(student)
        decisions.override(adjustment.book, student, question, points, reason)


@click.command()
@options.results
@click.argument("students", nargs=-1, required=True)
@click.option("--undo", is_flag=True, help="Bring the rows back.")
@_by
def drop(results: Path, students: tuple[str, ...], undo: bool, by: str | None) -> None:
    """Leave out rows, such as a test student's, even when their work is graded again."""
    from grader.gradebook import decisions

    with _adjusting(results, by) as adjustment:
        ids = list(dict.fromkeys(map(adjustment.ids.require, students)))
        (decisions.restore if undo else decisions.drop)(adjustment.book, ids)
        say(f"{'Restored' if undo else 'Dropped'} {', '.join(ids)}.")


@click.command()
@options.results
@click.argument("students", nargs=-1, required=True)
@_by
def dismiss(results: Path, students: tuple[str, ...], by: str | None) -> None:
    """Clear the flags on rows that you have looked at, until new work comes in."""
    from grader.gradebook import decisions

    with _adjusting(results, by) as adjustment:
        for student in map(adjustment.ids.require, students):
            for concern in adjustment.book.final_grade(student).concerns:
                decisions.dismiss(adjustment.book, student, concern)
                say(f"Dismissed for {student}: {concern.text}")


@click.command()
@options.results
@click.option("--undo", is_flag=True, help="Leave their totals empty again.")
def zero(results: Path, undo: bool) -> None:
    """Give 0 to everyone on the roster who has handed in nothing, until they do."""
    from grader.operations.adjust import zero_for_missing

    with _adjusting(results, None) as adjustment:
        zero_for_missing(adjustment.book, not undo)


@click.command()
@options.results
@click.argument("sheet", type=options.INPUT_FILE)
@click.option("--overwrite", is_flag=True, help="Replace marks given since the sheet was made.")
@click.option("--by", metavar="NAME", help="Who marked. [default: the sheet's path]")
def mark(results: Path, sheet: Path, overwrite: bool, by: str | None) -> None:
    """Take in the marked sheet of written answers, from `grader export written`."""
    from grader.operations.adjust import take_in_sheet
    from grader.reports.pages import counted

    with _adjusting(results, by or str(sheet)) as adjustment:
        count, refused = take_in_sheet(adjustment.book, sheet.read_bytes(), overwrite=overwrite)
        say(f"Took in {counted(count, 'new mark')}.")
        listing(
            "Left as they were, as someone marked them meanwhile; --overwrite replaces them",
            [
                f"{new.student}, {new.question}: {old.score:g} by {old.author}, {new.score:g} here"
                for new, old in refused
            ],
        )


@click.command()
@options.results
@click.option("--due", metavar="TIME", help="Such as '2030-01-31 23:59'.")
@click.option("--zone", metavar="ZONE", help="Of the times you type, such as America/New_York.")
@click.option(
    "--per-day", type=float, metavar="PERCENT", help="Of the score, for each started day."
)
@click.option("--flat", type=float, metavar="PERCENT", help="Of the score, for being late at all.")
@click.option("--grace", type=click.IntRange(0, 10**6), metavar="MINUTES")
@click.option("--slip-days", type=click.IntRange(0), metavar="N", help="Days that cost nothing.")
@click.option(
    "--extend", type=(str, str), multiple=True, metavar="STUDENT TIME", help="Their own due time."
)
@click.option(
    "--download-zone", metavar="ZONE", help="Of the download's times, where it names none."
)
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
    due: str | None,
    zone: str | None,
    per_day: float | None,
    flat: float | None,
    grace: int | None,
    slip_days: int | None,
    extend: tuple[tuple[str, str], ...],
    download_zone: str | None,
    times: Path | None,
    off: bool,
    by: str | None,
) -> None:
    """Set or change the late policy. What you leave out stays as it was."""
    from grader.gradebook import decisions
    from grader.operations.adjust import set_late_policy, take_in_times
    from grader.reports.pages import counted

    with _adjusting(results, by) as adjustment:
        book = adjustment.book
        if off:
            book.configure("late policy", None)
            return
        policy = set_late_policy(
            book,
            due,
            zone=zone,
            per_day=None if per_day is None else per_day / 100,
            flat=None if flat is None else flat / 100,
            grace=None if grace is None else timedelta(minutes=grace),
            slip_days=slip_days,
            download_zone=download_zone,
        )
        if times:
            count, strangers = take_in_times(adjustment, times.read_bytes(), policy.zone)
            say(f"Read the times of {counted(count, 'student')}.")
            listing(f"In {times}, but not in these results", strangers, str(times))
        for student, time in extend:
            decisions.extend(book, adjustment.ids.require(student), time)
        say(
            f"Due {policy.due.isoformat(' ')}, grace {policy.grace}, "
            f"slip days: {policy.slip_days}. "
            f"Late work loses {policy.flat * 100:g}%, and {policy.per_day * 100:g}% a day."
        )
