"""A script or a notebook as a list of code cells, and how much of an assignment it answers.

Nothing here parses Python, and every pattern takes linear time, so it is safe outside the sandbox.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

_PACKED_HANDOUT = re.compile(r'^_unpack\("[A-Za-z0-9+/=]*"\)$', re.MULTILINE)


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
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ValueError("it is not a whole Jupyter notebook") from error
    return [
        Cell(number, _text(cell.get("source") or cell.get("input")))
        for number, cell in enumerate(cells, start=1)
        if isinstance(cell, dict) and cell.get("cell_type", "code") == "code"
    ]


def _text(source: object) -> str:
    pieces = source if isinstance(source, list) else [source]
    text = "".join([piece for piece in pieces if isinstance(piece, str)])
    # JSON can spell half a surrogate pair, which no later stage could encode.
    text = text.encode(errors="replace").decode().replace("\r\n", "\n")
    # The files packed into a handout's set-up cell are most of its text, and none of the work.
    return _PACKED_HANDOUT.sub('_unpack("")', text) if "_unpack(" in text else text


def answered(cells: Sequence[Cell], names: Iterable[str]) -> set[str]:
    """The names that the code seems to define as something other than an untouched stub."""
    wanted = set(names)
    return {name for name, text in _definitions(cells) if name in wanted and is_attempt(text)}


def functions(cells: Sequence[Cell]) -> set[str]:
    """The names of the functions that the code seems to define, stubs included."""
    return {name for name, text in _definitions(cells) if _FUNCTION.match(text)}


def is_attempt(definition: str) -> bool:
    """Whether a `def` or an assignment holds more than a docstring and a placeholder."""
    code = _without_prose(definition)
    if _ASSIGNMENT.match(code):
        return code.partition("=")[2].strip() not in ("...", "None", '""')
    body = _END_OF_HEADER.split(code, maxsplit=1)[-1]
    return bool(_PLACEHOLDER.sub("", "".join(body.split())))


# A string left open ends with its line or its cell, so no match fails and has to start again.
_PROSE = re.compile(
    r"""\#[^\n]*
      | \"\"\".*?(?:\"\"\"|\Z) | '''.*?(?:'''|\Z)
      | "[^"\n]*"? | '[^'\n]*'?""",
    re.DOTALL | re.VERBOSE,
)
_ESCAPE = re.compile(r"""\\[\\"']""")
_FUNCTION = re.compile(r"([ \t]*)(?:async[ \t]+)?def[ \t]+(\w+)")
_ASSIGNMENT = re.compile(r"()(\w+)[ \t]*(?::[^=\n]*)?=(?!=)")
_END_OF_HEADER = re.compile(r"\)\s*(?:->[^:)]*)?:")
_PLACEHOLDER = re.compile(r'[rf]?"_?"|raiseNotImplementedError(?:\([rf"_]*,?\))?|pass|\.\.\.|;')


def _without_prose(source: str) -> str:
    """The source without comments. A string becomes "_", or "" if it holds no more than dots."""

    def stand_in(prose: re.Match[str]) -> str:
        return "" if prose[0][0] == "#" else '"_"' if prose[0].strip("\"'. \n") else '""'

    return _PROSE.sub(stand_in, _ESCAPE.sub("", source))


def _definitions(cells: Sequence[Cell]) -> Iterator[tuple[str, str]]:
    """The name and text of each outermost `def`, and of each assignment at the left margin."""
    for cell in cells:
        lines = [line for line in _without_prose(cell.source).split("\n") if line.strip()]
        end = 0
        for start, line in enumerate(lines):
            if start >= end and (head := _FUNCTION.match(line) or _ASSIGNMENT.match(line)):
                inside = tuple(head[1] + mark for mark in " \t)]}")
                end = start + 1
                while end < len(lines) and lines[end].startswith(inside):
                    end += 1
                yield head[2], "\n".join(lines[start:end])
