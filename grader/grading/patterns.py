"""Mistakes that show only across many cases, and a fingerprint for those that have no name yet."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from grader.grading.answer_key import ENOUGH_CASES, AnswerKey
from grader.records.folders import content_hash
from grader.runtime.diagnosis import Diagnosis
from grader.runtime.values.compare import SEQUENCES, Tolerance, compare
from grader.runtime.values.plain import Raised, map_floats, plain
from grader.runtime.values.rules import any_order
from grader.runtime.values.show import literal

MAX_DECIMALS = 12
FINGERPRINT_CASES = 40
_EXACTLY = Tolerance(relative=1e-14)
Change = Callable[[Any], Any]


def pattern(key: AnswerKey, values: list[Any], failing: int) -> Diagnosis | None:
    """A mistake such as the wrong sign, if it explains the case `failing` and all ordinary ones."""

    def always(prediction: Callable[[int], Any]) -> bool:
        indexes = (failing, *key.ordinary)
        return not any(compare(prediction(index), values[index], _EXACTLY) for index in indexes)

    if len(key.ordinary) >= ENOUGH_CASES and type(result := plain(values[failing])) is not Raised:
        if always(lambda _: result):
            hint = "It gives this same result for every input that was tried."
            return Diagnosis("same value for every input", hint=hint)
        if always(lambda index: plain(next(iter(key.arguments(index)), None))):
            return Diagnosis("returns its argument", hint="Every result equals the first argument.")
    subject = "Every result" if len(values) > 1 else "The value"
    for name, how, change in () if key.check else _changes():
        if always(lambda index: change(key.expected[index])):  # noqa: B023 - it is called at once
            return Diagnosis(name, hint=f"{subject} {how}.")
    return None


def _changes() -> Iterator[tuple[str, str, Change]]:
    """Ways to turn a right value into a wrong one: a name, words for the hint, and the change."""

    def of(kinds: tuple[type, ...], change: Change) -> Change:
        return lambda value: change(value) if type(value) in kinds else value

    number = (int, float)
    yield "opposite", "is the opposite of the right one", of((bool,), lambda x: not x)
    yield "wrong sign", "has the wrong sign", of(number, lambda x: -x)
    yield "one too large", "is 1 too large", of(number, lambda x: x + 1)
    yield "one too small", "is 1 too small", of(number, lambda x: x - 1)
    yield "100 times too large", "is 100 times too large", of(number, lambda x: x * 100)
    yield "100 times too small", "is 100 times too small", of((float,), lambda x: x / 100)
    yield "reversed", "has the right items, in reverse order", of(SEQUENCES, lambda x: x[::-1])
    yield "wrong order", "has the right items; check their order", of(SEQUENCES, any_order)
    for cut in (lambda x: x // 1, lambda x: math.modf(x)[1]):
        yield "whole numbers", "has lost its fraction, as with `//` or `int`", of((float,), cut)
    for decimals in range(MAX_DECIMALS):
        how = f"is rounded to {decimals} decimal place{'s' * (decimals != 1)}. Leave it unrounded"
        yield "rounded", how, partial(map_floats, partial(round, ndigits=decimals))


def fingerprint(key: AnswerKey, values: list[Any]) -> str:
    """A hash that is equal for answers whose results agree to five significant digits."""
    sample = key.ordinary[:: 1 + len(key.ordinary) // FINGERPRINT_CASES]
    results = map_floats(lambda x: float(f"{x:.5g}"), plain([values[index] for index in sample]))
    return content_hash(literal(results).encode())[:16]
