"""A student's code as people read it: file by file, cell by cell, and line by line."""

import re
from collections.abc import Iterable, Iterator

from grader.records.work import Work
from grader.runtime.cells import Cell, module_cell

_MOST_LINES, _MOST_CHARACTERS = 5_000, 200_000  # of one file; a browser slows down past these


def code_files(work: Work, *, whole: bool = False) -> dict[str, tuple[Cell, ...]]:
    """The cells of each file of code, the graded files first. A script is one cell."""
    files = {work.file: work.cells} if work.cells else {}
    files |= {part.file: part.cells for part in work.parts}
    for path, data in sorted(work.files.items()):
        if path.endswith(".py"):
            files.setdefault(path, (module_cell(data),))
    return files if whole else {path: tuple(shortened(cells)) for path, cells in files.items()}


def shortened(cells: Iterable[Cell]) -> Iterator[Cell]:
    """The cells of one file, as far as a page shows them."""
    lines, characters = _MOST_LINES, _MOST_CHARACTERS
    for cell in cells:
        shown = "\n".join(cell.source[:characters].split("\n")[: max(lines, 0)])
        if shown != cell.source:
            yield cell._replace(source=f"{shown}\n# The rest of this file is too long to show.")
            return
        lines, characters = lines - shown.count("\n") - 1, characters - len(shown)
        yield cell


def source_lines(source: str) -> list[str]:
    """The lines as Python numbers them. `str.splitlines` would also break at a form feed."""
    return re.split(r"\r\n?|\n", source.rstrip("\r\n"))
