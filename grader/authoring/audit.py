"""`grader verify` for an imported course: what its tests miss, and which can be forged."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.cache import draw
from grader.authoring.course import Assignment
from grader.authoring.mutants import Mutant, mutants
from grader.authoring.sources.imported import read
from grader.authoring.sources.master import Master, MasterCell
from grader.authoring.verify import QuestionProof, rubric_misses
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


class AuditRow(NamedTuple):
    tests: int
    unforgeable: int
    mutants: int = 0
    caught: int = 0


@dataclass
class Audit:
    problems: list[str]  # in the source or its rubric
    rows: dict[str, AuditRow] = field(default_factory=dict)
    findings: list[str] = field(default_factory=list)


def audit(assignment: Assignment, seed: int) -> Audit:
    assert assignment.source
    drawn = draw(assignment, seed, with_alternatives=True)
    report, suite = Audit(list(drawn.problems)), drawn.suite
    if drawn.problems:
        return report
    for key in keys(replace(suite, questions=tuple(a for q in suite.questions for a in q.added))):
        report.problems += rubric_misses(key, drawn.proposals[key.question.name], QuestionProof())
    for question in filter(lambda question: question.tests, suite.questions):
        forgeable = [test for test in question.tests if test.full.checks != ("secret",)]
        report.rows[question.name] = AuditRow(
            len(question.tests), len(question.tests) - len(forgeable)
        )
        report.findings += [_forgery(test, question.name) for test in forgeable]
    course = read(assignment.source)
    for master in course.masters:
        if master.cells:
            _try_mutants(suite, master, course.solution_files, report)
        else:
            report.findings.append(f"{master.file} holds no solution, so no mutant was tried.")
    return report


def _forgery(test: ImportedTest, question: str) -> str:
    checks = test.full.checks
    what = "part of this test" if "secret" in checks else "this test"
    why = " ".join(WEAKNESSES[kind] for kind in checks or ["verdict"] if kind in WEAKNESSES)
    return f"{test.where}: a student could forge {what} of {question}. {why}"


def _try_mutants(suite: Suite, master: Master, files: dict[str, bytes], report: Audit) -> None:
    names = tuple(question.name for question in master.questions if question.tests)

    def scores(grader: SubmissionGrader, cells: Sequence[Cell]) -> list[float]:
        result = grader.grade(Work(master.file, tuple(cells), files), names)
        if result.fault:
            raise GraderError(result.fault)
        return [mark.score for mark in result.marks]

    with SubmissionGrader(_without_secrets(suite, suite.setup_seconds)) as grader:
        scores(grader, master.solution)  # the first run also starts the server
        started = time.monotonic()
        full = scores(grader, master.solution)
        seconds = 1 + SLOWEST_MUTANT * (time.monotonic() - started)
    with SubmissionGrader(_without_secrets(suite, seconds)) as grader:
        for name, cell, mutant in _mutants(master):
            changed = Cell(cell.number, mutant.source, cell.tag)
            cells = [
                changed if c == changed._replace(source=cell.solution) else c
                for c in master.solution
            ]
            is_caught = scores(grader, cells) != full
            row = report.rows[name]
            report.rows[name] = row._replace(mutants=row.mutants + 1, caught=row.caught + is_caught)
            if not is_caught:
                report.findings.append(
                    f"{master.file}, cell {cell.number}, line {mutant.line}: this mutant of {name} "
                    f"gets full marks.\n- {mutant.before}\n+ {mutant.after}"
                )


def _without_secrets(suite: Suite, seconds: float) -> Suite:
    """Nobody reads the feedback here, so no run need be repeated without the hidden tests."""
    questions = tuple(
        replace(q, tests=tuple(replace(t, public=t.full) for t in q.tests)) for q in suite.questions
    )
    return replace(suite, questions=questions, setup_seconds=seconds)


def _mutants(master: Master) -> Iterator[tuple[str, MasterCell, Mutant]]:
    """Slips in the lines that students write, each with the next question that has tests."""
    for cell in master.cells:
        following = next((q for q in master.questions if q.cell >= cell.number), None)
        if cell.kind == "code" and cell.role == "answer" and following and following.tests:
            given = {line.strip() for line in (cell.handout or "").split("\n")}
            with contextlib.suppress(SyntaxError):  # it has magics
                found = [m for m in mutants(cell.solution) if m.before not in given]
                yield from ((following.name, cell, mutant) for mutant in found)
