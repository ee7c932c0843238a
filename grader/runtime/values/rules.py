"""Other ways to compare. A rubric wraps an expected value in one, or any part of that value."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from .compare import SEQUENCES, compare
from .exact import ExactType
from .grids import Spot, first_differing_line, tidy_lines
from .matching import match, sorted_indexes
from .objects import ATOMS, Difference, PlainObject, Tolerance, Wrapper, unwrapped
from .show import literal, short
from .tables import Table


def any_order(items: Any) -> Any:
    """The same items of a sequence, or rows of a table, each as often, in any order."""
    return _innermost(items, AnyOrder)


def any_labels(labels: Any) -> Any:
    """The same groups under any names, as the labels of clusters are."""
    return AnyLabels(labels)


def any_component_order(parts: Any, by: Sequence[str | None] = ()) -> Any:
    """Several parts, such as a mixture's weights and means, that may be renumbered together.

    `by` says how each part refers to the components: by its "rows" (the default), by its
    "columns", by holding their numbers as "labels", or not at all (None).
    """
    if not {*by} <= {"rows", "columns", "labels", None}:
        raise ValueError('by takes one of "rows", "columns", "labels" or None for each part')
    return _innermost(parts, lambda inner: AnyComponentOrder(inner, tuple(by)))


def exact_type(value: Any) -> Any:
    """The same types all the way down: a list and not a tuple, an int and not a float."""
    return ExactType(value)


def rows_in_order(table: Any) -> Any:
    """A table whose rows must be in this order, even though they have labels."""
    return _innermost(table, lambda inner: RowRule(inner, by_label=False))


def rows_by_label(table: Any) -> Any:
    """A table whose rows go by their labels, even though those look like row numbers."""
    return _innermost(table, lambda inner: RowRule(inner, by_label=True))


def as_text(value: Any, *, case: bool = True, spaces: bool = True) -> Any:
    """Text, whatever its line endings, spaces at the ends of lines, and blank lines around it.

    `case=False` ignores letter case. `spaces=False` ignores indentation and repeated spaces.
    """
    if type(value) in SEQUENCES:
        return type(value)(as_text(item, case=case, spaces=spaces) for item in value)
    return Text(value, case, spaces)


def within(value: Any, *, relative: float = Tolerance().relative, absolute: float = 0) -> Any:
    """A value with a tolerance of its own. No tiny number in it is taken for rounding noise."""
    if min(relative, absolute) < 0:
        raise ValueError("a tolerance must be 0 or more")
    return Within(value, float(relative), float(absolute))


@dataclass(frozen=True)
class AnyOrder(Wrapper):
    tag = 20
    reorders = True

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        expected, found = unwrapped(self.contents), unwrapped(returned)
        if type(expected) is type(found) is Table and not expected.has_row_labels:
            return _rows_in_any_order(expected, found, tolerance)
        is_labelled = type(expected) is Table and expected.has_labels
        if not is_labelled and (wanted := _items(expected)) and (given := _items(found)):
            return _unmatched("item", wanted, given, tolerance)
        return compare(self.contents, returned, tolerance)


@dataclass(frozen=True)
class AnyLabels(Wrapper):
    tag = 21
    reorders = True

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        if not (pairs := _paired(self.contents, returned)):
            return compare(self.contents, returned, tolerance)
        # Two labellings are alike if each item's group starts at the same item in both.
        places = list(pairs)
        wanted, given = (_first_of_its_group(side) for side in zip(*pairs.values(), strict=True))
        for place, right, first in zip(places, wanted, given, strict=True):
            if right != first:
                both = f"the items at {short(places[min(right, first)])} and {short(place)}"
                groups = "one group" if right < first else "different groups"
                return Difference("rule", f"{both} belong in {groups}", returned)
        return None


@dataclass(frozen=True)
class AnyComponentOrder(Wrapper):
    tag = 22
    reorders = True
    by: tuple[str | None, ...]

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        pairs = _paired(self.contents, returned)
        ways = self.by or ("rows",) * len(pairs)
        wanted, given = (_components([pair[i] for pair in pairs.values()], ways) for i in (0, 1))
        if not wanted or not given:
            return compare(self.contents, returned, tolerance)
        for (place, pair), way in zip(pairs.items(), ways, strict=True):
            if way is None and (difference := compare(pair[0], pair[1], tolerance)):
                return difference.under(place)
        return _unmatched("component", wanted, given, tolerance)


@dataclass(frozen=True)
class RowRule(Wrapper):
    tag = 23
    by_label: bool

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        expected, found = unwrapped(self.contents), unwrapped(returned)
        if type(expected) is type(found) is Table:
            return expected.compare(found, tolerance, self.by_label)
        return compare(self.contents, returned, tolerance)


@dataclass(frozen=True)
class Text(Wrapper):
    tag = 24
    case: bool
    spaces: bool

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        if type(expected := unwrapped(self.contents)) is type(found := unwrapped(returned)) is str:
            return first_differing_line(tidy_lines(expected), tidy_lines(found), self._key)
        return compare(self.contents, returned, tolerance)

    def _key(self, line: str) -> str:
        line = line if self.spaces else " ".join(line.split())
        return line if self.case else line.casefold()


@dataclass(frozen=True)
class Within(Wrapper):
    tag = 25
    relative: float
    absolute: float

    def is_valid(self) -> bool:
        return self.relative >= 0 and self.absolute >= 0

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        return compare(self.contents, returned, Tolerance(self.relative, self.absolute))


def _items(value: Any) -> list[Any]:
    """Those of a sequence, or none."""
    if type(value) is Within:
        return [replace(value, contents=item) for item in _items(value.contents)]
    value = unwrapped(value)
    value = value.unlabelled() if isinstance(value, PlainObject) else value
    return list(value) if type(value) in SEQUENCES else []


def _paired(expected: Any, returned: Any) -> dict[Any, tuple[Any, Any]]:
    """The two sides' items, by key, label or index. There are none unless those agree."""
    sides = [unwrapped(expected), unwrapped(returned)]
    if type(sides[0]) is Table and sides[0].has_labels:
        are_series = all(type(side) is Table and side.is_series for side in sides)
        sides = [side.by_label() if are_series else {} for side in sides]
    elif not type(sides[0]) is type(sides[1]) is dict:
        sides = [dict(enumerate(_items(side))) for side in sides]
    wanted, given = sides
    if wanted.keys() != given.keys():
        return {}
    return {key: (wanted[key], given[key]) for key in wanted}


def _first_of_its_group(labels: Sequence[Any]) -> list[int]:
    firsts: dict[Any, int] = {}
    keys = (
        label if type(label) in ATOMS else (literal(label),) for label in map(unwrapped, labels)
    )
    return [firsts.setdefault(key, index) for index, key in enumerate(keys)]


def _innermost(value: Any, wrap: Callable[[Any], Any]) -> Any:
    """A tolerance or an exact type holds for the whole, whichever way round they are written."""
    if type(value) in (Within, ExactType):
        return replace(value, contents=_innermost(value.contents, wrap))
    return wrap(value)


def _unmatched(
    noun: str, expected: list[Any], returned: list[Any], tolerance: Tolerance
) -> Difference | None:
    if len(expected) != len(returned):
        sentence = f"the number of {noun}s is {len(returned):,}, not {len(expected):,}"
        return Difference("rule", sentence, returned)
    if (index := _first_lost(expected, returned, tolerance)[0]) is None:
        return None
    is_there = any(not compare(expected[index], item, tolerance) for item in returned)
    fault = "occurs too few times" if is_there else "is missing"
    sentence = f"any order will do, but the {noun} {short(expected[index])} {fault}"
    return Difference("rule", sentence, returned)


def _first_lost(
    expected: list[Any], returned: list[Any], tolerance: Tolerance
) -> tuple[int | None, set[int]]:
    """The first expected item that can have no partner, and the returned ones that are left."""
    pairs = match(expected, returned, lambda a, b: not compare(a, b, tolerance))
    spare = {*range(len(returned))} - {*pairs.values()}
    return next(i for i in sorted_indexes(expected) if i not in pairs) if spare else None, spare


def _rows_in_any_order(expected: Table, found: Table, tolerance: Tolerance) -> Difference | None:
    across = expected.match_columns(found)
    if isinstance(across, Difference):
        return across
    wanted, given = expected.rows(range(len(across))), found.rows(across)
    if len(wanted) != len(given):
        return _unmatched("row", wanted, given, tolerance)
    lost, spare = _first_lost(wanted, given, tolerance)
    if lost is None:
        return None

    def unlike(row: int) -> list[bool]:
        return [
            bool(compare(a, b, tolerance)) for a, b in zip(wanted[lost], given[row], strict=True)
        ]

    closest = min(spare, key=lambda row: (sum(cells := unlike(row)), cells))
    column = unlike(closest).index(True)
    draw = partial(expected.grid, lost, column), partial(found.grid, closest, across[column])
    sentence = "an expected row differs from your closest one. Any order of rows will do"
    return Difference("rule", sentence, found, (Spot("the marked cell", *draw),))


def _components(parts: list[Any], ways: tuple[str | None, ...]) -> list[Any] | None:
    """Each component's share of every part, or None if the parts do not fit together."""
    if len(parts) != len(ways):
        return None
    each = [(way, _items(part)) for way, part in zip(ways, parts, strict=True)]
    try:
        shares = [
            items if way == "rows" else list(zip(*map(_items, items), strict=True))
            for way, items in each
            if way in ("rows", "columns")
        ]
        numbers = range(len(shares[0]) if shares else 0)
        for labels in ([*map(unwrapped, items)] for way, items in each if way == "labels"):
            if not all(label in numbers for label in labels):
                return None
            shares.append([[i for i, label in enumerate(labels) if label == n] for n in numbers])
        return list(zip(*shares, strict=True)) or None
    except ValueError:  # their lengths differ
        return None
