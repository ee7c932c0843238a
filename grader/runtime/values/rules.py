"""Other ways to compare. A rubric wraps an expected value in one, or any part of that value."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from .compare import SEQUENCES, compare, match_items
from .exact import ExactType
from .grids import Location, first_differing_line, tidy_lines
from .matching import sorted_indexes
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
    """A value with a tolerance of its own, in place of the question's."""
    if min(relative, absolute) < 0:
        raise ValueError("a tolerance must be 0 or more")
    return Within(value, float(relative), float(absolute))


@dataclass(frozen=True)
class AnyOrder(Wrapper):
    tag = 20
    reorders = True

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        if (difference := compare(self.contents, returned, tolerance)) is None:
            return None  # the same order is common, and much quicker to confirm
        expected, found = unwrapped(self.contents), unwrapped(returned)
        if type(expected) is type(found) is Table and not expected.has_row_labels:
            return _rows_in_any_order(expected, found, tolerance)
        is_labelled = type(expected) is Table and expected.has_labels
        if not is_labelled and (wanted := _items(expected)) and (given := _items(found)):
            return _unmatched("item", wanted, given, tolerance)
        return difference


@dataclass(frozen=True)
class AnyLabels(Wrapper):
    tag = 21
    reorders = True

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        if not (pairs := _paired(self.contents, returned)):
            return compare(self.contents, returned, tolerance)
        # Rename each label to the index of its first item: 'bba' and [7, 7, 3] both give [0, 0, 2].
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
    """The items of a sequence, each with the sequence's own tolerance. Empty for anything else."""
    if type(value) is Within:
        return [replace(value, contents=item) for item in _items(value.contents)]
    value = unwrapped(value)
    value = value.unlabelled() if isinstance(value, PlainObject) else value
    return list(value) if type(value) in SEQUENCES else []


def _paired(expected: Any, returned: Any) -> dict[Any, tuple[Any, Any]]:
    """The expected and returned item under each key, label or index. Empty if the keys differ."""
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
    """Wrap inside any `within` or `exact_type`, so that the rules can be nested either way."""
    if type(value) in (Within, ExactType):
        return replace(value, contents=_innermost(value.contents, wrap))
    return wrap(value)


def _unmatched(
    noun: str, expected: list[Any], returned: list[Any], tolerance: Tolerance
) -> Difference | None:
    if len(expected) != len(returned):
        sentence = f"the number of {noun}s is {len(returned):,}, not {len(expected):,}"
        return Difference("rule", sentence, returned)
    if (index := _unpaired(expected, returned, tolerance)[0]) is None:
        return None
    is_there = any(not compare(expected[index], item, tolerance) for item in returned)
    fault = "occurs too few times" if is_there else "is missing"
    sentence = f"any order will do, but the {noun} {short(expected[index])} {fault}"
    return Difference("rule", sentence, returned)


def _unpaired(
    expected: list[Any], returned: list[Any], tolerance: Tolerance
) -> tuple[int | None, set[int]]:
    """The indexes of the first expected item with no partner, and of the spare returned ones."""
    pairs = match_items(expected, returned, tolerance)
    spare = set(range(len(returned))).difference(pairs.values())
    lost = next(i for i in sorted_indexes(expected) if i not in pairs) if spare else None
    return lost, spare


def _rows_in_any_order(expected: Table, found: Table, tolerance: Tolerance) -> Difference | None:
    across = expected.match_columns(found)
    if isinstance(across, Difference):
        return across
    wanted, given = expected.rows(range(len(across))), found.rows(across)
    if len(wanted) != len(given):
        return _unmatched("row", wanted, given, tolerance)
    lost, spare = _unpaired(wanted, given, tolerance)
    if lost is None:
        return None

    def wrong_cells(row: int) -> list[bool]:
        cells = zip(wanted[lost], given[row], strict=True)
        return [bool(compare(a, b, tolerance)) for a, b in cells]

    closest = min(spare, key=lambda row: (sum(wrong := wrong_cells(row)), wrong))
    column = wrong_cells(closest).index(True)
    draw = partial(expected.grid, lost, column), partial(found.grid, closest, across[column])
    sentence = "an expected row differs from your closest one. Any order of rows will do"
    return Difference("rule", sentence, found, (Location("the marked cell", *draw),))


def _components(parts: list[Any], ways: tuple[str | None, ...]) -> list[Any] | None:
    """The parts regrouped by component, or None if they do not fit together.

    For (weights, means), that is [(weight 0, mean 0), (weight 1, mean 1), ...].
    """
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
