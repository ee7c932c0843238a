"""Whether a folder or zip holds a class, or the work of one student."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Literal, NamedTuple

from grader.runtime.cells import Cell, answered
from grader.runtime.cells import defined as functions
from grader.submissions import gradescope, limits, lms
from grader.submissions.entries import Entry
from grader.submissions.filenames import (
    is_code,
    is_data,
    is_hidden,
    is_paperwork,
    personal_part,
    stem,
)
from grader.submissions.limits import TooMuch, Unreadable
from grader.submissions.submission import File, Reader

Layout = Literal["class", "student", "empty"]

_OTTER_FILES = {"__zip_filename__", ".OTTER_LOG"}
_MOST_WRAPPERS = 4


class Contents(NamedTuple):
    wrappers: list[Entry]  # from the outside in; the last one holds the entries
    entries: list[Entry]
    beside_wrappers: list[Entry]


def unwrap(container: Entry, zips: ExitStack, index_bytes: int) -> Contents:
    """Look through folders and zips that only wrap another."""
    wrappers = [container]
    beside: list[Entry] = []
    while True:
        entries = wrappers[-1].children(zips, index_bytes)
        work = _work(entries)
        wraps = len(work) == 1 and work[0].is_container and not _is_from_an_lms(entries)
        if not wraps or len(wrappers) > _MOST_WRAPPERS:
            return Contents(wrappers, entries, beside)
        beside += [entry for entry in entries if entry is not work[0]]
        wrappers += work


def survey(container: Entry, assignment: str, *, expect_class: bool) -> tuple[Layout, str]:
    """What a folder or zip holds, and whose work it would be if it is one student's.

    Splitting a student's files is a smaller harm than merging two students, so where a class is
    expected, less evidence is needed for one.
    """
    index_bytes = limits.DOWNLOAD_INDEX_BYTES if expect_class else limits.SUBMISSION_INDEX_BYTES
    with ExitStack() as zips:
        try:
            wrappers, entries, _ = unwrap(container, zips, index_bytes)
        except Unreadable:
            return "student", stem(container)
        signed = [wrapper for wrapper in wrappers if personal_part(stem(wrapper), assignment)]
        signed_zip = next((wrapper for wrapper in signed if wrapper.is_zip), None)
        owner = stem(signed_zip or (signed or [container])[-1])
        if signed_zip and len(_work(entries)) == 1:  # alice.zip, whatever its one file is called
            expect_class = False
        return _layout(entries, assignment, expect_class), owner


def is_download(container: Entry) -> bool:
    """Whether an LMS named the work in it, whatever it is called itself."""
    with ExitStack() as zips, suppress(Unreadable):
        entries = unwrap(container, zips, limits.DOWNLOAD_INDEX_BYTES).entries
        # A student's own data may be numbered as Canvas numbers files.
        return _is_from_an_lms(
            [e for e in entries if not is_data(e.name) or e.name == gradescope.METADATA]
        )
    return False


def _layout(entries: Sequence[Entry], assignment: str, expect_class: bool) -> Layout:
    if any(entry.name in _OTTER_FILES for entry in entries):
        return "student"
    if _is_from_an_lms(entries):
        return "class"
    if not _work(entries):
        return "empty"
    by_author = defaultdict(list)
    for entry in _work(entries):
        by_author[personal_part(stem(entry), assignment)].append(entry)
    unsigned = by_author.pop("", [])  # such as coin.py, hw1.ipynb or src/
    has_unsigned_code = any(is_code(entry.name) or entry.is_container for entry in unsigned)
    if expect_class and not has_unsigned_code:
        return "class"

    # Two files under different people's names that define the same function are classmates'.
    unsigned_code = _code(unsigned) if expect_class else []
    seen = _attempted(unsigned_code) if by_author else set()
    defined_in = functions if expect_class else _attempted
    if len(by_author) + bool(seen) > 1:
        for files in by_author.values():
            defined = defined_in(_code(files)) - {"main"}
            if defined & seen:
                return "class"
            seen |= defined
    # Whatever lies beside a class, such as the stub, does not make it one student's.
    asked = functions(unsigned_code) - {"main"}
    for inner in _work(entries) if expect_class else ():
        is_class = (
            inner.is_container and survey(inner, assignment, expect_class=False)[0] == "class"
        )
        # A student's tests/ looks like a class too, but does not define what the stub does.
        if is_class and (is_download(inner) or functions(_code([inner])) & asked):
            return "class"
    return "student"


def _attempted(cells: Sequence[Cell]) -> set[str]:
    return answered(cells, functions(cells))


def _is_from_an_lms(entries: Sequence[Entry]) -> bool:
    names = [entry.name for entry in _work(entries)]
    mostly_labelled = 2 * sum(bool(lms.parse(name)) for name in names) > len(names)
    return mostly_labelled or any(entry.name == gradescope.METADATA for entry in entries)


def _work(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if not is_hidden(entry.name) and not is_paperwork(entry)]


def _code(entries: Sequence[Entry]) -> list[Cell]:
    cells: list[Cell] = []
    with ExitStack() as zips, suppress(TooMuch):
        reader = Reader(zips)
        for entry in entries:
            for file in reader.walk(File(entry.name, entry)):
                if is_code(file.path):
                    cells += reader.code(file)
    return cells
