"""A question's answer key, decoded once for the whole class."""

import itertools
from functools import cached_property
from math import inf
from pathlib import Path
from typing import Any

from grader.grading.checks import load_checks
from grader.records import codec
from grader.records.suite import Question, Suite
from grader.runtime.values.checks import Check, judge
from grader.runtime.values.compare import Difference, Tolerance, compare
from grader.runtime.values.plain import leaves

SLIP = 1.1e-3  # a thousandth, with room for 0.333 as a third
ENOUGH_CASES = 10


class AnswerKey:
    def __init__(self, question: Question, check: Check | None = None) -> None:
        self.question, self.check = question, check
        self.expected: list[Any] = [codec.decode(case.expected) for case in question.cases]
        self.ordinary = [i for i, case in enumerate(question.cases) if case.edge is None]
        self.mistaken: dict[str, list[Any]] = {
            misconception.name: codec.decode(misconception.values)
            for misconception in question.misconceptions
        }

    @cached_property
    def slip_tolerance(self) -> Tolerance | None:
        """How far off a slip may be. None where the rubric has said how close is close enough."""
        relative, absolute = self.question.tolerance
        if self.check or relative != Tolerance().relative or absolute > relative:
            return None
        sizes = [abs(x) for x in leaves(self.expected) if type(x) is float and 0 < abs(x) < inf]
        if all(x.is_integer() for x in sizes):  # a count that is off by one is wrong, however large
            return None
        # A result that happens to lie near 0 is no more exact than the others. But where many are
        # tiny, as likelihoods are, 0 must not pass for them.
        lower_quartile = sorted(sizes)[len(sizes) // 4]
        return Tolerance(SLIP, max(absolute, SLIP * min(1, lower_quartile)))

    @cached_property
    def has_enough_small_cases(self) -> bool:
        """Whether passing them shows a right method, not a constant or a table of the examples."""
        small = [c.expected for c in self.question.cases if not (c.public or c.large or c.edge)]
        return len(small) >= ENOUGH_CASES and len(set(small)) > 1

    def arguments(self, index: int) -> list[Any]:
        return list(codec.decode_arguments(self.question.cases[index].arguments))

    def difference(self, index: int, value: Any) -> Difference | None:
        arguments = self.arguments(index) if self.check else ()
        return judge(self.expected[index], value, self.question.tolerance, self.check, arguments)

    def failing(self, values: list[Any]) -> list[int]:
        if self.check:
            differences = map(self.difference, itertools.count(), values)
        elif values == self.expected:  # to the last bit
            return []
        else:  # the same, without two calls a case on the busiest path
            tolerance = itertools.repeat(self.question.tolerance)
            differences = map(compare, self.expected, values, tolerance)
        return list(itertools.compress(itertools.count(), differences))


def keys(suite: Suite, temporary: Path | None = None) -> list[AnswerKey]:
    """Checks may need a copy of the course's data, which goes into the folder `temporary`."""
    checks = load_checks(suite, temporary)
    return [AnswerKey(question, checks.get(question.name)) for question in suite.questions]
