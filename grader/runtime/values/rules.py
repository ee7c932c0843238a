"""Other ways to compare. A rubric wraps an expected value in one, or any part of that value."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .compare import SEQUENCES, compare
from .exact import ExactType
from .grids import first_differing_line
from .matching import match, sorted_indexes
from .objects import Difference, PlainObject, Tolerance, Wrapper, unwrapped
from .show import literal, short
from .tables import Table


def any_order(items: Any) -> Any:
    """The same items of a sequence, or rows of a table, each as often, in any order."""
    return AnyOrder(items)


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
    return AnyComponentOrder(parts, tuple(by))


def exact_type(value: Any) -> Any:
    """The same types all the way down: a list and not a tuple, an int and not a float."""
    return ExactType(value)


def rows_in_order(table: Any) -> Any:
    """A table whose rows must be in this order, even though they have labels."""
    return RowRule(table, by_label=False)


def rows_by_label(table: Any) -> Any:
    """A table whose rows go by their labels, even though those look like row numbers."""
    return RowRule(table, by_label=True)


def as_text(value: Any, *, case: bool = True, spaces: bool = True) -> Any:
    """Text, whatever its line endings, spaces at the ends of lines, and blank lines around it.

    `case=False` ignores letter case. `spaces=False` ignores indentation and repeated spaces.
    """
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
        if type(expected) is type(found) is Table:
            columns = expected.match_columns(found)
            if isinstance(columns, Difference):
                return columns
            if not expected.has_row_labels:
                rows = expected.rows(range(len(columns))), found.rows(columns)
                return _unmatched("row", *rows, tolerance)
        elif (items := _items(expected)) and len(items) == len(others := _items(found)):
            return _unmatched("item", items, others, tolerance)
        return compare(self.contents, returned, tolerance)


@dataclass(frozen=True)
class AnyLabels(Wrapper):
    tag = 21
    reorders = True

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        expected, found = unwrapped(self.contents), unwrapped(returned)
        if type(expected) is type(found) is dict and expected.keys() == found.keys():
            places, labels = list(expected), [(expected[key], found[key]) for key in expected]
        elif (items := _items(expected)) and len(items) == len(others := _items(found)):
            places, labels = list(range(len(items))), list(zip(items, others, strict=True))
        else:
            return compare(self.contents, returned, tolerance)
        firsts: tuple[dict[str, int], dict[str, int]] = ({}, {})
        for index, pair in enumerate(labels):
            wanted, given = (firsts[i].setdefault(literal(pair[i]), index) for i in (0, 1))
            if wanted != given:
                both = (
                    f"The items at {short(places[min(wanted, given)])} and {short(places[index])}"
                )
                groups = "one group" if wanted < given else "different groups"
                return Difference("check", f"{both} belong in {groups}.", returned)
        return None


@dataclass(frozen=True)
class AnyComponentOrder(Wrapper):
    tag = 22
    reorders = True
    by: tuple[str | None, ...]

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        expected, found = unwrapped(self.contents), unwrapped(returned)
        parts, others = _items(expected), _items(found)
        if type(expected) is type(found) is dict and expected.keys() == found.keys():
            parts, others = list(expected.values()), [found[key] for key in expected]
        ways = self.by or ("rows",) * len(parts)
        components = _components(parts, ways)
        if components is None or (given := _components(others, ways)) is None:
            return compare(self.contents, returned, tolerance)
        fixed = [[side[i] for i, way in enumerate(ways) if not way] for side in (parts, others)]
        return _unmatched("component", components, given, tolerance) or next(
            filter(None, (compare(a, b, tolerance) for a, b in zip(*fixed, strict=True))), None
        )


@dataclass(frozen=True)
class RowRule(Wrapper):
    tag = 23
    by_label: bool

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        if (
            type(expected := unwrapped(self.contents))
            is type(found := unwrapped(returned))
            is Table
        ):
            return expected.compare(found, tolerance, self.by_label)
        return compare(self.contents, returned, tolerance)


@dataclass(frozen=True)
class Text(Wrapper):
    tag = 24
    case: bool
    spaces: bool

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        if type(expected := unwrapped(self.contents)) is type(found := unwrapped(returned)) is str:
            return first_differing_line(_lines(expected), _lines(found), self._key)
        return compare(self.contents, returned, tolerance)

    def _key(self, line: str) -> str:
        line = line if self.spaces else " ".join(line.split())
        return line if self.case else line.casefold()


@dataclass(frozen=True)
class Within(Wrapper):
    tag = 25
    relative: float
    absolute: float

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        return compare(self.contents, returned, Tolerance(self.relative, self.absolute))


def _items(value: Any) -> list[Any]:
    """Those of a sequence, or none."""
    value = unwrapped(value)
    value = value.unlabelled() if isinstance(value, PlainObject) else value
    return list(value) if type(value) in SEQUENCES else []


def _unmatched(
    noun: str, expected: list[Any], returned: list[Any], tolerance: Tolerance
) -> Difference | None:
    if len(expected) != len(returned):
        sentence = f"The number of {noun}s is {len(returned):,}, not {len(expected):,}."
        return Difference("check", sentence, returned)
    pairs = match(expected, returned, lambda a, b: not compare(a, b, tolerance))
    if len(pairs) == len(expected):
        return None
    lost = next(expected[index] for index in sorted_indexes(expected) if index not in pairs)
    is_there = any(not compare(lost, item, tolerance) for item in returned)
    fault = "occurs too few times" if is_there else "is missing"
    sentence = f"Any order will do, but the {noun} {short(lost)} {fault}."
    return Difference("check", sentence, returned)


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


def _lines(text: str) -> list[str]:
    return "\n".join(line.rstrip() for line in text.splitlines()).strip("\n").split("\n")
