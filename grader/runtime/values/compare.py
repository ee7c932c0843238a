"""Whether a returned value is the expected one, and if not, the first thing that differs.

Both sides are plain data. The stages are presence, kind, shape, keys and numbers.
"""

import cmath
from collections.abc import Iterable
from typing import Any, NamedTuple

from .plain import Opaque, Raised

NEAR_ZERO = 1e-9
WHOLE_NUMBER_SLACK = 1e-12

NUMBERS = (float, int, bool, complex)
SEQUENCES = (list, tuple)


class Tolerance(NamedTuple):
    """A float is right within `relative` times the expected value, or within `absolute`.

    There is no absolute tolerance by default, or 0 would pass for any tiny value. Only an expected
    0, of which no share is any use, is met by anything within NEAR_ZERO.
    """

    relative: float = 1e-6
    absolute: float = 0


class Difference(NamedTuple):
    stage: str  # "presence", "kind", "shape", "keys" or "value"
    expected: Any
    returned: Any
    path: tuple[Any, ...] = ()  # the indexes and keys that lead to the two parts


def compare(expected: Any, returned: Any, tolerance: Tolerance) -> Difference | None:
    kind, returned_kind = type(expected), type(returned)
    if kind in NUMBERS and returned_kind in NUMBERS:
        if expected == returned or _close(expected, returned, tolerance):
            return None
        return Difference("value", expected, returned)
    if kind is Raised or returned_kind is Raised:
        if kind is returned_kind and expected.kinds[0] in returned.kinds:
            return None
        return Difference("presence", expected, returned)
    if kind is returned_kind and kind is not Opaque and expected == returned:
        return None
    if kind in SEQUENCES and returned_kind in SEQUENCES:
        if len(expected) != len(returned):
            return Difference("shape", expected, returned)
        return _compare_parts(range(len(expected)), expected, returned, tolerance)
    if kind is not returned_kind:
        return Difference(_stage_of_unlike(expected, returned), expected, returned)
    if kind is dict:
        if expected.keys() != returned.keys():
            return Difference("keys", expected, returned)
        return _compare_parts(expected, expected, returned, tolerance)
    if kind is frozenset:
        return (
            None
            if _same_members(expected, returned, tolerance)
            else Difference("keys", expected, returned)
        )
    return Difference("value", expected, returned)


def _close(expected: Any, returned: Any, tolerance: Tolerance) -> bool:
    relative, absolute = tolerance
    if type(expected) in (int, bool):  # a count that is off by one is wrong, however large
        if type(returned) in (int, bool) and not absolute:
            return False
        relative = WHOLE_NUMBER_SLACK
    if expected != expected:
        return bool(returned != returned)
    try:
        return cmath.isclose(
            expected, returned, rel_tol=relative, abs_tol=absolute or (0 if expected else NEAR_ZERO)
        )
    except OverflowError:  # an int past the largest float
        return False


def _compare_parts(
    keys: Iterable[Any], expected: Any, returned: Any, tolerance: Tolerance
) -> Difference | None:
    for key in keys:
        if difference := compare(expected[key], returned[key], tolerance):
            return difference._replace(path=(key, *difference.path))
    return None


def _same_members(expected: frozenset[Any], returned: frozenset[Any], tolerance: Tolerance) -> bool:
    if len(expected) != len(returned):
        return False
    try:  # Floats that differ in the last digit still line up once sorted.
        return not compare(sorted(expected - returned), sorted(returned - expected), tolerance)
    except TypeError:
        return False


def _stage_of_unlike(expected: Any, returned: Any) -> str:
    if returned is None:
        return "presence"
    numeric = (*NUMBERS, *SEQUENCES)
    return "shape" if type(expected) in numeric and type(returned) in numeric else "kind"
