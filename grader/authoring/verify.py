"""The checks behind `grader verify`. Whatever is code goes through the real engine."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from grader.authoring.cache import Draw, Proposal, draw
from grader.authoring.course import Assignment, read_source
from grader.authoring.mutants import Mutant, mutants
from grader.errors import GraderError
from grader.grading.answer_key import AnswerKey
from grader.grading.credit import assess
from grader.grading.findings import Findings, ask
from grader.grading.submission import SubmissionGrader
from grader.records import codec
from grader.records.results import Mark
from grader.records.suite import Question, Suite
from grader.records.work import Work
from grader.runtime.cells import Cell
from grader.runtime.positions import END
from grader.runtime.probe import reading
from grader.runtime.values import show
from grader.runtime.values.plain import Raised
from grader.sandbox.session import Session


@dataclass
class Count:
    total: int = 0
    good: int = 0  # right answers accepted, or wrong ones caught
    past_fixed: int = 0  # wrong answers that the fixed cases alone would have let through

    def add(self, is_good: bool, is_past_fixed: bool = False) -> None:
        self.total += 1
        self.good += is_good
        self.past_fixed += is_past_fixed


@dataclass
class QuestionProof:
    cases: int = 0
    right_answers: Count = field(default_factory=Count)
    misconceptions: Count = field(default_factory=Count)
    mutants: Count = field(default_factory=Count)
    waived: int = 0


@dataclass
class Proof:
    assignment: str
    rows: dict[str, QuestionProof]  # by question
    misses: list[str]
    notes: list[str] = field(default_factory=list)  # worth knowing, but no reason to fail


def prove(assignment: Assignment, seed: int) -> Proof:
    drawn = draw(assignment, seed, with_alternatives=True)
    rows = {question.name: QuestionProof(len(question.cases)) for question in drawn.suite.questions}
    proof = Proof(assignment.name, rows, list(drawn.problems))
    if drawn.problems:
        return proof
    with SubmissionGrader(drawn.suite) as grader:
        basics = _basic_misses(assignment, grader, rows)
        proof.misses += basics
        for name, key in grader.keys.items():
            if key.question.written:
                continue
            if not key.failing(codec.decode(drawn.proposals[name].idle)):
                proof.misses.append(
                    f"{name}: an answer that does nothing gets full marks. To look at what it "
                    "changes or prints, write a probe."
                )
            proof.notes += _forgeable(key)
            proof.misses += _alternatives(key, drawn.proposals[name], rows[name])
            proof.misses += _misconceptions(key, rows[name])
        if not basics:  # mutants of a wrong solution prove nothing
            proof.misses += _mutants(assignment, grader, drawn, rows)
    return proof


def require_basics(assignment: Assignment, suite: Suite) -> None:
    """Refuse an assignment whose stub, solution and rubric do not agree."""
    with SubmissionGrader(suite) as grader:
        misses = _basic_misses(assignment, grader, {name: QuestionProof() for name in suite.names})
    if misses:
        raise GraderError(f"{misses[0]} Mend it, then run `grader verify {assignment.name}`.")


def _basic_misses(
    assignment: Assignment, grader: SubmissionGrader, rows: dict[str, QuestionProof]
) -> list[str]:
    stub, solution = (_name(assignment, path) for path in (assignment.stub, assignment.solution))
    if not assignment.solution.is_file():
        return [f"{solution}: this file is missing."]
    misses: list[str] = []
    for path in (assignment.stub, assignment.solution):
        misses += _disagreements(_name(assignment, path), read_source(path), grader.suite.questions)
    if misses:
        return misses
    for mark in _marks(grader, read_source(assignment.solution)):
        if grader.keys[mark.question].question.written:  # a model answer is optional
            continue
        rows[mark.question].right_answers.add(is_right := mark.verdict == "correct")
        if not is_right:
            failure = f"{mark.failure.call}: {mark.failure.problem}" if mark.failure else mark.hint
            misses.append(f"{solution}: {mark.question} is marked {mark.verdict!r}. {failure}")
    for mark in _marks(grader, grader.suite.stub):
        if mark.score or mark.verdict in ("correct", "written"):
            misses.append(f"{stub}: the untouched stub is not marked zero on {mark.question}.")
    return misses


def _disagreements(file: str, source: str, questions: Sequence[Question]) -> Iterator[str]:
    try:
        body = ast.parse(source).body
    except SyntaxError as error:
        yield f"{file}:{error.lineno}: {error.msg}."
        return
    functions = {node.name: node for node in body if isinstance(node, ast.FunctionDef)}
    for question in questions:
        if question.probe.source == reading(question.name).source:
            stores = (n for s in body for n in ast.walk(s) if isinstance(n, ast.Name))
            if not any(n.id == question.name and isinstance(n.ctx, ast.Store) for n in stores):
                yield f"{file}: the variable {question.name} is not assigned."
        elif not question.probe.is_call:
            continue
        elif (function := functions.get(question.name)) is None:
            yield f"{file}: the function {question.name} is not defined."
        elif (found := _parameters(function)) != question.parameters:
            yield (
                f"{file}:{function.lineno}: {question.name} takes ({', '.join(found)}) here, "
                f"but ({', '.join(question.parameters)}) in the rubric."
            )


def _parameters(function: ast.FunctionDef) -> tuple[str, ...]:
    signature = function.args
    return tuple(a.arg for a in (*signature.posonlyargs, *signature.args, *signature.kwonlyargs))


def _forgeable(key: AnswerKey) -> Iterator[str]:
    probe = key.question.probe
    if probe.is_call or probe.source == reading(key.question.name).source or key.check:
        return
    cases = [v if probe.has_steps else [v] for v in key.expected if type(v) is not Raised]
    for number, values in enumerate(zip(*cases, strict=False), start=1):
        if all(value is True for value in values):
            yield (
                f"{key.question.name}: its value number {number} is True on every case, which a "
                "student could forge. Where you can, yield what the verdict rests on."
            )


def _alternatives(key: AnswerKey, proposal: Proposal, row: QuestionProof) -> Iterator[str]:
    for name, encoded in proposal.alternatives.items():
        failing = key.failing(values := codec.decode(encoded))
        row.right_answers.add(not failing)
        if failing:
            index, question = failing[0], key.question.name
            yield (
                f"{question}: the right answer {name} loses marks. For "
                f"{show.call(question, key.arguments(index))} it gives "
                f"{show.short(values[index])}, not {show.short(key.expected[index])}."
            )


def _misconceptions(key: AnswerKey, row: QuestionProof) -> Iterator[str]:
    for misconception in key.question.misconceptions:
        values = key.mistaken[misconception.name]
        assessment = assess(key, values)
        is_named = assessment.misconception is misconception
        row.misconceptions.add(is_named, not _fails_a_fixed_case(key, values))
        subject = f"{key.question.name}: the misconception {misconception.name}"
        if not assessment.failing:
            yield f"{subject} passes every case; widen the cases."
        elif not is_named:
            yield f"{subject} cannot be told from another one; widen the cases, or merge the two."


def _mutants(
    assignment: Assignment, grader: SubmissionGrader, drawn: Draw, rows: dict[str, QuestionProof]
) -> Iterator[str]:
    names = [q.name for q in grader.suite.questions if not q.written]
    waivers = {line: name for name in names for line in drawn.proposals[name].waivers}
    needs = {question.name: question.probe.needs for question in grader.suite.questions}
    by_hand = {*chain(*needs.values())} - {*chain(*(needs[name] for name in names))}
    unused = dict(waivers)
    for mutant in mutants(read_source(assignment.solution)) if names else ():
        if mutant.function in by_hand:
            continue
        suspects = sorted(names, key=lambda name: (mutant.function,) != needs[name][:1])
        caught_by, is_past_fixed = _hunt(grader, mutant, suspects)
        if not caught_by and mutant.after in waivers:
            rows[waivers[mutant.after]].waived += 1
            unused.pop(mutant.after, None)
            continue
        rows[caught_by or suspects[0]].mutants.add(bool(caught_by), is_past_fixed)
        if not caught_by:
            yield (
                f"{_name(assignment, assignment.solution)}:{mutant.line}: this mutant gets full "
                f"marks. Widen the cases, or waive its line if it is equally right.\n"
                f"- {mutant.before}\n+ {mutant.after}"
            )
    for line, name in unused.items():
        yield f"{name}: no surviving mutant has the waived line `{line}`; remove the waiver."


def _hunt(
    grader: SubmissionGrader, mutant: Mutant, names: Sequence[str]
) -> tuple[str | None, bool]:
    """The first question that fails the mutant, and whether every fixed case passes it."""
    caught_by = None
    with Session(grader.sandbox, grader.suite, "", [Cell(None, mutant.source)]) as session:
        session.start(whole=True)
        loaded = session.run_to(END)
        for name in names:
            ask(session, [found := Findings(grader.keys[name], grader.batches[name], loaded, END)])
            if _fails_a_fixed_case(found.key, found.values):
                return caught_by or name, False
            if found.key.failing(found.values):
                caught_by = caught_by or name
    return caught_by, True


def _fails_a_fixed_case(key: AnswerKey, values: list[Any]) -> bool:
    fixed = (i for i, case in enumerate(key.question.cases) if case.source in ("example", "fixed"))
    return any(key.difference(index, values[index]) for index in fixed)


def _marks(grader: SubmissionGrader, source: str) -> tuple[Mark, ...]:
    result = grader.grade(Work(cells=(Cell(None, source),)))
    if result.fault:
        raise GraderError(result.fault)
    return result.marks


def _name(assignment: Assignment, path: Path) -> str:
    return str(path.relative_to(assignment.course))
