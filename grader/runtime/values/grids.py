"""A value as rows and columns, with the first cell that differs marked."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .objects import Difference, unwrapped
from .show import short

MAX_ROWS = 12
MAX_NESTED_ROWS = 30  # a longer list of lists is shown as text
MAX_COLUMNS = 8
MAX_CELL = 120


class Grid(NamedTuple):
    rows: tuple[tuple[str, ...], ...] = ()  # the header first; each row starts with its label
    marked: tuple[int, int] | None = None

    def text(self) -> str:
        rows = [list(row) for row in self.rows]
        if self.marked:
            row, column = self.marked
            rows[row][column] = f"»{rows[row][column]}«"
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


class View(NamedTuple):
    """A value as feedback shows it."""

    text: str
    grid: Grid  # empty unless the value is a table


class Location:
    """A cell of a table or a line of a text, as a step in a Difference's path.

    `draw` holds two functions, which show the expected and the returned value around that place.
    """

    def __init__(self, name: str, *draw: Callable[[], Grid]) -> None:
        self.name, self.draw = name, draw

    def __repr__(self) -> str:
        return self.name


def excerpt(
    header: Sequence[str],
    height: int,
    row_of: Callable[[int, Sequence[int]], Sequence[str]],
    row: int | None = None,
    column: int = 0,
) -> Grid:
    """The part of a table around one cell, which is marked if `row` is given.

    `row_of(index, columns)` gives a row's label, followed by its cells in those columns.
    """
    corner, *columns = header
    down, across = _around(row or 0, height, MAX_ROWS), _around(column, len(columns), MAX_COLUMNS)
    rows = [[corner, *(columns[i] for i in across)], *(list(row_of(i, across)) for i in down)]
    if len(across) < len(columns):
        rows[0].append(f"… ({len(columns):,} columns)")
        for cells in rows[1:]:
            cells.append("…")
    if len(down) < height:
        rows.append([f"… ({height:,} rows)", *[""] * (len(rows[0]) - 1)])
    marked = None
    if row is not None and row < height and columns:
        marked = (1 + row - down.start, 1 + column - across.start)
    return Grid(tuple(tuple(map(_cut, cells)) for cells in rows), marked)


def _cut(cell: str) -> str:
    return cell if len(cell) <= MAX_CELL else f"{cell[:MAX_CELL]}…"


def tidy_lines(text: str) -> list[str]:
    """The lines without trailing spaces, and without blank lines at the start and the end."""
    return "\n".join(line.rstrip() for line in text.splitlines()).strip("\n").split("\n")


def first_differing_line(
    expected: list[str], returned: list[str], key: Callable[[str], str] = str
) -> Difference | None:
    pairs = enumerate(itertools.zip_longest(map(key, expected), map(key, returned)))
    if (at := next((index for index, (a, b) in pairs if a != b), None)) is None:
        return None
    if at == len(returned):
        sentence = f"it is missing, and should be {short(expected[at])}"
    elif at == len(expected):
        sentence = f"the text should have ended, but goes on with {short(returned[at])}"
    else:
        sentence = f"it is {short(returned[at])}, not {short(expected[at])}"

    def draw(lines: list[str]) -> Grid:
        return excerpt(["line", "text"], len(lines), lambda i, _: (str(i + 1), repr(lines[i])), at)

    sides = (functools.partial(draw, lines) for lines in (expected, returned))
    return Difference("rule", sentence, returned, (Location(f"line {at + 1}", *sides),))


def view(value: Any, path: tuple[Any, ...] = (), *, is_returned: bool = False) -> View:
    """One side of a comparison. Where `path` leads into a table or a text, only that is shown."""
    if location := next((step for step in path if type(step) is Location), None):
        grid = location.draw[is_returned]()
    elif hasattr(bare := unwrapped(value), "grid"):
        grid = bare.grid()
    else:
        return View(short(value), _nested(bare, path))
    return View(grid.text(), grid)


def _nested(value: Any, path: tuple[Any, ...]) -> Grid:
    """A small matrix or a dict of dicts as a table. For any other value the grid is empty."""
    if type(value) not in (list, tuple, dict) or not 0 < len(value) <= MAX_NESTED_ROWS:
        return Grid()
    if not all(type(row) in (list, dict) and row for row in _labelled(value).values()):
        return Grid()
    rows = {label: _labelled(row) for label, row in _labelled(value).items()}
    columns = next(iter(rows.values())).keys()
    if len(columns) > MAX_COLUMNS or any(row.keys() != columns for row in rows.values()):
        return Grid()
    if any(type(cell) in (list, dict) for row in rows.values() for cell in row.values()):
        return Grid()
    body = ((short(label), *(short(row[c]) for c in columns)) for label, row in rows.items())
    marked = None
    if len(path) > 1 and path[0] in rows and path[1] in columns:
        marked = (1 + list(rows).index(path[0]), 1 + list(columns).index(path[1]))
    return Grid((("", *map(short, columns)), *body), marked)


def _labelled(collection: Any) -> dict[Any, Any]:
    return collection if type(collection) is dict else dict(enumerate(collection))


def _around(centre: int, count: int, most: int) -> range:
    start = max(0, min(centre - most // 2, count - most))
    return range(start, min(count, start + most))
