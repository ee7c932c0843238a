"""From the bytes of one file to its code."""

import base64
import codecs
import io
import re
import tokenize
from contextlib import suppress

from grader.runtime.cells import Cell, defined, notebook_cells, numbered_cells
from grader.submissions import limits
from grader.submissions.limits import Unreadable
from grader.text import decode

_NOT_CODE = {
    b"%PDF": "is a PDF, not a script or a notebook",
    b"PK\x03\x04": "is an archive or an office document, not a script or a notebook",
    b"{\\rtf": "is rich text, not a script or a notebook",
}
_WEB_PAGE = re.compile(r"\s*<(?:!doctype|html|head|meta|\?xml)", re.IGNORECASE)
_JSON_OBJECT = re.compile(r'\s*\{\s*"')
# Editors put a UTF-8 line in any file. The others are not ways to save a file, and decoding them
# can take hours or give characters that cannot be stored.
_IGNORED_CODING = re.compile(r"utf|idna|punycode|.*escape")


def text_of(data: bytes) -> str:
    """The text of a file, with Unix line ends. A script's coding line is honoured."""
    declared = _coding_line(data)
    try:
        text = data.decode(declared) if declared else decode(data).text
    except UnicodeError:
        raise Unreadable(f"is not in {declared}, which its coding line names") from None
    if "\0" in text[:100]:
        raise Unreadable("is not text")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def importable(module: bytes) -> bytes:
    """The module in an encoding that Python reads, however an editor saved it."""
    return module if _coding_line(module) else text_of(module).encode()


def _coding_line(data: bytes) -> str | None:
    """The encoding that a script names. A comment such as "# encoding: base64" names none."""
    # tokenize refuses lines that are not UTF-8, though Python imports a script that has them.
    start = data[:1000].decode("ascii", "replace").encode()
    with suppress(SyntaxError, LookupError, UnicodeError):
        name = codecs.lookup(tokenize.detect_encoding(io.BytesIO(start).readline)[0]).name
        if not _IGNORED_CODING.match(name) and b"# coding".decode(name) == "# coding":
            return name
    return None


def code_cells(name: str, data: bytes) -> tuple[Cell, ...]:
    """The code of a script or a notebook. Its content says which it is, since names mislead."""
    for signature, reason in _NOT_CODE.items():
        if data.startswith(signature):
            raise Unreadable(reason)
    text = text_of(data)
    if not text or text.isspace():
        raise Unreadable("is empty")
    if _WEB_PAGE.match(text):
        raise Unreadable("is a web page, not a script or a notebook")
    if _JSON_OBJECT.match(text):
        return _notebook(text)
    script = (Cell(None, text),)
    if name.lower().endswith(".ipynb") and not defined([Cell(None, text[: limits.MB])]):
        raise Unreadable("is not a whole Jupyter notebook")
    return script


def _notebook(text: str) -> tuple[Cell, ...]:
    try:
        cells = tuple(cell for cell in notebook_cells(text) if cell.source)
    except ValueError as error:
        raise Unreadable("is not a whole Jupyter notebook") from error
    if not cells:
        raise Unreadable("is a notebook without code")
    return cells


def written_parts(notebook: bytes) -> tuple[tuple[Cell, ...], dict[int, tuple[bytes, ...]]]:
    """A notebook's Markdown and raw cells, and the PNG pictures saved in it, by cell number."""
    text = text_of(notebook)
    figures: dict[int, tuple[bytes, ...]] = {}
    for number, cell in numbered_cells(text):
        with suppress(AttributeError, TypeError, ValueError):  # a damaged picture is left out
            bundles = [output.get("data", {}) for output in cell.get("outputs", ())]
            bundles += cell.get("attachments", {}).values()
            pictures = ["".join(bundle["image/png"]) for bundle in bundles if "image/png" in bundle]
            if pictures:
                figures[number] = tuple(map(base64.b64decode, pictures))
    return tuple(notebook_cells(text, ("markdown", "raw"))), figures
