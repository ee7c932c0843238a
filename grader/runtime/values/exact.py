"""Exact types. Usually a tuple or an array will do for a list, and 1.0 for 1.

Where that is not so, `Typed` records what type a value had, and `ExactType` requires that type.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .arrays import array_expression
from .compare import compare
from .objects import Difference, Expression, Tolerance, Wrapper, rebuild

# A student's process names these. One such as U999999999 would make NumPy allocate gigabytes.
SAFE_DTYPE = r"bool|object|str|(u?int|float|complex)\d{1,3}|(datetime|timedelta)64\[\w+\]"
_EXACT = {"Fraction": "fractions.Fraction", "Decimal": "decimal.Decimal"}


@dataclass(frozen=True)
class Typed(Wrapper):
    """A built-in value that stands for one of another type, such as an array or a range."""

    tag = 11
    name: str
    dtype: str = ""  # NumPy's arrays and scalars have one
    shape: tuple[int, ...] = ()
    digits: str = ""  # of a Fraction or a Decimal

    @classmethod
    def note(cls, contents: Any, original: Any) -> Any:
        """`contents`, the built-in form of `original`, with the type of `original` recorded."""
        kind = type(original)
        if kind.__module__ == "numpy" and hasattr(kind, "dtype"):
            dtype = "str" if original.dtype.kind == "U" else original.dtype.name
            return cls(contents, kind.__name__, dtype, original.shape)
        if isinstance(original, type(contents)):  # a Counter is a dict
            return contents
        return cls(contents, kind.__name__, digits=str(original) if kind.__name__ in _EXACT else "")

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        return compare(self.contents, returned, tolerance)

    def expression(self) -> Any:
        if self.name != "ndarray" or not re.fullmatch(SAFE_DTYPE, self.dtype):
            return self.contents
        return array_expression(self.contents, self.dtype, self.shape)

    def rebuilt(self, namespace: Mapping[str, Any]) -> Any:
        value = rebuild(self.expression(), namespace)
        if self.name != "ndarray" and re.fullmatch(SAFE_DTYPE, self.dtype):
            return Expression("np.array", value, self.dtype).evaluate(namespace)[()]
        if self.name in _EXACT:
            return Expression(_EXACT[self.name], self.digits).evaluate(namespace)
        return set(value) if self.name == "set" else value


@dataclass(frozen=True)
class ExactType(Wrapper):
    """The rule `exact_type`."""

    tag = 12

    def __eq__(self, other: object) -> bool:
        return False  # equal contents, such as 1 and 1.0, are not enough

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        return compare(self.contents, returned, tolerance) or _other_type(self.contents, returned)


def _other_type(expected: Any, returned: Any) -> Difference | None:
    """The first part that has the wrong type, in two values that are otherwise equal."""
    is_in_order = not _may_be_reordered(expected)
    (wanted, expected), (found, returned) = _named(expected), _named(returned)
    if wanted != found:
        sentence = f"the type is `{found[:80]}`, where `{wanted}` was expected"
        return Difference("rule", sentence, returned)
    if type(expected) is not type(returned):
        return None
    if type(expected) is dict:
        keys = [key for key in expected if key in returned]
    elif type(expected) in (list, tuple) and wanted != "ndarray":
        # In any order, we cannot tell which item is which, unless all have the same type.
        is_known = is_in_order or len({_named(item)[0] for item in expected}) == 1
        keys = list(range(len(expected) if is_known else 0))
    else:
        return None
    differences = ((key, _other_type(expected[key], returned[key])) for key in keys)
    return next((difference.under(key) for key, difference in differences if difference), None)


def _may_be_reordered(value: Any) -> bool:
    return isinstance(value, Wrapper) and (value.reorders or _may_be_reordered(value.contents))


def _named(value: Any) -> tuple[str, Any]:
    """Its type's name, and itself unwrapped. A NumPy scalar counts as the Python value in it."""
    while isinstance(value, Wrapper):
        if type(value) is Typed and (value.name == "ndarray" or not value.dtype):
            return value.name, value.contents
        value = value.contents
    return getattr(value, "type_name", type(value).__name__), value
