"""Telling a tiny expected value from rounding error around zero.

An answer must match a likelihood of 1e-60 to several digits. It need not match the 6e-17 that
0.1 + 0.2 - 0.3 gives, or adding in another order would fail. To tell the two apart, we run the case
again with its float arguments and π changed very slightly, and with each operation rounded up or
down at random. A real value hardly moves, while noise changes completely.

A value that does not move at all was computed exactly, as 0.5**n is, and is kept. But if there are
no arguments, it may be noise that Python worked out in advance, so the rubric has to say which.
"""

import contextlib
import ctypes
import math
import platform
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random
from types import FrameType
from typing import Any

import numpy as np

from grader.records import codec
from grader.runtime.values.objects import leaves, map_floats, rebuild
from grader.runtime.values.rules import Within

TINY = 1e-10
SMALLEST_DOUBTFUL = 1e-20  # rounding error from ordinary numbers is larger than this
NUDGE = 1e-13
TRIALS = 12  # noise takes only a few values, so one trial often leaves it as it was
QUICK_TRIALS = 3  # the first trials round everything one way; the others trace, which is slow
TRACED_OPERATIONS = 2000  # after these, a trial stops tracing and keeps rounding one way

# FE_TONEAREST, FE_UPWARD and FE_DOWNWARD of <fenv.h>
_IS_ARM = platform.machine() in ("arm64", "aarch64")
_NEAREST, _UP, _DOWN = (0, 0x400000, 0x800000) if _IS_ARM else (0, 0x800, 0x400)


class MayBeNoise(Exception):
    """A tiny value that may be real or may be noise."""


def without_noise(
    function: Callable[[Sequence[Any]], Any],
    encoded_arguments: bytes,
    namespace: dict[str, Any] | None = None,
    *,
    raise_if_unsure: bool = False,
) -> Any:
    """The function's value, with 0 wherever that is what it would be in exact arithmetic.

    `namespace` holds the function's globals. Without `raise_if_unsure`, an unclear value is kept.
    """
    value = function(codec.decode_arguments(encoded_arguments, namespace))
    floats = _floats(value)
    tiny = {index for index, number in enumerate(floats) if 0 < abs(number) < TINY}
    doubtful = {index for index in tiny if abs(floats[index]) > SMALLEST_DOUBTFUL}
    noise, unmoved, random = set[int](), set(doubtful), Random(0)
    for trial in range(TRIALS):
        is_quick = trial < QUICK_TRIALS
        undecided = tiny if trial == 0 else (doubtful if is_quick else unmoved) - noise
        if not undecided:
            break
        arguments = _nudged(codec.describe_arguments(encoded_arguments), random, namespace)
        with _nudged_pi(namespace or {}, random), _random_rounding(random, trace=not is_quick):
            others = _floats(function(arguments))
        if len(others) == len(floats):
            noise |= {i for i in tiny if not math.isclose(floats[i], others[i], rel_tol=1e-3)}
            unmoved -= {i for i in tiny if floats[i] != others[i]}
    is_strict = raise_if_unsure and unmoved and not codec.describe_arguments(encoded_arguments)
    if is_strict and (unclear := {floats[i] for i in unmoved} - {*_with_own_tolerance(value)}):
        raise MayBeNoise(
            f"gives {min(unclear):.3g}, which may be real or rounding noise around 0. Say which: "
            "tolerance=Tolerance(absolute=1e-9) if it is noise, or absolute=1e-30 if it is real"
        )
    places = iter(range(len(floats)))
    return map_floats(lambda x: 0.0 if next(places) in noise else x, value) if noise else value


def _floats(value: Any) -> list[float]:
    return [leaf for leaf in leaves(value) if type(leaf) is float]


def _with_own_tolerance(value: Any) -> Iterator[float]:
    """The floats to which the rubric has given an absolute tolerance of their own."""
    for part in leaves(value, whole=Within):
        yield from _floats(part) if type(part) is Within and part.absolute else ()


def _nudged(arguments: Any, random: Random, namespace: Mapping[str, Any] | None) -> list[Any]:
    def nudge(number: float) -> float:
        return number * (1 + NUDGE * random.uniform(-1, 1))

    return [
        np.reshape(map_floats(nudge, argument.tolist()), argument.shape)
        if isinstance(argument, np.ndarray) and argument.dtype == np.float64
        else argument
        for argument in rebuild(map_floats(nudge, arguments), namespace)
    ]


@contextlib.contextmanager
def _nudged_pi(namespace: dict[str, Any], random: Random) -> Iterator[None]:
    """sin(π) is 1.2e-16 however it is rounded, since the error lies in the constant."""
    pi, nudged = math.pi, math.pi * (1 + NUDGE * random.uniform(-1, 1))
    scopes = [s for s in (vars(math), vars(np), namespace) if repr(s.get("pi")) == repr(pi)]
    for scope in scopes:
        scope["pi"] = nudged
    try:
        yield
    finally:
        for scope in scopes:
            scope["pi"] = pi


@contextlib.contextmanager
def _random_rounding(random: Random, *, trace: bool) -> Iterator[None]:
    """Round in one direction throughout, or with `trace` in a new one for each bytecode."""
    set_rounding = ctypes.CDLL(None).fesetround
    directions = iter(random.choices((_UP, _DOWN), k=TRACED_OPERATIONS if trace else 1))
    previous = sys.gettrace()

    def turn(frame: FrameType, event: str, _: Any) -> Any:
        frame.f_trace_opcodes = True
        if (direction := next(directions, None)) is None:
            sys.settrace(previous)
        else:
            set_rounding(direction)
        return turn

    set_rounding(next(directions))
    sys.settrace(turn if trace else previous)
    try:
        yield
    finally:
        sys.settrace(previous)
        set_rounding(_NEAREST)
