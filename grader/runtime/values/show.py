"""Values and calls written out for a person: in full to paste, shortened to read, or as a table."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

from .plain import Opaque, Raised

SHORT = 400  # a text up to this long is shown whole
MAX_TABLE_ROWS = 30
MAX_TABLE_COLUMNS = 8


def literal(value: Any, items: int | None = None) -> str:
    """Python source for the value. With `items`, longer collections are cut to that many."""
    kind = type(value)
    if kind is float:
        return repr(value) if math.isfinite(value) else f"float('{value}')"
    if kind is int and value.bit_length() > 1000:  # Python refuses to print huge decimals
        return hex(value) if items is None else f"<an integer of {value.bit_length():,} bits>"
    if kind in (str, bytes) and items is not None and len(value) > 10 * items:
        return f"{value[: 10 * items]!r}… ({len(value):,} characters)"
    if kind is list:
        return f"[{_members(value, items)}]"
    if kind is tuple:
        return f"({_members(value, items)}{',' * (len(value) == 1)})"
    if kind in (set, frozenset):
        members = sorted(_hashable(member, items) for member in value)
        return f"{{{_cut(members, len(value), items)}}}" if value else "set()"
    if kind is dict:
        pairs = (f"{_hashable(k, items)}: {literal(v, items)}" for k, v in value.items())
        return f"{{{_cut(pairs, len(value), items)}}}"
    if kind is Raised:
        return f"raises {value.kinds[0]}"
    if kind is Opaque:
        return f"<{value.description}>"
    if hasattr(kind, "bit_generator"):
        return f"np.random.default_rng({value.bit_generator.seed_seq.entropy})"
    if hasattr(kind, "dtype"):
        return _array(value, items)
    return repr(value)


def short(value: Any) -> str:
    """The value whole if that is short, else with its collections cut until it is."""
    for items in (40, 12, 4, 2):
        if len(text := literal(value, items)) <= SHORT:
            return text
    return text if len(text) <= 2 * SHORT else f"{text[: 2 * SHORT]}…"


def call(name: str, arguments: Sequence[Any], *, whole: bool = False) -> str:
    return f"{name}({', '.join(map(literal if whole else short, arguments))})"


def table(value: Any) -> tuple[tuple[str, ...], ...]:
    """The value as a header and rows, if it is a small collection of like collections."""
    if type(value) not in (list, tuple, dict) or not 0 < len(value) <= MAX_TABLE_ROWS:
        return ()
    rows = _labelled(value)
    if not all(type(row) in (list, dict) and row for row in rows.values()):
        return ()
    cells = [_labelled(row) for row in rows.values()]
    columns = list(cells[0])
    if len(columns) > MAX_TABLE_COLUMNS or any(row.keys() != cells[0].keys() for row in cells):
        return ()
    if any(type(cell) in (list, dict) for row in cells for cell in row.values()):
        return ()
    body = (
        (short(label), *(short(row[column]) for column in columns))
        for label, row in zip(rows, cells, strict=True)
    )
    return (("", *map(short, columns)), *body)


def _labelled(collection: Any) -> dict[Any, Any]:
    return collection if type(collection) is dict else dict(enumerate(collection))


def _hashable(value: Any, items: int | None) -> str:
    """A key or a member of a set, where braces would not do for a frozenset."""
    if type(value) is tuple:
        parts = (_hashable(part, items) for part in value)
        return f"({_cut(parts, len(value), items)}{',' * (len(value) == 1)})"
    text = literal(value, items)
    return f"frozenset({text})" if type(value) is frozenset else text


def _members(values: Any, items: int | None) -> str:
    return _cut((literal(value, items) for value in values), len(values), items)


def _cut(texts: Iterable[str], count: int, items: int | None) -> str:
    rest = f", … ({count:,} in all)" if items is not None and count > items else ""
    return ", ".join(itertools.islice(texts, items)) + rest


def _array(array: Any, items: int | None) -> str:
    if not array.size:
        return f"np.empty({array.shape}, dtype='{array.dtype}')"
    is_inferred = array.dtype.kind == "U" or str(array.dtype) in ("float64", "int64", "bool")
    dtype = "" if is_inferred else f", dtype='{array.dtype}'"
    return f"np.array({literal(array.tolist(), items)}{dtype})"
