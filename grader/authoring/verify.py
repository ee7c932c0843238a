"""The checks behind `grader verify`. Whatever is code goes through the real engine."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.authoring.cache import Draw, Proposal, draw
from grader.authoring.course import Assignment, read_source, sources
from grader.authoring.hunting import Fate, Hunt, difference, fails_a_fixed_case
from grader.errors import GraderError
from grader.grading.answer_key import AnswerKey
from grader.grading.attempts import Attempts
from grader.grading.credit import assess
from grader.grading.submission import SubmissionGrader
from grader.records import codec
from grader.records.results import Mark
from grader.records.suite import Question, Suite
from grader.records.work import Work
from grader.runtime.cells import Cell
from grader.runtime.probe import reading
from grader.runtime.values.plain import Raised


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
            proof.notes += _forgeable(key)
            proof.misses += rubric_misses(key, drawn.proposals[name], rows[name])
        if not basics:  # mutants of a wrong solution prove nothing
            _try_mutants(assignment, grader, drawn, proof)
            proof.notes += _follow_through(assignment, grader)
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
    if not assignment.has_solution:
        return [f"{_name(assignment, assignment.solution)}: this file is missing."]
    stub, solution = assignment.stub_files, assignment.solution_files
    misses = [
        miss
        for files in (stub, solution)
        for miss in _disagreements(assignment, files, grader.suite.questions)
    ]
    if misses := list(dict.fromkeys(misses)):
        return misses
    whole = assignment.solution if assignment.solution.is_file() else assignment.solution.parent
    for mark in _marks(grader, solution):
        if grader.keys[mark.question].question.written:  # a model answer is optional
            continue
        rows[mark.question].right_answers.add(is_right := mark.verdict == "correct")
        if not is_right:
            failure = f"{mark.failure.call}: {mark.failure.problem}" if mark.failure else mark.hint
            misses.append(
                f"{_name(assignment, whole)}: {mark.question} is marked {mark.verdict!r}. {failure}"
            )
    for mark in _marks(grader, stub):
        if mark.score or mark.verdict in ("correct", "written"):
            misses.append(
                f"{_name(assignment, assignment.stub)}: "
                f"the untouched stub is not marked zero on {mark.question}."
            )
    return misses


def _disagreements(
    assignment: Assignment, files: Mapping[str, Path], questions: Sequence[Question]
) -> Iterator[str]:
    main = _name(assignment, files[assignment.stub.name])
    functions: dict[str, tuple[str, ast.FunctionDef]] = {}
    stored = set()
    for path in [*files.values()][::-1]:  # so that the main file's definitions count
        file = _name(assignment, path)
        try:
            tree = ast.parse(read_source(path))
        except SyntaxError as error:
            yield f"{file}:{error.lineno}: {error.msg}."
            return
        functions |= {n.name: (file, n) for n in tree.body if isinstance(n, ast.FunctionDef)}
        stored |= {n.id for n in ast.walk(tree) if type(n) is ast.Name and type(n.ctx) is ast.Store}
    for question in questions:
        if question.probe.source == reading(question.name).source:
            if question.name not in stored:
                yield f"{main}: the variable {question.name} is not assigned."
        elif question.probe.is_call and question.name not in functions:
            yield f"{main}: the function {question.name} is not defined."
        elif question.probe.is_call:
            file, function = functions[question.name]
            if (found := _parameters(function)) != question.parameters:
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


def rubric_misses(key: AnswerKey, proposal: Proposal, row: QuestionProof) -> Iterator[str]:
    """Where its cases misjudge a lazy answer, a right alternative or a misconception."""
    if proposal.lazy_answer:
        yield f"{key.question.name}: {proposal.lazy_answer}"
    for name, encoded in proposal.alternatives.items():
        failing = key.failing(values := codec.decode(encoded))
        row.right_answers.add(not failing)
        if failing:
            found = difference(key, failing[0], values)
            yield f"{key.question.name}: the right answer {name} loses marks. {found}"
    for misconception in key.question.misconceptions:
        values = key.mistaken[misconception.name]
        assessment = assess(key, values)
        is_named = assessment.misconception is misconception
        row.misconceptions.add(is_named, not fails_a_fixed_case(key, values))
        subject = f"{key.question.name}: the misconception {misconception.name}"
        if not assessment.failing:
            yield f"{subject} passes every case; widen the cases."
        elif not is_named:
            yield f"{subject} cannot be told from another one; widen the cases, or merge the two."


def _try_mutants(
    assignment: Assignment, grader: SubmissionGrader, drawn: Draw, proof: Proof
) -> None:
    files, stubs = assignment.solution_files, sources(assignment.stub_files)
    hunt = Hunt(grader, sources(files))
    waivers = {line: name for name, offer in drawn.proposals.items() for line in offer.waivers}
    unused, survivors = dict(waivers), []
    for fate in (fate for file in files for fate in hunt.fates(file, stubs[file])):
        if fate.caught_by:
            proof.rows[fate.caught_by].mutants.add(True, fate.is_past_fixed)
        elif fate.mutant.after in waivers:
            proof.rows[waivers[fate.mutant.after]].waived += 1
            unused.pop(fate.mutant.after, None)
        else:
            survivors.append(fate)
    for line, name in unused.items():
        proof.notes.append(f"{name}: no survivor has the waived line `{line}`; remove the waiver.")
    if not survivors:
        return

    more = draw(assignment, drawn.suite.seed, more_for={n for s in survivors for n in s.users})
    proof.misses += more.problems
    for question in more.suite.questions:
        for found in hunt.add_cases(question):
            proof.notes.append(f"{question.name}: the solution fails a further case. {found}")
    for survivor in () if more.problems else survivors:
        _settle(survivor, _name(assignment, files[survivor.file]), hunt, proof)


def _settle(survivor: Fate, file: str, hunt: Hunt, proof: Proof) -> None:
    mutant, further = survivor.mutant, [hunt.more[name].question for name in survivor.users]
    where, tried = f"{file}:{mutant.line}", sum(len(question.cases) for question in further)
    if case := hunt.attack(survivor):
        advice = f"{case} Add that case, or more draws."
    elif all(map(hunt.has_only_chosen_cases, survivor.users)):
        advice = "Add random cases, or waive its line if it is equally right."
    else:
        proof.notes.append(
            f"{where}: probably equivalent ({tried:,} more cases tried): {mutant.after}"
        )
        return
    proof.rows[survivor.users[0]].mutants.add(False, True)
    proof.misses.append(
        f"{where}: this mutant gets full marks. {advice}\n- {mutant.before}\n+ {mutant.after}"
    )


def _follow_through(assignment: Assignment, grader: SubmissionGrader) -> Iterator[str]:
    """Where an earlier answer cannot be put right: its code is withheld, or fails on its own."""
    right: dict[str, str] = {}
    for question in grader.suite.questions:
        right |= {name: code for name, code in question.earlier.items() if code}
        if withheld := [name for name, code in question.earlier.items() if not code]:
            yield (
                f"{question.name}: its solution shares code with {withheld[0]}, so work that fails "
                "through that is flagged instead of followed through."
            )
    # A probe of several names may swap one for another, which code that stands apart cannot see.
    tried = {q.name: q.probe.needs[0] for q in grader.suite.questions if len(q.probe.needs) == 1}
    names = [
        name for name in tried if tried[name] in right and not grader.keys[name].question.written
    ]
    for session, own in grader.sessions(_as_work(assignment.solution_files), names):
        attempts = Attempts(session, grader.keys, grader.batches, (), ())
        for name in own:
            if attempts.with_earlier(name, {tried[name]: right[tried[name]]}).share < 1:
                yield (
                    f"{name}: its solution fails apart from the rest of the file, so it cannot "
                    "stand in for a student's. Set what it uses in plain top-level statements."
                )


def _as_work(files: Mapping[str, Path]) -> Work:
    (main, source), *modules = sources(files).items()
    return Work(main, (Cell(None, source),), {name: text.encode() for name, text in modules})


def _marks(grader: SubmissionGrader, files: Mapping[str, Path]) -> tuple[Mark, ...]:
    result = grader.grade(_as_work(files))
    if result.fault:
        raise GraderError(result.fault)
    return result.marks


def _name(assignment: Assignment, path: Path) -> str:
    return str(path.relative_to(assignment.course))
