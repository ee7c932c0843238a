"""What `grader verify` finds out about an assignment."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import astuple, dataclass, field
from typing import Any

from grader.grading.answer_key import AnswerKey
from grader.grading.credit import NO_RESULT
from grader.records import codec
from grader.records.suite import Suite
from grader.runtime.values import show


@dataclass
class Count:
    total: int = 0
    good: int = 0  # right answers accepted, wrong ones caught, or tests that cannot be forged
    pass_fixed_cases: int = 0  # wrong answers that the fixed cases alone would not catch

    def add(self, is_good: bool, passes_fixed_cases: bool = False) -> None:
        self.total += 1
        self.good += is_good
        self.pass_fixed_cases += passes_fixed_cases


@dataclass
class QuestionProof:
    right_answers: Count = field(default_factory=Count)
    misconceptions: Count = field(default_factory=Count)
    mutants: Count = field(default_factory=Count)
    waived: int = 0
    tests: Count = field(default_factory=Count)  # of an imported question


@dataclass
class Proof:
    suite: Suite
    misses: list[str] = field(default_factory=list)  # each of these makes `verify` fail
    notes: list[str] = field(default_factory=list)  # worth knowing, but no reason to fail
    rows: dict[str, QuestionProof] = field(default_factory=lambda: defaultdict(QuestionProof))

    def sum(self, column: Callable[[QuestionProof], Count]) -> Count:
        counts = (astuple(column(row)) for row in self.rows.values())
        return Count(*map(sum, zip(*counts, strict=True)))


def passes_fixed_cases(key: AnswerKey, values: list[Any]) -> bool:
    fixed = (i for i, case in enumerate(key.question.cases) if case.source in ("example", "fixed"))
    return not any(key.difference(index, values[index]) for index in fixed)


def describe_failure(key: AnswerKey, index: int, values: list[Any]) -> str:
    arguments = codec.describe_arguments(key.question.cases[index].arguments)
    value = values[index]
    gives = "does not finish" if value is NO_RESULT else f"gives {show.short(value)}"
    return (
        f"For {show.call(key.question.name, arguments)} it {gives}, "
        f"where {show.short(key.expected[index])} is right."
    )
