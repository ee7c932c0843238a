"""Putting the solution's mutants to the cases, and its survivors to many more."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from grader.authoring.mutants import Mutant, by_statement
from grader.grading.answer_key import AnswerKey
from grader.grading.credit import NO_RESULT
from grader.grading.findings import Findings, ask, batches
from grader.grading.submission import SubmissionGrader
from grader.records import codec
from grader.records.suite import Question
from grader.runtime.cells import Cell
from grader.runtime.positions import END
from grader.runtime.values import show
from grader.sandbox.session import Session

# Mutants often loop for ever. They get this share of a call's time, if the solution needs far less.
QUICK_SHARE, MARGIN = 0.1, 5


class Fate(NamedTuple):
    file: str
    mutant: Mutant
    users: list[str]  # the questions whose answers use the changed code, its own first
    caught_by: str | None
    is_past_fixed: bool  # whether the fixed cases alone would have let it through


class Hunt:
    """`sources` is the solution, by each file's path in a submission. The main file comes first."""

    def __init__(self, grader: SubmissionGrader, sources: Mapping[str, str]) -> None:
        self._grader, self._sources = grader, sources
        self._keys = {name: key for name, key in grader.keys.items() if not key.question.written}
        self.more: dict[str, AnswerKey] = {}  # further cases, for survivors
        self._share = QUICK_SHARE / MARGIN
        self._share = 1 if self._failing({}) else QUICK_SHARE

    def fates(self, file: str, stub: str) -> Iterator[Fate]:
        """Only for lines that students write, in code without which some question fails."""
        given = {line.strip() for line in stub.split("\n")}
        for without, found in by_statement(self._sources[file]):
            if not (mutants := [mutant for mutant in found if mutant.before not in given]):
                continue
            users = self._failing({file: without})
            users.sort(
                key=lambda n: (mutants[0].function,) != self._keys[n].question.probe.needs[:1]
            )
            yield from (self._fate(file, mutant, users) for mutant in mutants if users)

    def add_cases(self, drawn: Question) -> list[str]:
        """Keep the new cases that the solution passes. Returns a sentence on one that it fails."""
        key = self._keys[drawn.name]
        known = {case.arguments for case in key.question.cases}
        cases = tuple(case for case in drawn.cases if case.arguments not in known)
        question = replace(key.question, cases=cases, misconceptions=())
        [found] = self._run({}, [AnswerKey(question, key.check)])
        failing = set(found.assessment.failing)
        passed = tuple(case for index, case in enumerate(cases) if index not in failing)
        self.more[drawn.name] = AnswerKey(replace(question, cases=passed), key.check)
        return [difference(found.key, found.shown_case, found.values)] if failing else []

    def attack(self, survivor: Fate) -> str | None:
        """A sentence on the smallest further case that tells it from the solution."""
        keys = [self.more[name] for name in survivor.users]
        for found in self._run({survivor.file: survivor.mutant.source}, keys):
            if found.assessment.failing:
                return difference(found.key, found.shown_case, found.values)
        return None

    def has_only_chosen_cases(self, name: str) -> bool:
        """Whether it takes arguments, but has no strategy from which to draw others."""
        question = self._keys[name].question
        is_drawn = any(case.source == "random" for case in question.cases)
        return bool(question.parameters) and not is_drawn and not self.more[name].question.cases

    def _fate(self, file: str, mutant: Mutant, users: list[str]) -> Fate:
        caught_by = None
        for found in self._run({file: mutant.source}, [self._keys[name] for name in users]):
            if found.key.failing(found.values):
                caught_by = caught_by or found.key.question.name
                if fails_a_fixed_case(found.key, found.values):
                    return Fate(file, mutant, users, caught_by, False)
        return Fate(file, mutant, users, caught_by, True)

    def _failing(self, changed: Mapping[str, str]) -> list[str]:
        findings = self._run(changed, list(self._keys.values()))
        return [found.key.question.name for found in findings if found.key.failing(found.values)]

    def _run(self, changed: Mapping[str, str], keys: Sequence[AnswerKey]) -> Iterator[Findings]:
        grader, ((main, source), *modules) = self._grader, {**self._sources, **changed}.items()
        files = {path: text.encode() for path, text in modules}
        with Session(grader.sandbox, grader.suite, main, [Cell(None, source)], files) as session:
            is_usual = all(key is self._keys[key.question.name] for key in keys)
            session.start(whole=True, share=self._share if is_usual else 1)
            loaded = session.run_to(END)
            for key in keys:
                asked = grader.batches[key.question.name] if is_usual else batches(key)
                ask(session, [found := Findings(key, asked, loaded, END)])
                yield found


def fails_a_fixed_case(key: AnswerKey, values: list[Any]) -> bool:
    fixed = (i for i, case in enumerate(key.question.cases) if case.source in ("example", "fixed"))
    return any(key.difference(index, values[index]) for index in fixed)


def difference(key: AnswerKey, index: int, values: list[Any]) -> str:
    arguments = codec.describe_arguments(key.question.cases[index].arguments)
    gives = (
        "does not finish" if values[index] is NO_RESULT else f"gives {show.short(values[index])}"
    )
    return (
        f"For {show.call(key.question.name, arguments)} it {gives}, "
        f"where {show.short(key.expected[index])} is right."
    )
