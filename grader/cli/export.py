"""Commands that write a file for another program, from the gradebook."""

from pathlib import Path

import click

from grader.cli import options
from grader.cli.terminal import listing, say

_MOODLE_ORDER = (
    "Moodle drops the grades in a worksheet that was downloaded before its last upload of feedback "
    "or grades.\nAfter any upload, download a new worksheet to export into."
)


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
    from grader.operations.export import export_grades

    filled = export_grades(results, gradebook, out, column, groups)
    listing("Replaced another grade", filled.changed)
    listing("Matched by name only", filled.by_name)
    listing("Left as it was", filled.kept)
    listing(f"Only in {filled.lms}", filled.only_in_lms)
    listing("Only in the results", filled.only_in_results)
    listing("Written, though flagged", filled.flagged)
    listing("Written, though only a draft that was never submitted", filled.drafts)
    say(f"\nWrote {filled.count:,} grades, out of {filled.maximum:g}, under {filled.column!r}.")
    if filled.lms == "Moodle":
        say(f"1. Upload {out} with 'Upload grading worksheet'.")
        say(f"2. Then upload the zip from `grader export moodle-feedback {results} --out ZIP`.")
        say(_MOODLE_ORDER)
        return
    say(f"Upload {out} to {filled.lms}.")
    if filled.lms == "Canvas" and filled.has_late_penalties:
        say(
            "These grades include late penalties, and Canvas's own late policy would be applied on "
            "top. Turn it off there first, or use `grader post`.",
            colour="yellow",
        )


@export.command("moodle-feedback")
@options.results
@options.out_file
def moodle_feedback(results: Path, out: Path) -> None:
    """Zip the feedback pages for Moodle's "Upload multiple feedback files"."""
    from grader.operations.export import export_moodle_feedback

    left_out = export_moodle_feedback(results, out)
    listing("Left out, since their work did not come from Moodle", left_out)
    say(f"Wrote {out}")
    say(f"1. Upload the grades first, from `grader export lms {results} WORKSHEET --out CSV`.")
    say(f"2. Then upload {out} with 'Upload multiple feedback files in a zip'.")
    say(_MOODLE_ORDER)


@export.command()
@options.results
@options.out_file
def written(results: Path, out: Path) -> None:
    """Collect the written answers in a sheet, to mark and hand back with `grader mark`."""
    from grader.operations.export import export_marking_sheet

    export_marking_sheet(results, out)
    say(f"Wrote {out}. Fill in its scores and comments, then run `grader mark {results} {out}`.")
