"""`grader verify`: checking that a rubric passes right work and fails wrong work."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from grader.authoring.cache import ToVerify, draw
from grader.authoring.course import Assignment, as_work, read_source, read_sources
from grader.authoring.mutation_testing import try_mutants
from grader.authoring.proof import Proof, describe_failure, passes_fixed_cases
from grader.errors import GraderError
from grader.grading.answer_key import AnswerKey
from grader.grading.attempts import Attempts
from grader.grading.credit import assess
from grader.grading.submission import SubmissionGrader
from grader.records import codec
from grader.records.results import Mark
from grader.records.suite import Question, Suite
from grader.runtime.values.plain import Raised


def prove(assignment: Assignment, seed: int) -> Proof:
    drawn = draw(assignment, seed, for_verify=True)
    proof = Proof(drawn.suite, list(drawn.problems))
    if proof.misses:
        return proof
    with SubmissionGrader(drawn.suite) as grader:
        proof.misses += _stub_and_solution_misses(assignment, grader, proof)
        is_solution_right = not proof.misses
        for name, key in grader.keys.items():
            if not key.question.written:
                proof.notes += _forgeable_values(key)
                proof.misses += rubric_misses(key, drawn.to_verify[name], proof)
        if is_solution_right:  # mutants of a wrong solution prove nothing
            try_mutants(assignment, grader, drawn, proof)
            proof.notes += _follow_through_notes(assignment, grader)
    return proof


def require_basics(assignment: Assignment, suite: Suite) -> None:
    """Refuse an assignment whose stub, solution and rubric do not agree."""
    with SubmissionGrader(suite) as grader:
        if miss := next(_stub_and_solution_misses(assignment, grader, Proof(suite)), None):
            raise GraderError(f"{miss} Fix it, then run `grader verify {assignment.name}`.")


def _stub_and_solution_misses(
    assignment: Assignment, grader: SubmissionGrader, proof: Proof
) -> Iterator[str]:
    """Both must define what the rubric asks for. The solution must pass, and the stub fail."""
    if not assignment.has_solution:
        yield f"{assignment.relative(assignment.solution)}: this file is missing."
        return
    stub, solution = assignment.stub_files, assignment.solution_files
    questions = grader.suite.questions
    misses = [m for files in (stub, solution) for m in _disagreements(assignment, files, questions)]
    if misses:
        yield from dict.fromkeys(misses)
        return
    where = assignment.solution if assignment.solution.is_file() else assignment.solution.parent
    for mark in _marks(grader, solution):
        if grader.keys[mark.question].question.written:  # a model answer is optional
            continue
        proof.rows[mark.question].right_answers.add(mark.verdict == "correct")
        if mark.verdict != "correct":
            why = f"{mark.failure.call}: {mark.failure.problem}" if mark.failure else mark.hint
            yield f"{assignment.relative(where)}: {mark.question} is marked {mark.verdict!r}. {why}"
    for mark in _marks(grader, stub):
        if mark.score or mark.verdict in ("correct", "written"):
            yield (
                f"{assignment.relative(assignment.stub)}: "
                f"the untouched stub is not marked zero on {mark.question}."
            )


def _disagreements(
    assignment: Assignment, files: Mapping[str, Path], questions: Sequence[Question]
) -> Iterator[str]:
    """Where these files lack a question's variable or function, or give it other parameters."""
    main = assignment.relative(files[assignment.stub.name])
    functions: dict[str, tuple[Path, ast.FunctionDef]] = {}
    assigned = set()
    for path in [*files.values()][::-1]:  # so that the main file's definitions count
        file = assignment.relative(path)
        try:
            tree = ast.parse(read_source(path))
        except SyntaxError as error:
            yield f"{file}:{error.lineno}: {error.msg}."
            return
        functions |= {n.name: (file, n) for n in tree.body if isinstance(n, ast.FunctionDef)}
        assigned |= {
            n.id for n in ast.walk(tree) if type(n) is ast.Name and type(n.ctx) is ast.Store
        }
    for question in questions:
        # A probe that returns another name is not held to this: that name may be set in any way.
        if question.probe.is_variable and question.probe.needs == (question.name,):
            if question.name not in assigned:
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


def _forgeable_values(key: AnswerKey) -> Iterator[str]:
    probe = key.question.probe
    if probe.is_call or probe.is_variable or key.check:
        return
    cases = [v if probe.has_steps else [v] for v in key.expected if type(v) is not Raised]
    for number, values in enumerate(zip(*cases, strict=False), start=1):
        if all(value is True for value in values):
            yield (
                f"{key.question.name}: its value number {number} is True on every case, which a "
                "student could forge. If you can, yield the values that it compares."
            )


def rubric_misses(key: AnswerKey, extras: ToVerify, proof: Proof) -> Iterator[str]:
    """Where a question's cases misjudge a lazy answer, a right alternative or a misconception."""
    row = proof.rows[key.question.name]
    if extras.lazy_answer:
        yield f"{key.question.name}: {extras.lazy_answer}"
    for name, encoded in extras.alternatives.items():
        failing = key.failing(values := codec.decode(encoded))
        row.right_answers.add(not failing)
        if failing:
            found = describe_failure(key, failing[0], values)
            yield f"{key.question.name}: the right answer {name} loses marks. {found}"
    for misconception in key.question.misconceptions:
        values = key.mistaken[misconception.name]
        assessment = assess(key, values)
        is_named = assessment.misconception is misconception
        row.misconceptions.add(is_named, passes_fixed_cases(key, values))
        subject = f"{key.question.name}: the misconception {misconception.name}"
        if not assessment.failing:
            yield f"{subject} passes every case; widen the cases."
        elif not is_named:
            yield f"{subject} cannot be told from another one; widen the cases, or merge the two."


def _follow_through_notes(assignment: Assignment, grader: SubmissionGrader) -> Iterator[str]:
    """Where follow-through cannot replace a wrong earlier answer with the solution's."""
    right: dict[str, str] = {}
    for question in grader.suite.questions:
        right |= {name: code for name, code in question.earlier.items() if code}
        if withheld := [name for name, code in question.earlier.items() if not code]:
            yield (
                f"{question.name}: its solution shares code with {withheld[0]}, so work that fails "
                f"because of {withheld[0]} is flagged instead of getting follow-through marks."
            )
    # A probe that uses several names is not tried. It may patch one to see whether another calls
    # it, and a replacement, which lives in a module of its own, would not see the patch.
    tried = {q.name: q.probe.needs[0] for q in grader.suite.questions if len(q.probe.needs) == 1}
    names = [
        name for name in tried if tried[name] in right and not grader.keys[name].question.written
    ]
    for session, own in grader.sessions(as_work(read_sources(assignment.solution_files)), names):
        attempts = Attempts(session, grader.keys)
        for name in own:
            if attempts.with_earlier(name, {tried[name]: right[tried[name]]}).share < 1:
                yield (
                    f"{name}: its solution fails apart from the rest of the file, so it cannot "
                    "stand in for a student's. Set what it uses in plain top-level statements."
                )


def _marks(grader: SubmissionGrader, files: Mapping[str, Path]) -> tuple[Mark, ...]:
    result = grader.grade(as_work(read_sources(files)))
    if result.fault:
        raise GraderError(result.fault)
    return result.marks
