"""Cells of source as top-level syntax trees, losing no more than a magic or a syntax error breaks.

Python's own parser says where each problem is, so a `%` inside a string or a bracket is left alone.
"""

import ast
import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)

_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*(?P<line>[ \t]*%%(?P<name>\w+).*)")
_MAGICS_AROUND_PYTHON = {"time", "timeit", "capture", "prun"}
_WRITE_FILE = """(
    __import__("os").path.exists({name!r}) or open({name!r}, "w", encoding="utf-8").write({text!r}),
    __import__("importlib").invalidate_caches(),
)"""  # at home, the file that is there may be the student's only copy
_TIMED = re.compile(r"^(\s*(?:[\w, ]+=\s*)?)%time\s+")
_NOT_PYTHON = re.compile(
    r"(\s*)(?:[%!?]|[\w, ]+=\s*[%!]|[\w.]+\?\??\s*$|(?:pip3?|conda) install |(?:cd|ls) [\w./~-])"
)
_STARTS_A_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_UNFINISHED = re.compile("unterminated triple|never closed|unexpected EOF")


class Broken(NamedTuple):
    """A top-level statement that is not Python."""

    source: str
    lineno: int
    message: str


def parse(source: str) -> Iterator[ast.stmt | Broken]:
    if magic := _CELL_MAGIC.match(source):
        if magic["name"] == "writefile":
            name = magic["line"].split()[-1].strip("'\"")
            source = _WRITE_FILE.format(name=name, text=source[magic.end() + 1 :])
        elif magic["name"] in _MAGICS_AROUND_PYTHON:
            source = source[: magic.start("line")] + source[magic.end() :]
        else:
            return
    if source.lstrip("\n").startswith((" ", "\t")):  # Jupyter forgives an indented cell
        source = textwrap.dedent(source)
    lines = source.split("\n")
    try:
        nodes: Sequence[ast.stmt | Broken] = _parse_around_magics(lines)
    except UNPARSABLE:
        nodes = list(_parse_piecemeal(lines))
    for node in nodes:
        yield from _unwrapped(node)


def _unwrapped(node: ast.stmt | Broken) -> Iterator[ast.stmt | Broken]:
    """A notebook that is exported as a script has the Python under its magics in strings."""
    match node:
        case ast.Expr(
            ast.Call(
                ast.Attribute(attr="run_cell_magic" | "run_line_magic"),
                [ast.Constant(magic), *_, ast.Constant(str(code))],
            )
        ) if magic in _MAGICS_AROUND_PYTHON:
            for inner in parse(code):
                if isinstance(inner, Broken):
                    yield inner._replace(lineno=node.lineno)
                    continue
                for part in ast.walk(inner):
                    ast.copy_location(part, node)
                yield inner
        case _:
            yield node


def _parse_around_magics(lines: list[str]) -> list[ast.stmt]:
    while True:
        try:
            return ast.parse("\n".join(lines)).body
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            python = _as_python(lines[index])
            if python == lines[index]:
                raise
            lines = [*lines[:index], python, *lines[index + 1 :]]


def _as_python(line: str) -> str:
    if _TIMED.match(line):
        return _TIMED.sub(r"\1", line)
    if line.startswith("%pylab"):
        return "from numpy import *"
    magic = _NOT_PYTHON.match(line)
    return f"{magic[1]}pass" if magic else line


def _parse_piecemeal(lines: list[str]) -> Iterator[ast.stmt | Broken]:
    cuts = [
        index
        for index in range(1, len(lines))
        if _STARTS_A_STATEMENT.match(lines[index]) and not lines[index - 1].startswith("@")
    ] + [len(lines)]
    start = 0
    for position, cut in enumerate(cuts):
        if cut > start:
            pieces, start = _parse_next(lines, start, cuts[position:])
            yield from pieces


def _parse_next(
    lines: list[str], start: int, cuts: list[int]
) -> tuple[list[ast.stmt] | list[Broken], int]:
    """The statement at `start`, and its end. A cut may fall inside a string, so try later ones."""
    errors = []
    for end in cuts:
        try:
            return _parse_around_magics([""] * start + lines[start:end]), end
        except UNPARSABLE as error:
            errors.append(error)
            if not _UNFINISHED.search(str(error)):
                break
    return [broken("\n".join(lines[start : cuts[0]]), start + 1, errors[0])], cuts[0]


def broken(source: str, lineno: int, error: Exception) -> Broken:
    if isinstance(error, SyntaxError):
        return Broken(source, error.lineno or lineno, f"{type(error).__name__}: {error.msg}")
    return Broken(source, lineno, "SyntaxError: too deeply nested or too large to compile")
