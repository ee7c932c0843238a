"""A student's code as people read it: file by file, cell by cell, and line by line."""

import re

from grader.records.work import Work
from grader.runtime.cells import Cell


def code_files(work: Work) -> dict[str, tuple[Cell, ...]]:
    """The cells of each file of code, the graded files first. A script is one cell."""
    files = {work.file: work.cells} if work.cells else {}
    files |= {part.file: part.cells for part in work.parts}
    for path, data in sorted(work.files.items()):
        if path.endswith(".py"):
            files.setdefault(path, (Cell(None, data.decode("utf-8-sig", "replace")),))
    return files


def source_lines(source: str) -> list[str]:
    """The lines as Python numbers them. `str.splitlines` would also break at a form feed."""
    return re.split(r"\r\n?|\n", source.rstrip("\r\n"))
