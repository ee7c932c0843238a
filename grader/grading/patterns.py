"""Mistakes that show only across many cases, and a fingerprint for those that have no name yet."""

import hashlib
from collections.abc import Sequence
from typing import Any

from grader.grading.answer_key import AnswerKey
from grader.runtime.diagnosis import Diagnosis
from grader.runtime.values.compare import Tolerance, compare
from grader.runtime.values.plain import Raised, map_floats, plain
from grader.runtime.values.show import literal

ENOUGH_CASES = 10
MAX_DECIMALS = 12
FINGERPRINT_CASES = 40
_EXACTLY = Tolerance(relative=1e-14)


def fails_only_when_large(key: AnswerKey, failing: Sequence[int]) -> Diagnosis | None:
    cases = key.question.cases
    smaller = [index for index in key.ordinary if index < failing[0]]
    if len(smaller) < ENOUGH_CASES or cases[failing[-1]].size < 3 * cases[smaller[0]].size:
        return None
    is_cut_off = len(failing) >= 0.9 * (len(key.ordinary) - len(smaller))
    if not is_cut_off and any(cases[index].source != "large" for index in failing):
        return None
    return Diagnosis(
        "wrong on large inputs",
        hint="It is right on small inputs, but not on large ones. Look for a number that grows too "
        "large or too small for its type, or a size that your code takes for granted.",
    )


def rounds(key: AnswerKey, values: list[Any], failing: Sequence[int]) -> Diagnosis | None:
    if key.check:
        return None
    for decimals in range(MAX_DECIMALS):
        if all(_is_rounded(key.expected[i], values[i], decimals) for i in failing):
            hint = f"Your results are rounded to {decimals} decimal places. Return them unrounded."
            return Diagnosis("rounded", hint=hint)
    return None


def _is_rounded(expected: Any, value: Any, decimals: int) -> bool:
    return not compare(map_floats(lambda x: round(x, decimals), expected), value, _EXACTLY)


def is_constant(key: AnswerKey, values: list[Any]) -> Diagnosis | None:
    if len(key.ordinary) < ENOUGH_CASES or type(first := plain(values[key.ordinary[0]])) is Raised:
        return None
    if any(compare(first, values[index], _EXACTLY) for index in key.ordinary):
        return None
    hint = "It returns the same value for every input. Use the parameters, not the example's data."
    return Diagnosis("same value for every input", hint=hint)


def fingerprint(key: AnswerKey, values: list[Any]) -> str:
    """Equal for answers that give the same results, but for the last digits."""
    sample = key.ordinary[:: 1 + len(key.ordinary) // FINGERPRINT_CASES]
    results = map_floats(lambda x: float(f"{x:.5g}"), plain([values[index] for index in sample]))
    return hashlib.sha256(literal(results).encode()).hexdigest()[:16]
