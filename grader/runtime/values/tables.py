"""Series and data frames, from pandas or polars. Their labels are part of their value.

Columns are matched by name. Rows are matched by label, or by position if the index only numbers
them. Neither library is imported until a table is rebuilt.
"""

import functools
import math
import operator
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from .compare import compare, match_labels
from .dates import Moment
from .exact import SAFE_DTYPE
from .fields import Fields
from .grids import Grid, Location, excerpt
from .objects import Container, Difference, Expression, PlainObject, Tolerance, for_check, rebuild
from .show import short

Dtype = str | tuple[list[Any], bool]  # a name, or the categories and whether they are ordered
_PANDAS_DTYPE = rf"{SAFE_DTYPE}|string|boolean|(U?Int|Float)\d+|(period|datetime64)\[[\w ,/+:-]+\]"
_POLARS_DTYPE = r"(U?Int|Float)\d+|Boolean|String|Date|Time|Categorical"
_OBJECTS_AND_NAN = "object, nan"  # a column of objects whose gaps were NaN, not None
_INFERRED = ("int64", "float64", "bool", "str")  # pandas picks these without being told


@dataclass(frozen=True)
class Axis(PlainObject):
    """The labels of a table's rows, or of its columns. Those of a MultiIndex are tuples."""

    tag = 16
    labels: list[Any]
    names: list[Any]  # one for each level
    dtype: Dtype = "object"
    freq: str | None = None

    @classmethod
    def of(cls, index: Any) -> "Axis":
        if index.nlevels > 1:
            levels = (_cells(index.get_level_values(level)) for level in range(index.nlevels))
            return cls(list(zip(*levels, strict=True)), list(index.names))
        index = index.get_level_values(0)  # a MultiIndex of one level is like any other index
        labels = _cells(index)
        return cls(labels, list(index.names), _dtype(index), getattr(index, "freqstr", None))

    def is_valid(self) -> bool:
        hash((*self.labels, *self.names))  # raises if one could not be a key
        levels = len(self.names)
        return levels == 1 or all(type(x) is tuple and len(x) == levels > 1 for x in self.labels)

    def in_levels(self, names: list[Any]) -> list[Any]:
        """The labels with their levels in the order of `names`, if the levels have those names."""
        are_the_same = len(names) == len({*names} & {*self.names}) == len(self.names)
        if names == self.names or not are_the_same:
            return self.labels
        return list(map(operator.itemgetter(*map(self.names.index, names)), self.labels))

    @property
    def is_range(self) -> bool:
        return self.names == [None] and self.labels == list(range(len(self.labels)))

    def expression(self) -> Expression:
        if len(self.names) > 1:
            return Expression("pd.MultiIndex.from_tuples", self.labels, names=self.names)
        labels = _pandas_column(self.labels, self.dtype)
        if self.freq and str(self.dtype).startswith("datetime"):
            return Expression("pd.DatetimeIndex", labels, freq=self.freq).given(name=self.names[0])
        return Expression("pd.Index", labels).given(name=self.names[0])

    def rebuilt(self, namespace: Mapping[str, Any]) -> Any:
        """What the expression gives, but quicker: `from_tuples` is slow on a small index."""
        parts = list(zip(*self.labels, strict=True)) if len(self.names) > 1 else []
        if not parts or any({*map(type, part)} not in ({str}, {int}) for part in parts):
            return super().rebuilt(namespace)
        import pandas

        levels = [sorted(set(part)) for part in parts]
        codes = list(map(_codes, parts, levels))
        names = rebuild(self.names, namespace)
        return pandas.MultiIndex(levels, codes, names=names, verify_integrity=False)


@dataclass(frozen=True)
class _Categorical(PlainObject):
    """A categorical column within a Table's expression. It is never sent, so it has no tag."""

    cells: list[Any]
    categories: list[Any]
    ordered: bool

    def expression(self) -> Expression:
        column = Expression("pd.Categorical", self.cells, categories=self.categories)
        return column.given(ordered=self.ordered or None)

    def rebuilt(self, namespace: Mapping[str, Any]) -> Any:
        """What the expression gives, but quicker: pandas need not look up each cell."""
        import pandas

        codes, categories = _codes(self.cells, self.categories), rebuild(self.categories, namespace)
        return pandas.Categorical.from_codes(codes, categories, self.ordered)


@dataclass(frozen=True)
class Table(Container):
    """A Series is a table of one column. What pandas counts as missing is None."""

    tag = 17
    contents: list[list[Any]]  # column by column
    dtypes: list[Dtype]
    columns: Any  # each an Axis
    index: Any
    type_name: Literal["pd.DataFrame", "pd.Series", "pl.DataFrame", "pl.Series"]

    @staticmethod
    def converts(kind: type) -> bool:
        return _type_name(kind) is not None

    @classmethod
    def of(cls, value: Any) -> "Table":
        name: Any = _type_name(type(value))
        if name.startswith("pl"):
            series = [value] if name == "pl.Series" else value.get_columns()
            cells, dtypes = [s.to_list() for s in series], [str(s.dtype) for s in series]
            index = Axis(list(range(len(value))), [None], "int64")
            return cls(cells, [*dtypes], Axis([s.name for s in series], [None]), index, name)
        if name == "pd.Series":
            series, columns = [value], Axis([value.name], [None])
        else:
            series, columns = [column for _, column in value.items()], Axis.of(value.columns)
        cells = [_cells(column) for column in series]
        return cls(cells, [_dtype(s) for s in series], columns, Axis.of(value.index), name)

    def library(self) -> str:
        return "pandas" if self._is_pandas else "polars"

    def is_valid(self) -> bool:
        return (
            type(self.columns) is type(self.index) is Axis
            and len(self.contents) == len(self.dtypes) == len(self.columns.labels)
            and all(len(column) == len(self.index.labels) for column in self.contents)
            and (len(self.contents) == 1 or not self.is_series)
        )

    @property
    def is_series(self) -> bool:
        return self.type_name.endswith("Series")

    @property
    def has_row_labels(self) -> bool:
        """False for mere row numbers: an unnamed index of ints that `value_counts` did not make."""
        is_tally = self.is_series and self.columns.labels[0] in ("count", "proportion")
        are_numbers = {*map(type, self.index.labels)} <= {int}
        return self.index.names != [None] or not are_numbers or (is_tally and self._is_pandas)

    @property
    def has_labels(self) -> bool:
        """Whether it has row labels or column names, so that a plain list cannot stand for it."""
        return self.has_row_labels or not (self.is_series or self.columns.is_range)

    def by_label(self) -> dict[Any, Any]:
        """A Series as a dict. A repeated label "a" gets the keys "a", ("a", 1), ("a", 2)..."""
        seen: Counter[Any] = Counter()
        keys = []
        for label in self.index.labels:
            keys.append((label, seen[label]) if seen[label] else label)
            seen[label] += 1
        return dict(zip(keys, self.contents[0], strict=True))

    def compare(
        self, returned: Any, tolerance: Tolerance, by_label: bool | None = None
    ) -> Difference | None:
        has_labels = self.has_row_labels or bool(by_label)
        if type(returned) is not Table:
            if has_labels or self.has_labels:
                return Difference("kind", self, returned)
            return compare(self.unlabelled(), returned, tolerance)
        across = self.match_columns(returned)
        if isinstance(across, Difference):
            return across
        down = self._match_rows(returned, has_labels, has_labels and by_label is not False)
        if isinstance(down, Difference):
            return down
        found = []
        for column, place in enumerate(across):
            cells = returned.contents[place]
            if difference := compare(self.contents[column], [cells[i] for i in down], tolerance):
                found.append((difference.path[0], column, difference))
        if not found:
            return None
        row, column, difference = min(found, key=lambda each: each[:2])
        name = f"row {_text(self.index.labels[row]) if has_labels else down[row]}"
        name += "" if self.is_series else f", column {_text(self.columns.labels[column])}"
        location = Location(
            name,
            functools.partial(self.grid, row, column),
            functools.partial(returned.grid, down[row], across[column]),
        )
        return difference._replace(path=(location, *difference.path[1:]))

    def match_columns(self, returned: "Table") -> list[int] | Difference:
        """Where each of these columns is in `returned`. The name of a Series does not count."""
        if self.is_series != returned.is_series:
            return Difference("kind", self, returned)
        return [0] if self.is_series else _places("column", self.columns, returned.columns)

    def _match_rows(
        self, returned: "Table", has_labels: bool, in_any_order: bool
    ) -> list[int] | Difference:
        wanted, found = len(self.index.labels), len(returned.index.labels)
        in_order = list(range(wanted))
        # After a filter or a sort, a student may keep the old row numbers or reset them. Where
        # both sides have kept them, they must agree.
        if not has_labels and (self.index.is_range or returned.index.is_range or wanted != found):
            sentence = f"the number of rows is {found:,}, not {wanted:,}"
            return in_order if wanted == found else Difference("rule", sentence, returned)
        places = _places("row", self.index, returned.index)
        if in_any_order or isinstance(places, Difference) or places == in_order:
            return places
        return Difference("rule", "the rows are not in the right order", returned)

    def rows(self, columns: Sequence[int]) -> list[tuple[Any, ...]]:
        return list(zip(*(self.contents[column] for column in columns), strict=True))

    def unlabelled(self) -> list[Any]:
        columns = [
            [math.nan if cell is None else cell for cell in cells] if dtype != "object" else cells
            for cells, dtype in zip(self.contents, self.dtypes, strict=True)
        ]
        return columns[0] if self.is_series else [list(row) for row in zip(*columns, strict=True)]

    def for_check(self) -> "Rows":
        rows = Rows(for_check(self.unlabelled()))
        rows.table = self
        return rows

    def grid(self, row: int | None = None, column: int = 0) -> Grid:
        def row_of(index: int, columns: Sequence[int]) -> list[str]:
            cells = (self.contents[each][index] for each in columns)
            return [_text(self.index.labels[index]), *map(_text, cells)]

        names = ["value"] if self.is_series else [*map(_text, self.columns.labels)]
        corner = ", ".join(_text(name) for name in self.index.names if name is not None)
        return excerpt([corner, *names], len(self.index.labels), row_of, row, column)

    def expression(self) -> Expression:
        names, parts = self.columns.labels, list(zip(self.contents, self.dtypes, strict=True))
        if not self._is_pandas:
            series = [_polars_column(name, *part) for name, part in zip(names, parts, strict=True)]
            return series[0] if self.is_series else Expression("pl.DataFrame", series)
        columns = [_pandas_column(*part) for part in parts]
        if self.is_series:
            table = Expression("pd.Series", columns[0]).given(name=names[0])
        elif self.columns.names == [None] and len(set(names)) == len(names):
            table = Expression("pd.DataFrame", dict(zip(names, columns, strict=True)))
        else:
            table = Expression("pd.DataFrame", dict(enumerate(columns)))
            table = Expression(".set_axis", table, self.columns, axis=1)
        if not columns:
            return Expression("pd.DataFrame", index=self.index, columns=self.columns)
        is_default = self.index.is_range and self.index.dtype == "int64"
        return table if is_default else Expression(".set_axis", table, self.index)

    @property
    def _is_pandas(self) -> bool:
        return self.type_name.startswith("pd")


@dataclass(frozen=True)
class Interval(Fields):
    """A bin that `pd.cut` made."""

    tag = 18

    @staticmethod
    def converts(kind: type) -> bool:
        return kind.__name__ == "Interval" and kind.__module__.startswith("pandas")

    @classmethod
    def of(cls, value: Any) -> Fields:
        names = ("left", "right", "closed")
        return cls(tuple(getattr(value, name) for name in names), names, "pd.Interval", False)

    def library(self) -> str:
        return "pandas"

    def rebuilt(self, namespace: Mapping[str, Any]) -> Any:
        return Expression("pd.Interval", *self.contents).evaluate(namespace)


class Rows(list[Any]):
    """A table as a check gets it: a list of its rows, or of a Series' values."""

    table: Table

    def frame(self) -> Any:
        """The DataFrame or Series itself, with its labels."""
        return rebuild(self.table)


def _type_name(kind: type) -> str | None:
    for base in kind.__mro__:
        alias = {"pandas": "pd", "polars": "pl"}.get(base.__module__.partition(".")[0])
        if alias and base.__name__ in ("DataFrame", "Series"):
            return f"{alias}.{base.__name__}"
    return None


def _cells(column: Any) -> list[Any]:
    array = column.array
    is_period = array.dtype.name.startswith("period")
    cells: list[Any] = (column.astype(str) if is_period else column).tolist()
    for index in array.isna().nonzero()[0].tolist():
        cells[index] = None
    return cells


def _codes(cells: Sequence[Any], categories: Sequence[Any]) -> list[int]:
    """Each cell's index among the categories. As in pandas, a missing value is -1."""
    indexes = {category: index for index, category in enumerate(categories)}
    return [indexes.get(cell, -1) for cell in cells]


def _dtype(column: Any) -> Dtype:
    if (name := str(column.dtype)) == "category":
        return _cells(column.dtype.categories), bool(column.dtype.ordered)
    has_nan = name == "object" and float in map(type, column[column.isna()])
    return _OBJECTS_AND_NAN if has_nan else name


def _pandas_column(cells: list[Any], dtype: Dtype) -> Any:
    if not isinstance(dtype, str):
        return _Categorical(cells, *dtype)
    if dtype == _OBJECTS_AND_NAN:
        cells, dtype = [math.nan if cell is None else cell for cell in cells], "object"
    is_inferred = dtype in _INFERRED and cells.count(None) < len(cells)
    if is_inferred or not re.fullmatch(_PANDAS_DTYPE, dtype):
        return cells
    if dtype.startswith("datetime"):
        cells = [cell.text if type(cell) is Moment else cell for cell in cells]
    return Expression("pd.Series", cells, dtype=dtype)


def _polars_column(name: str, cells: list[Any], dtype: Dtype) -> Expression:
    series = Expression("pl.Series", name, cells)
    is_named = re.fullmatch(_POLARS_DTYPE, str(dtype))
    return series.given(dtype=Expression(f"pl.{dtype}") if is_named else None)


def _places(noun: str, expected: Axis, returned: Axis) -> list[int] | Difference:
    """Where each expected label is in `returned`, or else which labels are missing or extra."""
    pairs = match_labels(expected.labels, returned.in_levels(expected.names))
    if len(pairs) == len(expected.labels) == len(returned.labels):
        return [pairs[index] for index in range(len(pairs))]
    used = set(pairs.values())
    missing = [label for index, label in enumerate(expected.labels) if index not in pairs]
    extra = [label for place, label in enumerate(returned.labels) if place not in used]
    faults = [
        f"{verb} {noun}{'s' * (len(labels) > 1)} {', '.join(map(_text, labels[:5]))}"
        + f" and {len(labels) - 5:,} more" * (len(labels) > 5)
        for verb, labels in (("lacks the", missing), ("has the extra", extra))
        if labels
    ]
    return Difference("rule", f"the table {', and '.join(faults)}", returned)


def _text(cell: Any) -> str:
    if type(cell) is Moment:
        return cell.text.replace("T", " ")
    if type(cell) is float:
        cell = float(f"{cell:.10g}")  # so that 0.1 + 0.2 does not widen its column
    return "<missing>" if cell is None else short(cell)
