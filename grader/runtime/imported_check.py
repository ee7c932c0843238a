"""`grader.check` in a notebook that was released from an otter master."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from .judging import judge
from .recording import record

PublicHalves = tuple[str, str, Sequence[str], str]  # inside, outside, their texts, and a message


class Checker:
    def __init__(self, tests: Mapping[str, Sequence[PublicHalves]]) -> None:
        self._tests = tests

    def check(self, question: str) -> None:
        self._check(question, sys._getframe(1).f_globals)

    def check_all(self) -> None:
        for question in filter(self._tests.get, self._tests):
            self._check(question, sys._getframe(1).f_globals)

    def _check(self, question: str, namespace: dict[str, Any]) -> None:
        for inside, outside, texts, message in self._tests[question]:
            found = judge(outside, texts, record(inside, namespace, in_copy=True))
            if not found.passed:
                values = {
                    "": found.call,
                    "Expected: ": found.expected,
                    "Returned: ": found.returned,
                }
                lines = [label + text for label, text in values.items() if text]
                lines += filter(None, (found.problem, found.message, found.traceback, message))
                print(f"{question} fails a public test.", *lines, sep="\n    ")
                return
        has_tests = self._tests[question]
        print(f"{question} {'passes its public tests' if has_tests else 'has only hidden tests'}.")
