"""From the bytes of one file to its code."""

import re

from charset_normalizer import from_bytes

from grader.runtime.cells import Cell, functions, notebook_cells
from grader.submissions import limits
from grader.submissions.limits import Unreadable

_NOT_CODE = {
    b"%PDF": "is a PDF, not a script or a notebook",
    b"PK\x03\x04": "is an archive or an office document, not a script or a notebook",
    b"{\\rtf": "is rich text, not a script or a notebook",
}
_WEB_PAGE = re.compile(r"\s*<(?:!doctype|html|head|meta|\?xml)", re.IGNORECASE)
_JSON_OBJECT = re.compile(r'\s*\{\s*"')


def decode(data: bytes) -> str:
    """The text of a file, with Unix line ends."""
    # Code looks like noise to a test made for prose, so that test is cut down to nothing:
    # the first encoding in which the bytes are valid wins.
    found = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    if found is None:
        raise Unreadable("is not text in UTF-8, UTF-16 or Windows-1252")
    text = str(found)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def code_cells(name: str, data: bytes) -> tuple[Cell, ...]:
    """The code of a script or a notebook. Its content says which it is, since names mislead."""
    for signature, reason in _NOT_CODE.items():
        if data.startswith(signature):
            raise Unreadable(reason)
    text = decode(data)
    if not text or text.isspace():
        raise Unreadable("is empty")
    if "\0" in text[:100]:
        raise Unreadable("is not text in UTF-8, UTF-16 or Windows-1252")
    if _WEB_PAGE.match(text):
        raise Unreadable("is a web page, not a script or a notebook")
    if _JSON_OBJECT.match(text):
        return _notebook(text)
    script = (Cell(None, text),)
    if name.lower().endswith(".ipynb") and not functions([Cell(None, text[: limits.MB])]):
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
