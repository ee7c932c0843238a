"""Writing the results folder from the gradebook: grades.csv, the report and the feedback pages.

The gradebook keeps the hash of every file that we write. A file with any other hash has been
edited or is someone else's, and is never overwritten.
"""

import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from grader.errors import UsageError
from grader.gradebook import database
from grader.gradebook.store import Damaged, Gradebook
from grader.records.folders import GRADEBOOK, content_hash, hash_at, write_whole
from grader.records.results import FinalGrade
from grader.records.suite import Suite
from grader.reports.feedback import feedback_page
from grader.reports.grades import grades_csv, history_csv
from grader.reports.pages import page_name
from grader.reports.report import report_page

GRADES, REPORT, HISTORY, FEEDBACK = "grades.csv", "report.html", "history.csv", "feedback"
SIMILARITY = "similarity.html"
_BATCH = 500  # files held in memory at once


def prepare(folder: Path) -> None:
    """Make the folder, or refuse it before any work is done."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it will hold the hidden cases
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise UsageError(
            f"Cannot make the folder {folder}: {cause}; choose another --out."
        ) from None
    if not os.access(folder, os.W_OK | os.X_OK):
        raise UsageError(f"Cannot write to {folder}; choose another --out.")
    if not (folder / GRADEBOOK).exists():
        pages = (folder / FEEDBACK).glob("*.html")
        for path in (folder / GRADES, folder / REPORT, folder / HISTORY, *pages):
            if os.path.lexists(path):
                raise _not_ours(path)


def refresh(book: Gradebook) -> list[FinalGrade]:
    """Bring the folder up to date, and return the grades. An unfinished run writes no files."""
    with database.lock(book.folder / ".writing", wait=True):
        with book.transaction("read"):
            revision, suite, grades = book.revision(), book.outline(), book.final_grades()
            if book.setting("unfinished", bool):
                return grades
        expected = [GRADES, REPORT, *(_page_path(grade.student.id) for grade in grades)]
        if book.sql("SELECT 1 FROM history LIMIT 1"):
            expected.append(HISTORY)
        is_whole = all(os.path.exists(f"{book.folder}/{name}") for name in expected)  # noqa: PTH110
        if not is_whole or book.setting("outputs written at", int) != revision:
            (book.folder / FEEDBACK).mkdir(exist_ok=True)
            _remove_other_pages(book, set(expected))
            _mark_similarity_if_stale(book)
            _write(book, _files(book, suite, grades))
            with book.transaction("housekeeping"):
                book.configure("outputs written at", revision)
    return grades


def _remove_other_pages(book: Gradebook, expected: set[str]) -> None:
    """Remove the feedback pages of rows that were dropped or renamed."""
    for name, ours in book.outputs().items():
        is_left_over = name.startswith(f"{FEEDBACK}/") and name not in expected
        if is_left_over and hash_at(book.folder / name) in ours:
            (book.folder / name).unlink()


def export(book: Gradebook, path: Path, data: bytes) -> None:
    """Write a file that may lie outside the results folder."""
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent}; make it, or choose another --out.")
    _write(book, [(str(path.parent.resolve() / path.name), data)])


def _files(
    book: Gradebook, suite: Suite, final_grades: Sequence[FinalGrade]
) -> Iterator[tuple[str, bytes]]:
    yield GRADES, grades_csv(suite.questions, final_grades)
    if history := book.history():
        yield HISTORY, history_csv(history)
    unattributed = unattributed_files(book)
    is_compared = (book.folder / SIMILARITY).is_file()
    report = report_page(suite.title, suite.questions, final_grades, unattributed, is_compared)
    yield REPORT, report.encode()
    for grade, page in feedback_pages(book, suite, final_grades):
        yield _page_path(grade.student.id), page.encode()


def unattributed_files(book: Gradebook) -> list[str]:
    by_download = book.setting("unattributed", dict[str, list[str]]) or {}
    return sorted({line for lines in by_download.values() for line in lines})


def feedback_pages(
    book: Gradebook, suite: Suite, final_grades: Sequence[FinalGrade]
) -> Iterator[tuple[FinalGrade, str]]:
    hashes = _work_hashes(book)
    for grade in final_grades:
        work = None
        with contextlib.suppress(Damaged, KeyError):  # the grade is still good without the code
            work = book.work(hashes[grade.student.id], ".py")
        yield grade, feedback_page(suite.title, suite.questions, grade, work)


def class_digest(book: Gradebook) -> str:
    """A hash that changes whenever anyone's work does."""
    return content_hash(repr(_work_hashes(book)).encode())


def _work_hashes(book: Gradebook) -> dict[str, str]:
    return dict(book.sql("SELECT student, hash FROM submissions WHERE NOT dropped ORDER BY 1"))


def write_similarity(book: Gradebook, page: str) -> None:
    is_new = not (book.folder / SIMILARITY).exists()
    export(book, book.folder / SIMILARITY, page.encode())
    if is_new:  # the report must link to it
        with book.transaction("housekeeping"):
            book.configure("outputs written at", None)
        refresh(book)


def _mark_similarity_if_stale(book: Gradebook) -> None:
    """Comparing again would be slow, so we only unhide the page's "out of date" notice."""
    path = book.folder / SIMILARITY
    if path.is_file() and class_digest(book).encode() not in (page := path.read_bytes()):
        with contextlib.suppress(UsageError):  # someone edited it, so it is theirs now
            export(book, path, page.replace(b'" hidden>', b'">', 1))


def _page_path(student: str) -> str:
    return f"{FEEDBACK}/{page_name(student)}"


def _write(book: Gradebook, files: Iterable[tuple[str, bytes]]) -> None:
    ours, foreign = book.outputs(), []
    files = iter(files)
    while batch := dict(itertools.islice(files, _BATCH)):
        hashes = {name: content_hash(data) for name, data in batch.items()}
        # Recorded first, so that after a kill at any moment the file on disk is known as ours.
        book.add_outputs(hashes.items())
        for name, data in batch.items():
            path, new = book.folder / name, hashes[name]
            if (old := hash_at(path)) == new:
                continue
            if old is None or old in ours[name]:
                write_whole(path, data)
            else:
                foreign.append(path)
    if foreign:
        raise _not_ours(foreign[0])


def _not_ours(path: Path) -> UsageError:
    return UsageError(
        f"{path} is not as the grader wrote it, so it was left alone; "
        "move it away or choose another --out, and run the command again."
    )
