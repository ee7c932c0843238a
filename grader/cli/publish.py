"""Commands that send an assignment out: to students, or to Gradescope."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import options
from grader.cli.terminal import say

if TYPE_CHECKING:
    from grader.authoring.course import Assignment
    from grader.operations.gradescope.results import Visibility
    from grader.records.suite import Suite

GRADER_MB = 256  # what the grader takes of a container's memory, with SciPy loaded
GRADESCOPE_MB = 768


@click.command()
@click.argument("name", metavar="ASSIGNMENT")
@click.option(
    "--out", type=options.PATH, required=True, metavar="DIR", help="The handout's folder."
)
@options.course
def release(name: str, out: Path, course_folder: Path | None) -> None:
    """Write the handout for students, and a zip of it."""
    from grader.operations.release import release as write_handout

    archive = write_handout(*_checked(name, course_folder, seed=0), out)
    say(f"Wrote the handout to {out}. Give students {archive}.")


@click.command()
@click.argument("name", metavar="ASSIGNMENT")
@options.out_file
@click.option(
    "--show-hidden",
    type=click.Choice(["after_published", "after_due_date", "visible"]),
    default="after_published",
    show_default=True,
    help="When students see their score and the hidden tests.",
)
@options.course
@options.seed
def gradescope(
    name: str, out: Path, show_hidden: "Visibility", course_folder: Path | None, seed: int
) -> None:
    """Write an autograder zip for Gradescope."""
    from grader.operations.gradescope.export import autograder
    from grader.operations.gradescope.results import autograder_points
    from grader.operations.writing import write_zip

    assignment, suite = _checked(name, course_folder, seed)
    write_zip(assignment, out, autograder(suite, show_hidden))
    points = autograder_points(suite)
    say(f"Wrote {out}. It holds the hidden cases, so keep it from students.")
    say(f"On Gradescope, upload it as the autograder, and set Autograder Points to {points:g}.")
    if written := [f"{q.name} ({q.points:g})" for q in suite.questions if q.written]:
        say(f"Enable manual grading for the written questions: {', '.join(written)}.")
    if (memory := suite.memory_mb + GRADER_MB) > GRADESCOPE_MB:
        say(f"Give the container at least {memory:,} MB of memory.")


def _checked(name: str, course_folder: Path | None, seed: int) -> tuple["Assignment", "Suite"]:
    from grader.authoring.cache import load_suite
    from grader.authoring.course import Course
    from grader.authoring.verify import require_basics

    course = Course.find(course_folder)
    assignment, suite = course.assignment(name), load_suite(course, name, seed)
    if not assignment.source:  # an imported one was tried on its solution while it loaded
        require_basics(assignment, suite)
    return assignment, suite
