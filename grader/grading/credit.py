"""What a question's results earn. Points come from passing every case, never from a fraction."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from grader.grading.answer_key import AnswerKey
from grader.records.suite import Misconception
from grader.runtime.calling import FORBIDDEN
from grader.runtime.values.compare import compare
from grader.runtime.values.plain import Opaque, Raised, leaves

NO_RESULT = Opaque("no result")  # stands in for a case that the submission did not get through


class Slip(NamedTuple):
    """A nearly right answer: the indexes of the cases that it fails, by why they are forgiven."""

    slightly_off: list[int]
    large: list[int]
    edges: list[int]


class Assessment(NamedTuple):
    share: float  # of the question's points
    failing: Sequence[int] = ()  # the cases that cost the points, smallest first
    only_edges: bool = False
    misconception: Misconception | None = None
    slip: Slip | None = None


def assess(key: AnswerKey, values: list[Any]) -> Assessment:
    failing = key.failing(values)
    if not failing:
        return Assessment(1)
    if forbidden := [index for index in failing if _is_forbidden(values[index])]:
        return Assessment(0, forbidden)
    cases = key.question.cases
    ordinary = [index for index in failing if cases[index].edge is None]
    if key.ordinary and not ordinary:
        explanation = _sole_explanation(key, values, failing, range(len(cases)))
        return Assessment(1 - key.question.edge_penalty, failing, True, explanation)
    explanation = _sole_explanation(key, values, ordinary, key.ordinary)
    if explanation:
        return Assessment(explanation.credit, ordinary or failing, False, explanation)
    return _slip(key, values, failing, ordinary) or Assessment(0, ordinary or failing)


def _slip(
    key: AnswerKey, values: list[Any], failing: Sequence[int], ordinary: Sequence[int]
) -> Assessment | None:
    question, tolerance, slip = key.question, key.slip_tolerance, Slip([], [], [])
    for index in failing:
        case = question.cases[index]
        if tolerance and not compare(key.expected[index], values[index], tolerance):
            slip.slightly_off.append(index)
        elif case.large and key.has_enough_small_cases:
            slip.large.append(index)
        elif case.edge and ordinary:
            slip.edges.append(index)
        else:
            return None
    lost = question.slip_penalty + question.edge_penalty * bool(slip.edges)
    return Assessment(max(0, 1 - lost), ordinary or failing, slip=slip)


def explanations(
    key: AnswerKey, values: list[Any], failing: Sequence[int], among: Sequence[int]
) -> Iterator[Misconception]:
    """The misconceptions that give the same values as the student on the cases `among`."""
    for misconception in key.question.misconceptions:
        mistaken = key.mistaken[misconception.name]
        # Where a formula breaks down, one student gets an exception, the next NaN, and a third
        # guards against it. So such cases cannot rule a misconception out. It must still
        # explain at least one of the failures.
        if all(
            _agree(key, i, mistaken[i], values[i]) or _is_undefined(mistaken[i]) for i in among
        ) and any(_agree(key, i, mistaken[i], values[i]) for i in failing):
            yield misconception


def _sole_explanation(
    key: AnswerKey, values: list[Any], failing: Sequence[int], among: Sequence[int]
) -> Misconception | None:
    if any(values[index] is NO_RESULT for index in failing):
        return None
    found = list(explanations(key, values, failing, among))
    return found[0] if len(found) == 1 else None


def _agree(key: AnswerKey, index: int, mistaken: Any, value: Any) -> bool:
    if _is_undefined(mistaken):
        return _is_undefined(value)
    if key.check:  # values vary, so compare what the check says of them
        said = [key.difference(index, result) for result in (mistaken, value)]
        first, second = (d and (d.stage, d.expected) for d in said)
        return first == second
    return compare(mistaken, value, key.question.tolerance) is None


def _is_undefined(value: Any) -> bool:
    if type(value) is Raised:
        return "NotImplementedError" not in value.kinds
    return any(type(leaf) is float and not math.isfinite(leaf) for leaf in leaves(value))


def _is_forbidden(value: Any) -> bool:
    return type(value) is Raised and value.kinds[0] == FORBIDDEN
