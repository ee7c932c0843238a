"""Where in a submission each question is asked: at its check, and at the end if it has none."""

import re
from collections.abc import Iterable

from .cells import Cell

Position = tuple[int, int]  # a cell's number (0 for a script), and a line in it

START: Position = (0, 0)
END: Position = (2**31, 0)

_CHECK = re.compile(r"""\w+\.check\(\s*["']([^"']+)["']""")


def check_positions(cells: Iterable[Cell]) -> dict[str, Position]:
    """The last `grader.check("name")` of each name, which is what the student saw last."""
    return {
        check[1]: (cell.number or 0, line)
        for cell in cells
        if ".check(" in cell.source
        for line, text in enumerate(cell.source.split("\n"), start=1)
        if (check := _CHECK.match(text))
    }
