"""Commands for writing an assignment."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import options
from grader.cli.terminal import say, table

if TYPE_CHECKING:
    from grader.authoring.course import Assignment
    from grader.authoring.verify import Count, Proof


@click.command()
@click.argument("name")
@click.option(
    "--course",
    "folder",
    type=options.PATH,
    default=".",
    metavar="DIR",
    help="Where to make it. [default: this folder]",
)
def new(name: str, folder: Path) -> None:
    """Start an assignment: a stub, a solution and a rubric."""
    from grader.authoring.scaffold import scaffold

    for path in scaffold(folder, name):
        say(f"Wrote {path}")
    elsewhere = "" if folder == Path() else f" --course {folder}"
    say(f"Edit them, then run `grader verify {name}{elsewhere}`.")


@click.command()
@click.argument("assignments", nargs=-1)
@options.course
@options.seed
def verify(assignments: tuple[str, ...], course_folder: Path | None, seed: int) -> int:
    """Prove that rubrics pass right work and fail wrong work."""
    from concurrent.futures import ThreadPoolExecutor

    from grader.authoring.course import Course
    from grader.authoring.verify import prove
    from grader.errors import UsageError
    from grader.grading.executors import cores

    course = Course.find(course_folder)
    chosen = [course.assignment(name) for name in assignments or course.names]
    if not chosen:
        raise UsageError(f"{course.root} has no assignments; make one with `grader new NAME`.")
    misses = sum(_audit(assignment, seed) for assignment in chosen if assignment.source)
    if not (chosen := [assignment for assignment in chosen if not assignment.source]):
        return 1 if misses else 0
    with ThreadPoolExecutor(cores()) as pool:  # the work is done in other processes
        for proof in pool.map(lambda assignment: prove(assignment, seed), chosen):
            _print_proof(proof)
            misses += len(proof.misses)
    if misses:
        say(f"Not verified: {misses} to mend.", colour="red", bold=True)
    else:
        say(
            f"Verified with seed {seed}: {', '.join(a.name for a in chosen)}.",
            colour="green",
            bold=True,
        )
    return 1 if misses else 0


def _audit(assignment: "Assignment", seed: int) -> int:
    """Prints the audit of an otter or nbgrader source, and returns the number of its problems."""
    from grader.authoring.audit import audit

    found = audit(assignment, seed)
    for problem in found.problems:
        say(f"✗ {problem}", colour="red")
    if found.problems:
        say(f"Not verified: {len(found.problems)} to mend.", colour="red", bold=True)
        return len(found.problems)
    rows = found.rows.items()
    table(
        (assignment.name, "tests", "cannot be forged", "mutants caught"),
        ((n, str(r.tests), str(r.unforgeable), f"{r.caught}/{r.mutants}") for n, r in rows),
        numeric=range(1, 4),
    )
    for finding in found.findings:
        say(f"! {finding}", colour="yellow")
    tests, safe, mutants, caught = map(sum, zip((0, 0, 0, 0), *found.rows.values(), strict=True))
    say(
        f"Audited {assignment.name}: {tests - safe} of {tests} tests could be forged, "
        f"and {mutants - caught} of {mutants} mutants get full marks.",
        bold=True,
    )
    return 0


def _print_proof(proof: "Proof") -> None:
    def share(tally: "Count") -> str:
        return f"{tally.good}/{tally.total}"

    rows = proof.rows.values()
    if rows:
        table(
            (proof.assignment, "cases", "right answers", "misconceptions", "mutants", "waived"),
            (
                (
                    name,
                    str(r.cases),
                    *map(share, (r.right_answers, r.misconceptions, r.mutants)),
                    str(r.waived),
                )
                for name, r in proof.rows.items()
            ),
            numeric=range(1, 6),
        )
    if any(row.mutants.total for row in rows):
        misconceptions, mutants = (
            f"{sum(t.past_fixed for t in tallies)} of {sum(t.total for t in tallies)}"
            for tallies in ([r.misconceptions for r in rows], [r.mutants for r in rows])
        )
        say(
            f"The fixed cases alone would pass {misconceptions} misconceptions "
            f"and {mutants} mutants."
        )
    for note in proof.notes:
        say(note)
    for miss in proof.misses:
        say(f"✗ {miss}", colour="red")
    say()
