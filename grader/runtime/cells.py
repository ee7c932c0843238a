"""A script or a notebook as a list of code cells, and how much of an assignment it answers.

Nothing here parses Python, and every pattern takes linear time, so it is safe outside the sandbox.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

IGNORED = "otter_ignore"  # the tag of a cell that otter does not run

_PACKED_HANDOUT = re.compile(r'\n_unpack\("[^"]*"\)$', re.MULTILINE)


class Cell(NamedTuple):
    number: int | None  # counts all of a notebook's cells from 1; a script has None
    source: str
    tag: str = ""  # nbgrader's `grade_id` or otter's question, by which a course finds it again


def module_cell(data: bytes) -> Cell:
    """A module's code, for looking at the names in it. Python reads the file itself to run it."""
    return Cell(None, data.decode("utf-8-sig", "replace"))


def notebook_cells(data: bytes | str, kinds: Sequence[str] = ("code",)) -> list[Cell]:
    """The cells of these kinds. Invalid metadata or outputs do no harm."""
    return [
        Cell(number, cell_text(cell.get("source") or cell.get("input")), cell_tag(cell))
        for number, cell in numbered_cells(data)
        if cell.get("cell_type", "code") in kinds
    ]


def numbered_cells(data: bytes | str) -> list[tuple[int, dict[str, Any]]]:
    """Each cell of a notebook of version 3 or 4. Raises ValueError for anything else."""
    try:
        notebook = json.loads(data, strict=False)
        sheets = [notebook] if "cells" in notebook else notebook["worksheets"]
        cells = [cell for sheet in sheets for cell in sheet["cells"]]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ValueError("it is not a whole Jupyter notebook") from error
    return [(number, cell) for number, cell in enumerate(cells, start=1) if isinstance(cell, dict)]


def cell_tag(cell: object) -> str:
    match cell:
        case {"metadata": {"tags": [*tags]}} if IGNORED in tags:
            return IGNORED
        case {"metadata": {"otter": {"ignore": True}}}:
            return IGNORED
        case {"metadata": {"otter": {"tests": [str(tag)]}}}:  # a question without a check cell
            return cell_text(tag)
        case {"metadata": {"nbgrader": {"grade_id": str(tag)}}}:
            return cell_text(tag)
    return ""


def cell_text(source: object) -> str:
    pieces = source if isinstance(source, list) else [source]
    text = "".join([piece for piece in pieces if isinstance(piece, str)])
    text = text.replace("\r\n", "\n") if "\r" in text else text
    # The files packed into a handout's set-up cell are most of its text, and none of the work.
    text = _PACKED_HANDOUT.sub('\n_unpack("")', text)
    # JSON can spell half a surrogate pair, which no later stage could encode.
    return text.encode(errors="replace").decode()


def answered(cells: Sequence[Cell], names: Iterable[str]) -> set[str]:
    """The names that the code seems to define as something other than an untouched stub."""
    wanted = set(names)
    return {name for name, text in _definitions(cells) if name in wanted and is_attempt(text)}


def defined(cells: Sequence[Cell]) -> set[str]:
    """The names that the code seems to define, stubs included."""
    return {name for name, _ in _definitions(cells)}


def unfinished(cells: Sequence[Cell]) -> set[str]:
    """The names whose definitions still have a gap, as a class with one method to write does."""
    return {name for name, text in _definitions(cells) if "raise NotImplementedError" in text}


def is_attempt(definition: str) -> bool:
    """Whether a definition or an assignment holds more than docstrings and placeholders."""
    code = _without_prose(definition)
    if not _DEFINITION.match(code) and _ASSIGNMENT.match(code):
        values = code.partition("=")[2].split(",")
        return any(value.strip() not in ("...", "None", '""') for value in values)
    statements = (line for line in _statements(code) if not line.lstrip().startswith("@"))
    bodies = (_body(line) if _DEFINITION.match(line) else line for line in statements)
    return any(_PLACEHOLDER.sub("", "".join(body.split())) for body in bodies)


def is_stub(definition: str) -> bool:
    """Whether it is surely no answer. `x = None` or a class without methods may be a right one."""
    return bool(_FUNCTION_OR_DOTS.match(definition)) and not is_attempt(definition)


def _body(header: str) -> str:
    """What follows the colon: `return x` in `def f(x): return x`."""
    if "(" in header:
        return _END_OF_HEADER.split(header, maxsplit=1)[-1]
    return header.partition(":")[2]


# A string left open ends with its line or its cell, so no match fails and has to start again.
_PROSE = re.compile(
    r"""\#[^\n]*
      | \"\"\".*?(?:\"\"\"|\Z) | '''.*?(?:'''|\Z)
      | "[^"\n]*"? | '[^'\n]*'?""",
    re.DOTALL | re.VERBOSE,
)
_ESCAPE = re.compile(r"""\\[\\"']""")
_DEFINITION = re.compile(r"([ \t]*)(?:def|class|async[ \t]+def)[ \t]+(\w+)")
_ASSIGNMENT = re.compile(r"(?:[ \t]*%time )?(?:[ \t]*[(\[])?([\w \t,*]+)(?:[)\]] ?|:[^=]*)?=(?!=)")
_FUNCTION_OR_DOTS = re.compile(
    r"""\s*(?:(?:async )?def\s|class\s.*\sdef\s|[^=\n]+=[\s"'(]*\.\.\.)""", re.DOTALL
)
_END_OF_HEADER = re.compile(r"\)\s*(?:->[^:)]*)?:")
_PLACEHOLDER = re.compile(r'[rf]?"_?"|raiseNotImplementedError(?:\([rf"_]*,?\))?|pass|\.\.\.|;')


def _without_prose(source: str) -> str:
    """The source without comments. A string becomes "_", or "" if it holds no more than dots."""

    def stand_in(prose: re.Match[str]) -> str:
        return "" if prose[0][0] == "#" else '"_"' if prose[0].strip("\"'. \n") else '""'

    return _PROSE.sub(stand_in, _ESCAPE.sub("", source))


def _statements(code: str) -> Iterator[str]:
    """The lines of code, with those inside brackets joined. A `def` ends a bracket left open."""
    lines: list[str] = []
    depth = 0
    for line in filter(str.strip, code.split("\n")):
        if lines and (depth <= 0 or _DEFINITION.match(line)):
            yield " ".join(lines)
            lines, depth = [], 0
        lines.append(line)
        depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
    if lines:
        yield " ".join(lines)


def _definitions(cells: Sequence[Cell]) -> Iterator[tuple[str, str]]:
    """The name and text of each function, class and assignment that is not inside another."""
    for cell in cells:
        lines = list(_statements(_without_prose(cell.source)))
        end = 0
        for start, line in enumerate(lines):
            if start < end:
                continue
            if head := _DEFINITION.match(line):
                inside = (head[1] + " ", head[1] + "\t")
                end = start + 1
                while end < len(lines) and lines[end].startswith(inside):
                    end += 1
                yield head[2], "\n".join(lines[start:end])
            elif targets := _ASSIGNMENT.match(line):
                for name in set(re.findall(r"\w+", targets[1])):
                    yield name, line
