"""A question's answer key, decoded once for the whole class."""

import itertools
from typing import Any

from grader.grading.checks import load_checks
from grader.records import codec
from grader.records.suite import Question, Suite
from grader.runtime.values.checks import Check, judge
from grader.runtime.values.compare import Difference, compare


class AnswerKey:
    def __init__(self, question: Question, check: Check | None = None) -> None:
        self.question, self.check = question, check
        self.expected: list[Any] = [codec.decode(case.expected) for case in question.cases]
        self.ordinary = [i for i, case in enumerate(question.cases) if case.edge is None]
        self.mistaken: dict[str, list[Any]] = {
            misconception.name: codec.decode(misconception.values)
            for misconception in question.misconceptions
        }

    def arguments(self, index: int) -> list[Any]:
        return list(codec.decode_arguments(self.question.cases[index].arguments))

    def difference(self, index: int, value: Any) -> Difference | None:
        arguments = self.arguments(index) if self.check else ()
        return judge(self.expected[index], value, self.question.tolerance, self.check, arguments)

    def failing(self, values: list[Any]) -> list[int]:
        if self.check:
            differences = map(self.difference, itertools.count(), values)
        else:  # the same, without two calls a case on the busiest path
            tolerance = itertools.repeat(self.question.tolerance)
            differences = map(compare, self.expected, values, tolerance)
        return list(itertools.compress(itertools.count(), differences))


def keys(suite: Suite) -> list[AnswerKey]:
    checks = load_checks(suite)
    return [AnswerKey(question, checks.get(question.name)) for question in suite.questions]
