"""Commands that grade."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.cli import options
from grader.cli.canvas import from_canvas
from grader.cli.terminal import listing, say, table

if TYPE_CHECKING:
    from grader.authoring.course import Course
    from grader.operations.grade import GradeOptions, Source

FORMATS = (
    *("students", "sections"),
    *("canvas", "canvas-groups", "moodle", "blackboard", "brightspace", "gradescope"),
)


@click.command()
@click.argument("assignment")
@click.argument("submissions", nargs=-1, required=True, type=click.Path())
@click.option("--out", type=options.PATH, metavar="DIR", help="[default: results/ASSIGNMENT]")
@click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="[default: one for each core]"
)
@click.option(
    "--seed", type=int, metavar="N", help="Picks the random cases. [default: as last time, else 0]"
)
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option(
    "--unconfined", is_flag=True, help="Grade even if the sandbox leaks. For throwaway machines."
)
@click.option("--format", type=click.Choice(FORMATS), help="How to read the paths, if in doubt.")
@click.option("--student", metavar="ID", help="All the paths are this one student's work.")
@click.option(
    "--roster",
    type=options.INPUT_FILE,
    metavar="FILE",
    help="The class list, or an LMS's gradebook export. [default: as last time]",
)
@click.option(
    "--namesakes",
    type=click.Choice(["same", "different"]),
    help="Whether an id that was graded from another folder is the same person's.",
)
@options.course
def grade(
    assignment: str,
    submissions: tuple[str, ...],
    out: Path | None,
    roster: Path | None,
    course_folder: Path | None,
    **given: Any,
) -> int:
    """Grade a download, a folder of students' work, single files, or a Canvas address.

    ASSIGNMENT is a name in the course, or the path of an otter master notebook, an otter autograder
    zip, or an nbgrader source notebook or folder.

    Run it again with the same --out to resume, to add late work, or after changing the rubric.
    """
    from grader.authoring.course import Course
    from grader.lms.roster import read_roster
    from grader.operations.grade import GradeOptions
    from grader.reports import spreadsheet

    enrolled = read_roster(spreadsheet.load(roster), warn=say) if roster else ()
    settings = GradeOptions(**given, roster=enrolled)
    course = Course.find(course_folder)
    results = out or Path("results", course.assignment(assignment).name)
    if any("://" in each for each in submissions):
        if len(submissions) > 1 or settings.format or settings.student or roster:
            raise click.UsageError("Give an address alone: Canvas says who handed in what.")
        return _grade(course, assignment, from_canvas(submissions[0], results), results, settings)
    return _grade(course, assignment, list(map(Path, submissions)), results, settings)


@click.command()
@click.option("--out", type=options.PATH, default="demo", show_default=True, metavar="DIR")
@options.course
def demo(out: Path, course_folder: Path | None) -> int:
    """Make a synthetic class and grade it."""
    from grader.authoring.course import Course
    from grader.authoring.demo_class import write_sample_class
    from grader.operations.grade import GradeOptions
    from grader.reports.folder import prepare

    course, submissions = Course.find(course_folder), out / "synthetic-submissions"
    prepare(out)
    name = write_sample_class(course, submissions)
    say(f"Made a synthetic class for {name} in {submissions}: right, mistaken and broken work.\n")
    return _grade(course, name, [submissions], out, GradeOptions(unconfined=True))


def _grade(
    course: "Course", assignment: str, work: "Source", out: Path, settings: "GradeOptions"
) -> int:
    from grader.cli.summary import print_summary
    from grader.operations.grade import grade

    def show(done: int, students: int) -> None:
        bar.length = students
        bar.update(done - bar.pos)

    started, hidden = time.monotonic(), not sys.stderr.isatty()
    with click.progressbar(
        length=1, label="Grading", show_pos=True, file=sys.stderr, hidden=hidden
    ) as bar:
        run = grade(course, assignment, work, out, settings._replace(progress=show))
    print_summary(run, time.monotonic() - started)
    return 1 if any(final_grade.status == "grader fault" for final_grade in run.grades) else 0


@click.command()
@options.course
def doctor(course_folder: Path | None) -> int:
    """Show which protections this machine gives."""
    import contextlib

    from grader.authoring.course import Course
    from grader.records.folders import cache_folder
    from grader.records.suite import Suite
    from grader.sandbox.canary import remedy, run_trials
    from grader.sandbox.host import Sandbox
    from grader.sandbox.policy import Policy

    secrets = (*Course.find(course_folder).secrets, cache_folder())
    suite, policy = Suite("doctor"), Policy(tuple(map(str, secrets)))
    with contextlib.closing(Sandbox(suite, policy)) as sandbox:
        trials = run_trials(sandbox, suite, policy)
    say(
        "The grader assumes that one student tries to read the solutions, forge a score or wreck\n"
        "the run. It trusts the kernel, the course and the installed packages.\n"
    )
    say(f"Confinement here: {sandbox.confinement}\n")
    rows = []
    for trial, sound in trials:
        outcome = "allowed" if trial.allowed == sound else "stopped"
        rows.append((trial.description, outcome, "ok" if sound else "NOT OK"))
    table(("A test submission tried to", "and was", ""), rows, numeric=())
    failed = [trial for trial, sound in trials if not sound]
    remedies = dict.fromkeys(remedy(trial, failed) for trial in failed)
    if remedies:
        say("\n`grader grade` will refuse to run here.\n" + "\n".join(remedies), colour="red")
    else:
        say("\nThis machine is fit for grading.", colour="green")
    return 1 if remedies else 0


@click.command()
@options.results
def similar(results: Path) -> None:
    """Rank pairs of similar submissions, as leads for a person. No grade changes."""
    from grader.operations.similar import find_similar
    from grader.reports.folder import SIMILARITY
    from grader.reports.pages import counted, percent

    pairs, names = find_similar(results)
    page = results / SIMILARITY
    leads = [f"{names[p.first]} and {names[p.second]}: {percent(p.overlap)}" for p in pairs]
    listing("Share of the shorter submission that is shared and rare", leads, str(page))
    say(f"Compared {counted(len(names), 'submission')}: {counted(len(pairs), 'pair')} to look at.")
    say(f"Open {page}")
