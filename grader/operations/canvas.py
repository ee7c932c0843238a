"""Fetching a class's work from Canvas, and posting its grades there."""

import contextlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from grader.errors import UsageError
from grader.gradebook.store import Gradebook, open_gradebook
from grader.lms.canvas.api import Attachment, Canvas
from grader.lms.canvas.fetch import HandIn, read_class
from grader.lms.canvas.http import Refused
from grader.lms.canvas.post import Posting, Replaceable
from grader.records.folders import FETCHED
from grader.reports import folder
from grader.submissions import limits
from grader.submissions.download import Download
from grader.submissions.entries import OnDisk
from grader.submissions.submission import File, Submission


class CanvasLink(Struct):
    """What a gradebook remembers of its assignment in Canvas."""

    address: str
    replaceable: Replaceable = {}


def fetch(address: str, out: Path, progress: Callable[[int, int], None]) -> Download:
    canvas = Canvas(address)
    hand_ins, roster = read_class(canvas)
    if not hand_ins:
        raise UsageError(f"Nobody has handed in {canvas.assignment.name} in Canvas yet.")
    folder.prepare(out)
    with open_gradebook(out, create=True) as book:
        book.configure("canvas", _link(book, canvas))
    (out / FETCHED).mkdir(exist_ok=True)
    submissions = []
    for hand_in in sorted(hand_ins, key=lambda each: each.student.id):
        submissions.append(_fetch_files(canvas, hand_in, out / FETCHED))
        progress(len(submissions), len(hand_ins))
    absent = tuple(student for student, has_handed_in in roster.items() if not has_handed_in)
    return Download(tuple(submissions), roster=tuple(roster), absent=absent)


@contextlib.contextmanager
def posting(results: Path, address: str | None, *, overwrite: bool) -> Iterator[Posting]:
    with open_gradebook(results) as book:
        suite, known = book.finished_suite(), book.setting("canvas", CanvasLink)
        if not (address := address or (known.address if known else None)):
            raise UsageError(f"{results} was not graded from Canvas; add the assignment's address.")
        canvas = Canvas(address)
        link = _link(book, canvas)
        grades = book.final_grades(suite)
        yield Posting(
            canvas,
            grades,
            {grade.student.id: page for grade, page in folder.feedback_pages(book, suite, grades)},
            link.replaceable,
            lambda: book.configure("canvas", link),
            has_late_policy=book.late_policy() is not None,
            overwrite=overwrite,
        )


def _link(book: Gradebook, canvas: Canvas) -> CanvasLink:
    link = book.setting("canvas", CanvasLink) or CanvasLink(canvas.address)
    if link.address != canvas.address:
        raise UsageError(
            f"{book.folder} holds the grades of {link.address}; "
            "each assignment in Canvas needs a folder of its own."
        )
    return link


def _fetch_files(canvas: Canvas, hand_in: HandIn, store: Path) -> Submission:
    files, flags = [], []
    for attachment in hand_in.attachments:
        try:
            path = _fetched(canvas, attachment, store)
            files.append(File(path.name, OnDisk.at(str(path))))
        except Refused as why:
            flags.append(str(why))
    return Submission(hand_in.student, tuple(files), flags=tuple(flags))


def _fetched(canvas: Canvas, attachment: Attachment, store: Path) -> Path:
    """Canvas never changes a file that was handed in, so a whole copy is never fetched again."""
    name = re.sub(r"[/\\\0]|^\.*$", "_", attachment.display_name)[-60:]  # at most 240 bytes
    path = store / str(attachment.id) / name
    if path.is_file() and path.stat().st_size == attachment.size:
        return path
    if (attachment.size or 0) > limits.FILE_BYTES:
        raise Refused(f"{name} is over {limits.FILE_BYTES // limits.MB} MB, and was not fetched.")
    content = canvas.download(attachment)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return path
