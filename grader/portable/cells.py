"""A script or a notebook as a list of code cells, and how much of an assignment it answers.

Nothing here parses Python, so it is safe outside the sandbox.
"""

import json
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Cell(NamedTuple):
    number: int | None  # counts all of a notebook's cells from 1; a script has None
    source: str


def notebook_cells(data: bytes | str) -> list[Cell]:
    """The code cells of a notebook of version 3 or 4. Raises ValueError for anything else.

    Only each cell's type and source are read, so invalid metadata or outputs do no harm.
    """
    try:
        notebook = json.loads(data, strict=False)
        sheets = [notebook] if "cells" in notebook else notebook["worksheets"]
        cells = [cell for sheet in sheets for cell in sheet["cells"]]
        return [
            Cell(number, _text(cell.get("source") or cell.get("input") or ""))
            for number, cell in enumerate(cells, start=1)
            if cell.get("cell_type", "code") == "code"
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("it is not a whole Jupyter notebook") from error


def _text(source: str | list[str]) -> str:
    # JSON can spell half a surrogate pair, which no later stage could encode.
    return "".join(source).encode(errors="replace").decode()


def answered(cells: Sequence[Cell], names: Iterable[str]) -> set[str]:
    """The names that the code seems to define as something other than an untouched stub."""
    source = "\n".join(cell.source for cell in cells)
    return {name for name in names if any(map(is_attempt, _definitions(source, name)))}


def _definitions(source: str, name: str) -> list[str]:
    """Each `def name` or `name =`, with the indented lines that follow it."""
    return re.findall(
        rf"^[ \t]*((?:def[ \t]+{name}\b|{name}[ \t]*[:=]).*(?:\n(?:[ \t)#].*)?$)*)", source, re.M
    )


_DOCSTRING_OR_COMMENT = re.compile(r'r?""".*?"""|r?\'\'\'.*?\'\'\'|#[^\n]*', re.S)
_PLACEHOLDER = re.compile(r"(?:raise NotImplementedError(?:\(.*\))?|pass|\.\.\.)")


def is_attempt(definition: str) -> bool:
    """Whether a definition holds more than a docstring and a placeholder."""
    if not definition.startswith("def"):
        return definition.partition("=")[2].split("#")[0].strip() not in ("...", "None")
    code = _DOCSTRING_OR_COMMENT.sub("", definition)
    header = re.search(r"\)\s*(?:->[^:]{0,200})?:", code)
    body = code[header.end() :] if header else code
    return not all(
        _PLACEHOLDER.fullmatch(line.strip()) for line in body.split("\n") if line.strip()
    )
