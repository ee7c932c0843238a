"""Whatever a function returns, reduced to plain data that can be sent, compared and shown.

Plain data is None, numbers, text, bytes, lists, tuples, sets and dicts, and the two records below.
It has no methods of the student's left, so nothing in it can claim to equal anything.
"""

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass
from numbers import Integral, Number
from typing import Any

ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes})
MAX_DEPTH = 50


@dataclass(frozen=True)
class Raised:
    """An exception in place of a value."""

    kinds: tuple[str, ...]  # its class's name, then those of its bases
    message: str = ""

    @property
    def last_line(self) -> str:
        """As a traceback ends."""
        return f"{self.kinds[0]}: {self.message}".removesuffix(": ")

    @classmethod
    def of(cls, error: BaseException) -> "Raised":
        message = ""
        with contextlib.suppress(Exception):  # its class may be the student's own
            message = str(error)[:500].encode(errors="backslashreplace").decode()
        return cls(tuple(kind.__name__[:100] for kind in type(error).__mro__[:-1]), message)


@dataclass(frozen=True)
class Opaque:
    """A value that has no plain form. It equals no expected value."""

    description: str


def plain(value: Any) -> Any:
    """A copy of `value` as plain data. Arrays become lists; exact numbers become floats."""
    if type(value) in ATOMS:
        return value
    try:
        return _plain(value, MAX_DEPTH)
    except RecursionError:
        return Opaque(f"a value nested more than {MAX_DEPTH} deep")
    except MemoryError:
        raise
    except Exception:
        return _opaque(value)


def _plain(value: Any, depth: int) -> Any:
    kind = type(value)
    if kind in ATOMS:
        return value
    if depth == 0:
        raise RecursionError
    if kind is list or kind is tuple:
        return kind(_each(value, depth))
    if kind is dict:
        if ATOMS.issuperset(map(type, value)) and ATOMS.issuperset(map(type, value.values())):
            return value.copy()
        return dict(zip(_each(value, depth), _each(value.values(), depth), strict=True))
    if isinstance(value, float):
        return float(value)
    if kind is Raised or kind is Opaque:
        return value
    if hasattr(kind, "tolist") and type(listed := value.tolist()) is not kind:  # NumPy, pandas
        return _plain(listed, depth - 1)
    if hasattr(kind, "to_numpy"):  # a data frame
        return _plain(value.to_numpy(), depth - 1)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Number):
        return _number(value)
    if isinstance(value, Mapping):
        return _plain(dict(value), depth)
    if isinstance(value, Set):
        return frozenset(_each(value, depth))
    if isinstance(value, Sequence | ValuesView):
        return _plain(tuple(value) if isinstance(value, tuple) else list(value), depth)
    return _opaque(value)


def _each(items: Iterable[Any], depth: int) -> Iterable[Any]:
    if ATOMS.issuperset(map(type, items)):
        return items
    return [_plain(item, depth - 1) for item in items]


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


def map_floats(change: Callable[[float], float], value: Any) -> Any:
    """A copy of the value with each float in its lists, tuples and dicts changed."""
    kind = type(value)
    if kind is float:
        return change(value)
    if kind is list or kind is tuple:
        return kind(map_floats(change, item) for item in value)
    if kind is dict:
        return {key: map_floats(change, item) for key, item in value.items()}
    return value


def leaves(value: Any) -> Iterator[Any]:
    """What its lists, tuples and dicts hold, in the order in which `map_floats` meets it."""
    pending = [value]
    while pending:
        kind = type(item := pending.pop())
        if kind is list or kind is tuple or kind is dict:
            pending.extend(reversed(item.values() if kind is dict else item))
        else:
            yield item
