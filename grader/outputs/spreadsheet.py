"""Delimited files, read as people save them and written so that text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_FORMULA = re.compile(r"""[\s"']*[=+\-@]""")


def as_text(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def number(value: float | None) -> str:
    """A score without the dust of floating point. No score is an empty cell, never 0."""
    if value is None:
        return ""
    return f"{round(value, 6) + 0.0:.6f}".rstrip("0").rstrip(".")  # adding 0.0 turns -0.0 to 0.0


def for_scripts(rows: Iterable[Sequence[str]]) -> bytes:
    """Plain CSV in UTF-8."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode(errors="replace")
