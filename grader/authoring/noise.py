"""Telling a tiny expected value from rounding error around zero.

A likelihood of 1e-60 must be matched to its digits. The 2e-17 that is left of 0.1 + 0.2 - 0.3 must
not be, or summing in another order would fail. Nudging the arguments tells the two apart: a real
value hardly moves, while noise changes altogether.
"""

import math
from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import numpy as np

from grader.records import codec
from grader.runtime.values.plain import leaves, map_floats

TINY = 1e-10
NUDGE = 1e-13


def without_noise(function: Callable[[Sequence[Any]], Any], encoded_arguments: bytes) -> Any:
    """The function's value, with 0 wherever that is what it would be in exact arithmetic."""
    value = function(codec.decode_arguments(encoded_arguments))
    floats = _floats(value)
    if not any(0 < abs(number) < TINY for number in floats):
        return value
    random = Random(0)
    nudged = _floats(
        function([_nudged(a, random) for a in codec.decode_arguments(encoded_arguments)])
    )
    if len(nudged) != len(floats):
        return value
    others = iter(nudged)

    def settle(number: float) -> float:
        is_steady = math.isclose(number, next(others), rel_tol=1e-3)
        return 0.0 if abs(number) < TINY and not is_steady else number

    return map_floats(settle, value)


def _floats(value: Any) -> list[float]:
    return [leaf for leaf in leaves(value) if type(leaf) is float]


def _nudged(argument: Any, random: Random) -> Any:
    def nudge(number: float) -> float:
        return number * (1 + NUDGE * random.uniform(-1, 1))

    if isinstance(argument, np.ndarray) and argument.dtype == np.float64:
        return np.reshape(map_floats(nudge, argument.tolist()), argument.shape)
    return map_floats(nudge, argument)
