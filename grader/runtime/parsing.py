"""A cell's source as top-level syntax trees. A syntax error loses only the statement that it is in.

Python's own parser goes first. Only what it rejects is given to IPython to translate.
"""

import ast
import re
import textwrap
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)
MAX_LINES_OF_A_STRING = 1000  # how far to look for the end of a string or bracket that is left open

Translate = Callable[[str], str]  # from IPython's syntax to Python's

_INDENTED = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]+[^\s#]")  # the first line of code
_FOR_THE_WHOLE_CELL = re.compile(r"\s*(?:%%\w|>>>|In \[\d*\]:)")  # a cell magic, or pasted prompts
_MAY_BE_IPYTHON = re.compile(r"[%!?]|>>>|\A\w+ [^\n(:]*\s*\Z")  # the last is `pip install x`
_STARTS_A_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_UNFINISHED = re.compile("unterminated triple|never closed|unexpected EOF")

_EXPORTED = re.compile(r"^# (?:Commented out IPython magic|jupyter:)", re.M)
_COMMENTED_CELL = re.compile(r"(?<=Python compatibility\.\n)# %%.*\n?(?:#.*\n?)*")
_COMMENTED_LINE = re.compile(r"^([ \t]*)# (?=%[a-z]| +%)", re.M)


class Broken(NamedTuple):
    """A top-level statement that is not Python."""

    source: str
    lineno: int
    message: str


def parse(source: str, translate: Translate | None = None) -> list[ast.stmt | Broken]:
    """Without `translate`, a magic is one more broken statement."""
    if _INDENTED.match(source):  # Jupyter forgives an indented cell
        source = textwrap.dedent(source)
    if _FOR_THE_WHOLE_CELL.match(source):
        return parse(translate(source)) if translate else [Broken(source, 1, "It needs IPython.")]
    try:
        return list(ast.parse(source).body)
    except UNPARSABLE:
        return list(_parse_piecemeal(source.split("\n"), translate))


def with_magics_restored(script: str) -> str:
    """Colab and jupytext turn magics into comments when they save a notebook as a script.

    Both leave their name in it. In any other script, a comment is a comment.
    """
    if "%" not in script or not _EXPORTED.search(script):
        return script

    def run_cell(commented: re.Match[str]) -> str:
        cell = re.sub(r"(?m)^# ?", "", commented[0])
        return f"get_ipython().run_cell({cell!r})" + "\n" * cell.count("\n")

    return _COMMENTED_LINE.sub(r"\1", _COMMENTED_CELL.sub(run_cell, script))


def broken(source: str, lineno: int, error: Exception) -> Broken:
    if isinstance(error, SyntaxError):
        return Broken(source, lineno, f"{type(error).__name__}: {error.msg}")
    return Broken(source, lineno, "SyntaxError: too deeply nested or too large to compile")


def _parse_piecemeal(lines: list[str], translate: Translate | None) -> Iterator[ast.stmt | Broken]:
    start = 0
    while start < len(lines):
        pieces, start = _parse_next(lines, start, translate)
        yield from pieces


def _parse_next(
    lines: list[str], start: int, translate: Translate | None
) -> tuple[list[ast.stmt] | list[Broken], int]:
    """The statement at `start`, and its end. A line at the margin may be inside a string."""
    failures = []
    for end in islice(_possible_ends(lines, start), MAX_LINES_OF_A_STRING):
        source = "\n".join(lines[start:end])
        try:
            return ast.increment_lineno(_parse_piece(source, translate), start).body, end
        except UNPARSABLE as error:
            line = min(start + (getattr(error, "lineno", None) or 1), end)
            failures.append(([broken(source, line, error)], end))
            if not _UNFINISHED.search(str(error)):
                break
    return failures[0]


def _possible_ends(lines: list[str], start: int) -> Iterator[int]:
    for index in range(start + 1, len(lines)):
        if _STARTS_A_STATEMENT.match(lines[index]) and not lines[index - 1].startswith("@"):
            yield index
    yield len(lines)


def _parse_piece(source: str, translate: Translate | None) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError as error:
        if translate and _MAY_BE_IPYTHON.search(error.text or source):
            return ast.parse(translate(source))
        raise
