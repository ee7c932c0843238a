"""Printing. Whatever a student wrote reaches the terminal as text, never as a control sequence."""

import textwrap
from collections.abc import Container, Iterable, Sequence

import click

MAX_LISTED = 15


def harmless(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def say(text: str = "", *, indent: int = 0, colour: str | None = None, bold: bool = False) -> None:
    click.secho(textwrap.indent(harmless(text), " " * indent), fg=colour, bold=bold or None)


def listing(heading: str, lines: Sequence[object], rest: str | None = None) -> None:
    """A heading and its lines. If `rest` says where else they are, only the first few."""
    if not lines:
        return
    shown = lines[:MAX_LISTED] if rest else lines
    say(f"\n{heading}", bold=True)
    for line in shown:
        say(str(line).replace("\n", " "), indent=2)
    if len(shown) < len(lines):
        say(f"and {len(lines) - len(shown):,} more, in {rest}", indent=2)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], *, numeric: Container[int]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    columns = (
        Column(harmless(title), justify="right" if index in numeric else "left")
        for index, title in enumerate(header)
    )
    grid = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        grid.add_row(*map(harmless, row))
    # Cells hold plain text, and no name is cut short to fit the window.
    Console(markup=False, emoji=False, highlight=False, width=1000).print(grid, soft_wrap=True)
