"""Commands that write a file for another program, from the gradebook."""

from pathlib import Path

import click

from grader.cli import options
from grader.cli.terminal import listing, say
from grader.errors import UsageError


@click.group()
def export() -> None:
    """Write a file for an LMS, a marker or Gradescope."""


@export.command()
@options.results
@click.argument("gradebook", type=options.INPUT_FILE)
@options.out_file
@click.option("--column", metavar="TITLE", help="[default: the one named after the assignment]")
@click.option("--groups", type=options.INPUT_FILE, metavar="CSV", help="Who is in which group.")
def lms(results: Path, gradebook: Path, out: Path, column: str | None, groups: Path | None) -> None:
    """Fill in a GRADEBOOK exported from Canvas, Moodle, Blackboard or Brightspace."""
    from grader.gradebook.store import open_gradebook
    from grader.lms.fill import fill_gradebook
    from grader.reports import folder

    with open_gradebook(results) as book:
        suite = book.finished_suite()
        filled = fill_gradebook(
            gradebook.read_bytes(),
            book.final_grades(suite),
            assignment=suite.name,
            column=column,
            groups=groups.read_bytes() if groups else None,
        )
        folder.export(book, out, filled.data)
    for heading, notes in (
        ("Replaced another grade", filled.changed),
        ("Matched by name only", filled.by_name),
        ("Left as it was", filled.kept),
        (f"Only in {filled.lms}", filled.only_in_lms),
        ("Only in the results", filled.only_in_results),
    ):
        listing(heading, [f"{note.who}: {note.detail}".removesuffix(": ") for note in notes])
    say(
        f"\nWrote {len(filled.filled):,} grades, out of {filled.maximum:g}, under "
        f"{filled.column!r}. Upload {out} to {filled.lms}."
    )


@export.command("moodle-feedback")
@options.results
@options.out_file
def moodle_feedback(results: Path, out: Path) -> None:
    """Zip the feedback pages for Moodle's "Upload multiple feedback files"."""
    from grader.gradebook.store import open_gradebook
    from grader.lms import moodle
    from grader.reports import folder
    from grader.reports.feedback import feedback_page

    with open_gradebook(results) as book:
        suite = book.finished_suite()
        final_grades = book.final_grades(suite)
        pages = ((s.student, feedback_page(suite.title, suite.questions, s)) for s in final_grades)
        folder.export(book, out, moodle.feedback_zip(pages))
    strangers = [s.student.id for s in final_grades if moodle.feedback_folder(s.student) is None]
    listing("Left out, since their work did not come from Moodle", strangers)
    say(f"Wrote {out}")


@export.command()
@options.results
@options.out_file
def written(results: Path, out: Path) -> None:
    """Collect the written answers in a sheet, to mark and hand back with `grader mark`."""
    from grader.gradebook.store import open_gradebook
    from grader.reports import folder
    from grader.reports.written import marking_sheet

    with open_gradebook(results) as book:
        suite = book.finished_suite()
        if all(question.kind != "written" for question in suite.questions):
            raise UsageError(f"{suite.name} has no written question, so there is nothing to mark.")
        folder.export(book, out, marking_sheet(suite.questions, book.final_grades(suite)))
    say(f"Wrote {out}. Fill in its scores and comments, then run `grader mark {results} {out}`.")
