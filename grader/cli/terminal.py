"""Printing. Whatever a student wrote reaches the terminal as text, never as a control sequence."""

import textwrap
from collections.abc import Iterable, Sequence

import click

MAX_LISTED = 15


def harmless(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def say(text: str = "", *, indent: int = 0, colour: str | None = None, bold: bool = False) -> None:
    click.secho(textwrap.indent(harmless(text), " " * indent), fg=colour, bold=bold or None)


def listing(heading: str, lines: Sequence[str], rest: str | None = None) -> None:
    """A heading and its lines. If `rest` says where else they are, only the first few."""
    if not lines:
        return
    shown = lines[:MAX_LISTED] if rest else lines
    say(f"\n{heading}", bold=True)
    for line in shown:
        say(line.replace("\n", " "), indent=2)
    if len(shown) < len(lines):
        say(f"and {len(lines) - len(shown):,} more, in {rest}", indent=2)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], *, numeric: Iterable[int]) -> None:
    cells = [header, *([harmless(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligns = [">" if index in set(numeric) else "<" for index in range(len(header))]
    for row in cells:
        padded = (f"{cell:{a}{w}}" for cell, a, w in zip(row, aligns, widths, strict=True))
        say("  ".join(padded).rstrip(), bold=row is header)
