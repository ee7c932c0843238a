"""`grader verify` for an imported course: what its tests miss, and which can be forged."""

import contextlib
import time
from collections.abc import Iterator

from msgspec.structs import replace

from grader.authoring.cache import draw
from grader.authoring.course import Assignment
from grader.authoring.mutants import Mutant, mutants
from grader.authoring.proof import Proof
from grader.authoring.sources.imported import read
from grader.authoring.sources.master import Master, MasterCell
from grader.authoring.verify import rubric_misses
from grader.errors import GraderError
from grader.grading.answer_key import keys
from grader.grading.submission import SubmissionGrader
from grader.records.imported import ImportedTest
from grader.records.suite import Suite
from grader.records.work import Work
from grader.runtime.cells import Cell

SLOWEST_MUTANT = 3  # times the solution's whole run; beyond that it counts as an endless loop
WEAKNESSES = {
    "formula": "Its formula stays outside, but reads values that the student can change.",
    "relation": "Both sides of a comparison come from the student's notebook.",
    "verdict": "A verdict is reached inside the student's process.",
}


def audit(assignment: Assignment, seed: int) -> Proof:
    """Weak tests are notes. Only a mistake in the solution or in an added rubric is a miss."""
    assert assignment.source
    drawn = draw(assignment, seed, for_verify=True)
    proof, suite = Proof(drawn.suite, list(drawn.problems)), drawn.suite
    added = tuple(each for question in suite.questions for each in question.added)
    for key in () if drawn.problems else keys(replace(suite, questions=added)):
        proof.misses += rubric_misses(key, drawn.to_verify[key.question.name], proof)
    if proof.misses:
        return proof
    for question in suite.questions:
        for test in question.tests:
            proof.rows[question.name].tests.add(is_safe := test.full.checks == ("secret",))
            if not is_safe:
                proof.notes.append(_how_to_forge(test, question.name))
    course = read(assignment.source)
    for master in course.masters:
        if master.cells:
            _try_mutants(master, course.solution_files, proof)
        else:
            proof.notes.append(f"{master.file} holds no solution, so no mutant was tried.")
    return proof


def _how_to_forge(test: ImportedTest, question: str) -> str:
    checks = test.full.checks
    what = "part of this test" if "secret" in checks else "this test"
    why = " ".join(WEAKNESSES[kind] for kind in checks or ["verdict"] if kind in WEAKNESSES)
    return f"{test.where}: a student could forge {what} of {question}. {why}"


def _try_mutants(master: Master, files: dict[str, bytes], proof: Proof) -> None:
    suite = _all_tests_public(proof.suite)
    names = tuple(question.name for question in master.questions if question.tests)

    def scores(grader: SubmissionGrader, cells: tuple[Cell, ...]) -> dict[str, float]:
        result = grader.grade(Work(master.file, cells, files), names)
        if result.fault:
            raise GraderError(result.fault)
        return {mark.question: mark.score for mark in result.marks}

    with SubmissionGrader(suite) as grader:
        scores(grader, master.solution)  # the first run also starts the server
        started = time.monotonic()
        full = scores(grader, master.solution)
        seconds = 1 + SLOWEST_MUTANT * (time.monotonic() - started)
    for question in (q for q in suite.questions if full.get(q.name, q.points) < q.points):
        proof.notes.append(
            f"{question.name}: the solution itself earns only {full[question.name]:g} of "
            f"{question.points:g}, because a number that ends a test cell is partial credit."
        )
    with SubmissionGrader(replace(suite, setup_seconds=seconds)) as grader:
        for name, cell, mutant in _mutants(master):
            cells = [c._replace(solution=mutant.source) if c is cell else c for c in master.cells]
            is_caught = scores(grader, master._replace(cells=cells).solution) != full
            proof.rows[name].mutants.add(is_caught)
            if not is_caught:
                proof.notes.append(
                    f"{master.file}, cell {cell.number}, line {mutant.line}: this mutant of {name} "
                    f"gets full marks.\n- {mutant.before}\n+ {mutant.after}"
                )


def _all_tests_public(suite: Suite) -> Suite:
    """This saves the second run, without hidden tests, which only the feedback needs."""
    questions = tuple(
        replace(q, tests=tuple(replace(t, public=t.full) for t in q.tests)) for q in suite.questions
    )
    return replace(suite, questions=questions)


def _mutants(master: Master) -> Iterator[tuple[str, MasterCell, Mutant]]:
    """The mutants of each answer, with the name of the question that follows it."""
    for cell in master.cells:
        following = next((q for q in master.questions if q.cell >= cell.number), None)
        if cell.kind == "code" and cell.role == "answer" and following and following.tests:
            with contextlib.suppress(SyntaxError):  # it has magics
                found = mutants(cell.solution, cell.handout or "")
                yield from ((following.name, cell, mutant) for mutant in found)
