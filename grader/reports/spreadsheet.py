"""Reading CSV files however a spreadsheet saved them, and writing them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from msgspec import Struct

from grader.errors import UsageError
from grader.text import decode

_MOST_BYTES = 100_000_000
_HEADER_WITHIN = 50  # rows
_SEPARATORS = ",;\t|"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx, .ods and .numbers; .xls
_FORMULA = re.compile(r"""[\s"']*[=+\-@]""")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d\d?)?")
# As in 1,500.00 or 1 500,00. Without the decimals, 1,500 could be one and a half.
_WITH_THOUSANDS = re.compile(r"[+-]?\d{1,3}([.,\s'\u2019])\d{3}(\1\d{3})*(?!\1)[.,]\d+")
_ID_AS_NUMBER = re.compile(r"(\d+)\.0|[1-9]\d{0,2}([.,\s'\u2019])\d{3}(\2\d{3})*")


class Row(Struct, frozen=True):
    number: int  # from 1, as a spreadsheet shows it
    cells: list[str]
    source: str  # as it stands in the file, with its quotes and its line ending

    def __getitem__(self, column: int | None) -> str:
        """The cell without stray spaces; empty if there is no such cell."""
        return "" if column is None or column >= len(self.cells) else self.cells[column].strip()

    @property
    def titles(self) -> list[str]:
        return [fold_title(cell) for cell in self.cells]


class Sheet(Struct, frozen=True):
    header: Row
    rows: list[Row]  # those below the header that are not empty
    all_rows: list[Row]  # including any title above the header
    separator: str
    encoding: str

    def row(self, number: int) -> Row:
        return self.all_rows[number - 1]

    def column(self, *titles: str) -> int | None:
        """The position of the first of `titles`, given in folded form, that the header has."""
        present = self.header.titles
        return next((present.index(title) for title in titles if title in present), None)

    def decimal_mark(self, columns: Sequence[int]) -> str:
        """The mark that the numbers in `columns` use, else the one that goes with the separator."""
        cells = (row[column] for column in columns for row in self.rows)
        numbers = filter(_NUMBER.fullmatch, map(_without_thousands, cells))
        marks = (mark for text in numbers for mark in ".," if mark in text)
        return next(marks, "," if self.separator == ";" else ".")

    def with_numbers(self, column: int, numbers: Mapping[int, str]) -> bytes:
        """The file with `numbers`, by row number, in `column`, and all else as it was."""
        sources = (
            self._with_cell(row, column, numbers[row.number])
            if row.number in numbers
            else row.source
            for row in self.all_rows
        )
        return "".join(sources).encode(self.encoding)

    def _with_cell(self, row: Row, column: int, text: str) -> str:
        line = row.source.rstrip("\r\n")
        missing = max(0, column + 1 - len(row.cells))
        pieces = line.split(self.separator) + [""] * missing
        # A quoted cell spans one more piece for each separator inside it.
        spans = [1 + cell.count(self.separator) for cell in row.cells] + [1] * missing
        start = sum(spans[:column])
        if pieces[start].startswith('"') or self.separator in text:
            text = f'"{text}"'
        pieces[start : start + spans[column]] = [text]
        return self.separator.join(pieces) + row.source[len(line) :]


def load(path: Path) -> bytes:
    """The bytes to give to `read`. A file that is too large is not read to its end."""
    with path.open("rb") as file:
        data = file.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise UsageError(
            f"{path} is over {_MOST_BYTES // 10**6} MB; check that it is the right file."
        )
    return data


def read(data: bytes, what: str, is_header: Callable[[list[str]], bool], remedy: str) -> Sheet:
    """The table under the first row whose folded titles satisfy `is_header`.

    Messages call the file `what`, and offer `remedy` if it has no such row.
    """
    if data.startswith(_WORKBOOKS):
        raise UsageError(f"The {what} is a workbook or a zip; save it as CSV and give that file.")
    text, encoding = decode(data)
    lines = io.StringIO(text, newline="").readlines()
    found = _find_header(lines, is_header)
    if found is None:
        raise UsageError(f"The {what} has no header that can be recognised; {remedy}.")
    header, separator = found

    all_rows: list[Row] = []
    try:
        all_rows.extend(_rows(lines, separator))
    except csv.Error:
        raise UsageError(
            f"Row {len(all_rows) + 1} of the {what} has an unclosed quotation mark or a cell of "
            f"more than {csv.field_size_limit():,} characters; correct that row."
        ) from None
    rows = [row for row in all_rows[header.number :] if "".join(row.cells).strip()]
    _refuse_shifted_cells(header, rows, what, separator)
    return Sheet(header, rows, all_rows, separator, encoding)


def fold(text: str) -> str:
    """`text` without differences of case, spacing or Unicode form, as in names from macOS."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def fold_title(text: str) -> str:
    """The same for "First Name" as for "first_name"."""
    return fold(text.replace("_", " "))


def as_id(cell: str) -> str:
    """Brightspace saves the id 1001 as #1001, pandas as 1001.0, and a spreadsheet as 1,001."""
    cell = cell.removeprefix("#")
    found = _ID_AS_NUMBER.fullmatch(cell)
    return re.sub(r"\D", "", found[1] or cell) if found else cell


def parse_number(text: str) -> float | None:
    """The value of a plain number with a decimal point or comma, else None."""
    text = _without_thousands(text.replace("\N{FULLWIDTH FULL STOP}", "."))  # East Asian keyboards
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _without_thousands(text: str) -> str:
    return text.replace(found[1], "") if (found := _WITH_THOUSANDS.fullmatch(text)) else text


def number(value: float | None) -> str:
    """A score to six decimals at most, so 0.1 + 0.2 is 0.3. None is an empty cell, never 0."""
    if value is None:
        return ""
    return f"{round(value, 6) + 0.0:.6f}".rstrip("0").rstrip(".")  # adding 0.0 turns -0.0 to 0.0


def as_text(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def from_text(cell: str) -> str:
    """The inverse of `as_text`."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def for_scripts(rows: Iterable[Sequence[str]]) -> bytes:
    """Plain CSV in UTF-8."""
    return _join(rows, delimiter=",", ending="\n").encode(errors="replace")


def for_excel(rows: Iterable[Sequence[str]]) -> bytes:
    """Excel's own "Unicode text": tabs and UTF-16.

    A CSV would not open well everywhere. Excel splits it by the locale's separator, and if a `sep=`
    line names the separator, Excel ignores the encoding.
    """
    return _join(rows, delimiter="\t", ending="\r\n").encode("utf-16", "replace")


def _join(rows: Iterable[Sequence[str]], delimiter: str, ending: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows(rows)
    return text.getvalue()


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    # If the added empty line ends up inside a cell, a quote was never closed. The strict mode would
    # notice that too, but it also refuses a space after a closing quote.
    reader = csv.reader([*lines, ""], delimiter=separator, skipinitialspace=True)
    start = 0
    for count, cells in enumerate(reader, 1):
        if reader.line_num <= len(lines):
            yield Row(count, cells, "".join(lines[start : reader.line_num]))
        elif cells:
            raise csv.Error("unclosed quote")
        start = reader.line_num


def _find_header(
    lines: list[str], is_header: Callable[[list[str]], bool]
) -> tuple[Row, str] | None:
    for separator in _SEPARATORS:
        try:
            for row in islice(_rows(lines, separator), _HEADER_WITHIN):
                if is_header(row.titles):
                    return row, separator
        except csv.Error:
            continue
    return None


def _refuse_shifted_cells(header: Row, rows: list[Row], what: str, separator: str) -> None:
    """An unquoted 2,5 between commas would otherwise be read as 2."""
    width = len(header.cells)
    usual = max(width, min((len(row.cells) for row in rows), default=0))
    for row in rows:
        if len(row.cells) > usual or "".join(row.cells[width:]).strip():
            raise UsageError(
                f"Row {row.number} of the {what} has more cells than the header; "
                f"put quotation marks around the cell that holds a {separator!r}."
            )
