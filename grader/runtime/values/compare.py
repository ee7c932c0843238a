"""Whether a returned value is the expected one, and if not, the first thing that differs.

Both sides are plain data. In order, we ask whether there is a value at all, and whether it has the
right kind, shape, keys and values.
"""

import cmath
import functools
import itertools
import math
import operator
from collections.abc import Iterable
from typing import Any

from .grids import first_differing_line
from .matching import match
from .objects import Difference, Opaque, PlainObject, Raised, Tolerance, Wrapper, leaves, unwrapped

__all__ = ["Difference", "Tolerance", "compare"]

NEAR_ZERO = 1e-9  # how far from an expected 0 a number may be
ROUNDING = 1e-12  # the relative error that is allowed in a whole number or a key
LONG = 20  # from this many items, it pays to look for differences with `map`, which runs in C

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
            keys, values = list(expected), list(returned.values())
            pairs = match_labels(keys, list(returned)) if len(keys) == len(values) else {}
            if not len(pairs) == len(keys) == len(values):
                return Difference("keys", expected, returned)
            returned = {keys[index]: values[place] for index, place in pairs.items()}
        return _compare_parts(expected, expected, returned, tolerance)
    return _compare_others(expected, returned, tolerance)


def match_items(expected: list[Any], returned: list[Any], tolerance: Tolerance) -> dict[int, int]:
    """Pairs of indexes at which the two lists have the same item, within the tolerance."""
    return match(expected, returned, lambda a, b: not compare(a, b, tolerance))


def match_labels(expected: list[Any], returned: list[Any]) -> dict[int, int]:
    """Pairs of indexes at which the two lists have the same label. Repeats pair up in order."""
    if expected == returned:
        return {index: index for index in range(len(expected))}
    free: dict[Any, list[int]] = {}
    for place in reversed(range(len(returned))):
        free.setdefault(returned[place], []).append(place)
    pairs = {index: free[label].pop() for index, label in enumerate(expected) if free.get(label)}
    if unpaired := [index for index in range(len(expected)) if index not in pairs]:
        # Allow for rounding: 0.1 + 0.2 is the label 0.3, and 0.1 + 0.2 - 0.3 is the label 0.
        floats = [abs(leaf) for leaf in leaves(expected) if type(leaf) is float]
        tolerance = Tolerance(ROUNDING, ROUNDING * max(filter(math.isfinite, floats), default=0))
        spare = sorted(itertools.chain(*free.values()))
        near = match_items([expected[i] for i in unpaired], [returned[i] for i in spare], tolerance)
        pairs |= {unpaired[index]: spare[place] for index, place in near.items()}
    return pairs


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
        is_right = len(match_items(missing, extra, tolerance)) == len(missing) == len(extra)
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
    if expected != expected:  # NaN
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
