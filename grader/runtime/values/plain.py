"""Whatever a function returns, reduced to plain data that can be sent, compared and shown.

Plain data is None, numbers, text, bytes, lists, tuples, sets, dicts, and the kinds of PlainObject.
None of the student's classes is left in it, so an `__eq__` that always says yes gains nothing.
"""

import math
from collections.abc import Iterable, Mapping, Sequence, Set, ValuesView
from numbers import Integral, Number
from typing import Any

from .exact import ExactType, Typed
from .objects import ATOMS, KINDS, Opaque, PlainObject, Raised, leaves, map_floats, plain_kind

__all__ = ["Opaque", "Raised", "leaves", "map_floats", "plain"]

MAX_DEPTH = 50


def plain(value: Any, exact: bool = False) -> Any:
    """A copy of `value` as plain data. Arrays become lists; fractions and decimals become floats.

    With `exact`, each converted value also records its type, so that `rebuild` can restore it.
    """
    if type(value) in ATOMS:
        return value
    try:
        return _plain(value, MAX_DEPTH, exact)
    except RecursionError:
        return Opaque(f"a value nested more than {MAX_DEPTH} deep")
    except MemoryError:
        raise
    except Exception:
        return _opaque(value)


def _plain(value: Any, depth: int, exact: bool) -> Any:
    kind = type(value)
    if kind in ATOMS:
        return value
    if depth == 0:
        raise RecursionError
    if kind is list or kind is tuple:
        return kind(_each(value, depth, exact))
    if kind is dict:
        if ATOMS.issuperset(map(type, value)) and ATOMS.issuperset(map(type, value.values())):
            return value.copy()
        keys, values = _each(value, depth, False), _each(value.values(), depth, exact)
        return dict(zip(keys, values, strict=True))
    if not exact and isinstance(value, float):
        return float(value)
    if not exact and kind.__name__ == "ndarray" and value.dtype.char in "dflqi?":
        return value.tolist()  # which holds only numbers, so need not be looked through
    if (known := plain_kind(kind)) and not known.is_argument_only:
        return _plain(known.of(value), depth, exact)
    if isinstance(value, PlainObject) and KINDS[value.tag] is kind:
        return kind(*_each(vars(value).values(), depth, exact or kind is ExactType))
    built_in = _as_built_in(value, depth, exact)
    return Typed.note(built_in, value) if exact else built_in


def _as_built_in(value: Any, depth: int, exact: bool) -> Any:
    if hasattr(type(value), "tolist"):  # NumPy, and what imitates it
        if str(getattr(getattr(value, "dtype", None), "kind", "")) in ("M", "m"):
            # `tolist` would turn dates and durations in nanoseconds into ints.
            return _plain([*value] if value.ndim else value[()], depth - 1, False)
        if type(listed := value.tolist()) is not type(value):
            return _plain(listed, depth - 1, False)
    if hasattr(type(value), "to_numpy"):  # such as xarray's arrays
        return _plain(value.to_numpy(), depth - 1, False)
    if isinstance(value, str):
        return str.__str__(value)  # a real str, whatever the subclass overrides
    if isinstance(value, Number):
        return _number(value)
    if isinstance(value, Mapping):
        return _plain(dict(value), depth, exact)
    if isinstance(value, Set):
        return frozenset(_each(value, depth, False))
    if isinstance(value, Sequence | ValuesView):
        return _plain(tuple(value) if isinstance(value, tuple) else list(value), depth, exact)
    return _opaque(value)


def _each(items: Iterable[Any], depth: int, exact: bool) -> Iterable[Any]:
    if ATOMS.issuperset(map(type, items)):
        return items
    return [_plain(item, depth - 1, exact) for item in items]


def _number(value: Any) -> int | float:
    if isinstance(value, Integral):
        return int(value)
    try:
        nearest = float(value)
    except OverflowError:
        nearest = math.inf
    # Past 2**53 a float cannot hold a whole Fraction or Decimal, and an int can.
    return int(value) if abs(nearest) > 2**53 and abs(value) != math.inf else nearest


def _opaque(value: Any) -> Opaque:
    return Opaque(f"a {type(value).__name__[:80]} object")
