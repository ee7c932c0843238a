"""Checking that a rubric's cases catch every small mistake in the solution.

Each mutant is run on the questions that use the changed code. A survivor, which passes them all,
is run on many more cases. That tells a gap in the rubric from a change that makes no difference.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.cache import Draw, draw
from grader.authoring.course import Assignment, as_work, read_sources
from grader.authoring.mutants import Mutant, by_statement
from grader.authoring.proof import Proof, describe_failure, passes_fixed_cases
from grader.grading.answer_key import AnswerKey
from grader.grading.findings import Findings, ask
from grader.grading.submission import SubmissionGrader
from grader.records.suite import Question
from grader.runtime.positions import END
from grader.sandbox.session import Session

# Mutants often loop for ever, so they get only this share of each time limit. They get all of it
# unless the solution passes in a fifth of the share.
QUICK_SHARE, MARGIN = 0.1, 5


class _Target(NamedTuple):
    file: str
    mutant: Mutant
    questions: list[str]  # those that use the changed code; the one about that code comes first


class _Solution:
    """Runs the solution in the sandbox, with the source of some of its files replaced."""

    def __init__(self, assignment: Assignment, grader: SubmissionGrader) -> None:
        self._grader = grader
        self._sources = read_sources(assignment.solution_files)
        self._stubs = read_sources(assignment.stub_files)
        self.keys = {name: key for name, key in grader.keys.items() if not key.question.written}
        is_slow = any(self.failures({}, self.keys.values(), QUICK_SHARE / MARGIN))
        self.share = 1 if is_slow else QUICK_SHARE

    def targets(self) -> Iterator[_Target]:
        """The mutants of each statement that some question fails without."""
        for file, source in self._sources.items():
            for without, mutants in by_statement(source, self._stubs[file]):
                failures = self.failures({file: without}, self.keys.values(), self.share)
                users = [found.key.question for found in failures]
                users.sort(key=lambda user: mutants[0].function not in user.probe.needs[:1])
                names = [user.name for user in users]
                yield from (_Target(file, mutant, names) for mutant in mutants if names)

    def failures(
        self, changed: Mapping[str, str], keys: Iterable[AnswerKey], share: float = 1
    ) -> Iterator[Findings]:
        """The results of each question that fails, given this share of its time limit."""
        grader, work = self._grader, as_work({**self._sources, **changed})
        with Session(grader.sandbox, grader.suite, work.file, work.cells, work.files) as session:
            session.start(whole=True, share=share)
            loaded = session.run_to(END)
            for key in keys:
                ask(session, [found := Findings(key, loaded, END)])
                if key.failing(found.values):
                    yield found


def try_mutants(
    assignment: Assignment, grader: SubmissionGrader, drawn: Draw, proof: Proof
) -> None:
    solution = _Solution(assignment, grader)
    waivers = {line: name for name, extras in drawn.to_verify.items() for line in extras.waivers}
    unused, survivors = dict(waivers), []
    for target in solution.targets():
        if _is_caught(target, solution, proof):
            continue
        if (line := target.mutant.after) in waivers:
            proof.rows[waivers[line]].waived += 1
            unused.pop(line, None)
        else:
            survivors.append(target)
    for line, name in unused.items():
        proof.notes.append(f"{name}: no survivor has the waived line `{line}`; remove the waiver.")
    if not survivors:
        return

    more = draw(assignment, drawn.suite.seed, more_for={n for s in survivors for n in s.questions})
    proof.misses += more.problems
    further = {q.name: _further_cases(q, solution, proof) for q in more.suite.questions}
    for survivor in () if more.problems else survivors:
        file = assignment.relative(assignment.solution_files[survivor.file])
        keys = [further[name] for name in survivor.questions]
        _retry(survivor, f"{file}:{survivor.mutant.line}", keys, solution, proof)


def _is_caught(target: _Target, solution: _Solution, proof: Proof) -> bool:
    """A caught mutant is counted for the first question that it fails."""
    keys = [solution.keys[name] for name in target.questions]
    failed, passes_fixed = [], True
    for found in solution.failures({target.file: target.mutant.source}, keys, solution.share):
        failed.append(found.key.question.name)
        if not (passes_fixed := passes_fixed_cases(found.key, found.values)):
            break
    if failed:
        proof.rows[failed[0]].mutants.add(True, passes_fixed)
    return bool(failed)


def _further_cases(drawn: Question, solution: _Solution, proof: Proof) -> AnswerKey:
    """A key of the newly drawn cases, without any that the solution itself fails."""
    key = solution.keys[drawn.name]
    known = {case.arguments for case in key.question.cases}
    cases = tuple(case for case in drawn.cases if case.arguments not in known)
    question = replace(key.question, cases=cases, misconceptions=())
    for found in solution.failures({}, [AnswerKey(question, key.check)]):
        failure = describe_failure(found.key, found.shown_case, found.values)
        proof.notes.append(f"{drawn.name}: the solution fails a further case. {failure}")
        failing = set(found.assessment.failing)
        cases = tuple(case for index, case in enumerate(cases) if index not in failing)
    return AnswerKey(replace(question, cases=cases), key.check)


def _retry(
    survivor: _Target, where: str, further: list[AnswerKey], solution: _Solution, proof: Proof
) -> None:
    """Run a survivor on the further cases, and report it as wrong or as probably equivalent."""
    mutant, tried = survivor.mutant, sum(len(key.question.cases) for key in further)
    questions = [solution.keys[name].question for name in survivor.questions]
    if found := next(solution.failures({survivor.file: mutant.source}, further), None):
        failure = describe_failure(found.key, found.shown_case, found.values)
        advice = f"{failure} Add that case, or more draws."
    elif not tried and all(map(_lacks_random_cases, questions)):
        advice = "Add random cases, or waive its line if it is equally right."
    else:
        proof.notes.append(
            f"{where}: probably equivalent ({tried:,} more cases tried): {mutant.after}"
        )
        return
    proof.rows[survivor.questions[0]].mutants.add(False, passes_fixed_cases=True)
    proof.misses.append(
        f"{where}: this mutant gets full marks. {advice}\n- {mutant.before}\n+ {mutant.after}"
    )


def _lacks_random_cases(question: Question) -> bool:
    return bool(question.parameters) and all(case.source != "random" for case in question.cases)
