"""Commands for writing an assignment."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import options
from grader.cli.terminal import say, table

if TYPE_CHECKING:
    from grader.authoring.proof import Count, Proof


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

    from grader.authoring.course import Assignment, Course
    from grader.authoring.verify import prove
    from grader.errors import UsageError
    from grader.grading.executors import cores

    course = Course.find(course_folder)
    chosen = [course.assignment(name) for name in assignments or course.names]
    if not chosen:
        raise UsageError(f"{course.root} has no assignments; make one with `grader new NAME`.")

    def check(assignment: Assignment) -> "Proof":
        if not assignment.source:
            return prove(assignment, seed)
        from grader.authoring.audit import audit  # it imports IPython, which is slow

        return audit(assignment, seed)

    misses = 0
    with ThreadPoolExecutor(cores()) as pool:  # the work is done in other processes
        for proof in pool.map(check, chosen):
            if proof.suite.notebooks and not proof.misses:
                _print_audit(proof)
            else:
                _print_proof(proof)
            misses += len(proof.misses)
    if misses:
        say(f"Not verified: {misses} to fix.", colour="red", bold=True)
    elif names := [assignment.name for assignment in chosen if not assignment.source]:
        say(f"Verified with seed {seed}: {', '.join(names)}.", colour="green", bold=True)
    return 1 if misses else 0


def _print_audit(proof: "Proof") -> None:
    rows = {q.name: proof.rows[q.name] for q in proof.suite.questions if q.tests}
    table(
        (proof.suite.name, "tests", "cannot be forged", "mutants caught"),
        ((n, str(r.tests.total), str(r.tests.good), _share(r.mutants)) for n, r in rows.items()),
        numeric=range(1, 4),
    )
    for note in proof.notes:
        say(f"! {note}", colour="yellow")
    tests = proof.sum(lambda row: row.tests)
    mutants = proof.sum(lambda row: row.mutants)
    say(
        f"Audited {proof.suite.name}: {tests.total - tests.good} of {tests.total} tests could be "
        f"forged, and {mutants.total - mutants.good} of {mutants.total} mutants get full marks.",
        bold=True,
    )


def _print_proof(proof: "Proof") -> None:
    rows = []
    for question in () if proof.suite.notebooks else proof.suite.questions:
        row = proof.rows[question.name]
        shares = map(_share, (row.right_answers, row.misconceptions, row.mutants))
        rows.append((question.name, str(len(question.cases)), *shares, str(row.waived)))
    if rows:
        header = (proof.suite.name, "cases", "right answers", "misconceptions", "mutants", "waived")
        table(header, rows, numeric=range(1, 6))
    wrong = proof.sum(lambda row: row.misconceptions)
    mutants = proof.sum(lambda row: row.mutants)
    if mutants.total:
        say(
            f"The fixed cases alone would pass {wrong.pass_fixed_cases} of {wrong.total} "
            f"misconceptions and {mutants.pass_fixed_cases} of {mutants.total} mutants."
        )
    for note in proof.notes:
        say(note)
    for miss in proof.misses:
        say(f"✗ {miss}", colour="red")
    say()


def _share(count: "Count") -> str:
    return f"{count.good}/{count.total}"
