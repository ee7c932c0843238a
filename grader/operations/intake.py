"""Opening what the instructor named: whose work it is, and in which LMS's naming."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from grader.errors import UsageError
from grader.lms import blackboard, brightspace, gradescope, moodle
from grader.lms.canvas import files as canvas
from grader.records.suite import Suite
from grader.records.work import Student
from grader.submissions import labels
from grader.submissions.download import Download, Naming, Search
from grader.submissions.entries import Entry, OnDisk
from grader.submissions.submission import Submission, as_project

NAMINGS: dict[str, Naming] = {  # where two explain as many names, the first wins
    "gradescope": gradescope.label_download,
    "moodle": moodle.label_download,
    "blackboard": blackboard.label_download,
    "brightspace": brightspace.label_download,
    "canvas": canvas.label_download,
    "canvas-groups": partial(canvas.label_download, groups=True),
}


def find_work(
    paths: Sequence[Path],
    out: Path,
    suite: Suite,
    zips: ExitStack,
    was_class: Callable[[Entry], bool],
    format: str | None = None,
    student: str | None = None,
) -> Download:
    """One submission for each student in `paths`, which can be read until `zips` closes."""
    entries = OnDisk.named(paths, frozenset([str(out.resolve())]))
    if student:
        return Download((Submission(Student(student), as_project(entries)),))
    namings = {lms: naming for lms, naming in NAMINGS.items() if format in (None, "sections", lms)}
    search = Search(suite, namings, format, was_class, out.resolve(), zips)
    found = sorted(labels.submissions(search.run(entries)), key=lambda each: each.student.id)
    if not found:
        cause = f" ({search.unattributed[0]})" if search.unattributed else ""
        raise UsageError(
            f"Found no submissions in {paths[0]}{cause}. "
            "Name a download, a folder of students' work, or a .py or .ipynb file."
        )
    return Download(tuple(found), tuple(sorted(search.unattributed)))
