"""`grader post`, and how `grader grade` gets work from a Canvas address."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import options
from grader.cli.terminal import listing, say
from grader.errors import GraderError

if TYPE_CHECKING:
    from grader.lms.canvas.post import Posting
    from grader.operations.grade import Source


@click.command()
@options.results
@click.argument("address", required=False)
@click.option("--yes", is_flag=True, help="Post without asking.")
@click.option("--overwrite", is_flag=True, help="Replace grades that someone set in Canvas.")
def post(results: Path, address: str | None, yes: bool, overwrite: bool) -> int:
    """Post grades and feedback to Canvas, after a preview.

    Give the assignment's ADDRESS if its work was graded from a zip. The token is in CANVAS_TOKEN.
    """
    _require_extra()
    from grader.operations.canvas import posting

    with posting(results, address, overwrite=overwrite) as plan:
        _preview(plan)
        pending = len(plan.pending)
        if pending and not (yes or (sys.stdin.isatty() and click.confirm("Post them?"))):
            say("Nothing was posted. To post without being asked, add --yes.")
            return 0
        with click.progressbar(
            length=len(plan.updates),
            label="Posting",
            file=sys.stderr,
            hidden=not sys.stderr.isatty(),
        ) as bar:
            left = plan.send(bar.update)
    listing("Not posted", left)
    say(f"Posted to {pending - len(left):,} of {pending:,}." if pending else "Nothing to post.")
    return 1 if left else 0


def from_canvas(address: str, out: Path) -> "Source":
    """How `grade` gets the work at this address."""
    _require_extra()
    from grader.operations.canvas import fetch

    def show(done: int, total: int) -> None:
        if sys.stderr.isatty():
            click.echo(f"\rFetching {done:,}/{total:,}\x1b[K", nl=False, err=True)

    return lambda: fetch(address, out, show)


def _require_extra() -> None:
    if find_spec("canvasapi") is None:
        raise GraderError("Canvas's API needs canvasapi; install the grader's `canvas` extra.")


def _preview(plan: "Posting") -> None:
    from grader.lms.scores import flags

    pending = plan.pending
    listing("To post", [f"{update.who}: {update}" for update in pending])
    flagged = [line for update in pending for line in flags(update.who, [update.grade])]
    listing("To post, though flagged", flagged)
    listing("Left as it is in Canvas", plan.kept)
    listing("Only in Canvas", plan.only_in_canvas)
    listing("Only in the results", plan.only_in_results)
    say(
        f"\n{plan.canvas.assignment.name} ({plan.canvas.address}), out of {plan.maximum:g}: "
        f"{len(pending):,} to post, {len(plan.updates) - len(pending):,} up to date, "
        f"{len(plan.kept):,} left alone.",
        bold=True,
    )
    if any(update.seen.late for update in pending):
        if plan.has_late_policy:
            say("Your late policy is in these grades. Canvas's own will take nothing more off.")
        else:
            say("You set no late policy here, so Canvas's own applies, if the course has one.")
