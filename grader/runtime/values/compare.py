"""Whether a returned value is the expected one, and if not, the first thing that differs.

Both sides are plain data. The stages are presence, kind, shape, keys and numbers.
"""

import cmath
import functools
import itertools
import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any

from .grids import first_differing_line
from .matching import match
from .objects import Difference, Opaque, PlainObject, Raised, Tolerance, Wrapper, leaves, unwrapped

__all__ = ["NUMBERS", "SEQUENCES", "Difference", "Tolerance", "compare", "match_labels"]

NEAR_ZERO = 1e-9
ROUNDING = 1e-12  # the relative error that is allowed in a whole number or a key
LONG = 20  # items, from which it pays to screen two sequences at C speed

NUMBERS = (float, int, bool, complex)
SEQUENCES = (list, tuple)


def compare(expected: Any, returned: Any, tolerance: Tolerance) -> Difference | None:
    kind, returned_kind = type(expected), type(returned)
    if kind is float is returned_kind and math.isclose(expected, returned, rel_tol=tolerance[0]):
        return None  # the commonest case of all
    if kind in NUMBERS and returned_kind in NUMBERS:
        if expected == returned or _close(expected, returned, tolerance):
            return None
        return Difference("value", expected, returned)
    if kind is returned_kind and kind is not Opaque and expected == returned:
        return None
    if kind in SEQUENCES and returned_kind in SEQUENCES:
        if len(expected) != len(returned):
            return Difference("shape", expected, returned)
        count = len(expected)
        indexes = range(count) if count < LONG else _suspects(expected, returned, tolerance)
        return _compare_parts(indexes, expected, returned, tolerance)
    if kind is dict and returned_kind is dict:
        if expected.keys() != returned.keys():
            has_as_many = len(expected) == len(returned)
            if not has_as_many or None in (places := match_labels([*expected], [*returned])):
                return Difference("keys", expected, returned)
            values = list(returned.values())
            returned = {key: values[i or 0] for key, i in zip(expected, places, strict=True)}
        return _compare_parts(expected, expected, returned, tolerance)
    return _compare_others(expected, returned, tolerance)


def match_labels(expected: Sequence[Any], returned: Sequence[Any]) -> list[int | None]:
    """Where each expected key or label is in `returned`. Repeated ones pair up in order."""
    if expected == returned:
        return list(range(len(expected)))
    free: dict[Any, list[int]] = {}
    for place in reversed(range(len(returned))):
        free.setdefault(returned[place], []).append(place)
    places = [free[label].pop() if free.get(label) else None for label in expected]
    lost = [index for index, place in enumerate(places) if place is None]
    if lost:  # 0.1 + 0.2 is the key 0.3, and what is left of 0.1 + 0.2 - 0.3 is the key 0
        floats = [abs(leaf) for leaf in leaves(list(expected)) if type(leaf) is float]
        tolerance = Tolerance(ROUNDING, ROUNDING * max(filter(math.isfinite, floats), default=0))
        left = sorted(itertools.chain(*free.values()))
        wanted, spare = [expected[i] for i in lost], [returned[i] for i in left]
        pairs = match(wanted, spare, lambda a, b: not compare(a, b, tolerance))
        for index, place in pairs.items():
            places[lost[index]] = left[place]
    return places


def _compare_others(expected: Any, returned: Any, tolerance: Tolerance) -> Difference | None:
    if isinstance(expected, Wrapper):
        return expected.compare(returned, tolerance)
    if isinstance(returned, Wrapper):
        return compare(expected, unwrapped(returned), tolerance)
    kind, returned_kind = type(expected), type(returned)
    if kind is Raised or returned_kind is Raised or returned is None:
        is_right = kind is returned_kind and expected.kinds[0] in returned.kinds
        return None if is_right else Difference("presence", expected, returned)
    if isinstance(expected, PlainObject):
        return expected.compare(returned, tolerance)
    if isinstance(returned, PlainObject) and (bare := returned.unlabelled()) is not returned:
        return compare(expected, bare, tolerance)
    if kind is not returned_kind:
        are_numeric = {kind, returned_kind} <= {*NUMBERS, *SEQUENCES}
        return Difference("shape" if are_numeric else "kind", expected, returned)
    if kind is frozenset:
        missing, extra = list(expected - returned), list(returned - expected)
        pairs = match(missing, extra, lambda a, b: not compare(a, b, tolerance))
        is_right = len(pairs) == len(missing) == len(extra)
        return None if is_right else Difference("keys", expected, returned)
    if kind is str and "\n" in expected:
        return first_differing_line(expected.split("\n"), returned.split("\n"))
    return Difference("value", expected, returned)


def _close(expected: Any, returned: Any, tolerance: Tolerance) -> bool:
    relative, absolute = tolerance
    if type(expected) in (int, bool):  # a count that is off by one is wrong, however large
        if type(returned) in (int, bool) and not absolute:
            return False
        relative = ROUNDING
    if expected != expected:
        return bool(returned != returned)
    try:
        return cmath.isclose(
            expected, returned, rel_tol=relative, abs_tol=absolute or (0 if expected else NEAR_ZERO)
        )
    except OverflowError:  # an int past the largest float
        return False


def _suspects(expected: Any, returned: Any, tolerance: Tolerance) -> Iterable[int]:
    """The indexes at which two sequences of one length may differ."""
    if {*map(type, expected), *map(type, returned)} == {float}:
        close = functools.partial(math.isclose, rel_tol=tolerance[0], abs_tol=tolerance[1])
        unlike = map(operator.not_, map(close, expected, returned))
    else:
        unlike = map(operator.ne, expected, returned)
    return itertools.compress(itertools.count(), unlike)


def _compare_parts(
    keys: Iterable[Any], expected: Any, returned: Any, tolerance: Tolerance
) -> Difference | None:
    for key in keys:
        if difference := compare(expected[key], returned[key], tolerance):
            return difference.under(key)
    return None
