"""Opening what the instructor named: whose work it is, in which LMS's naming, on which roster."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from grader.errors import UsageError
from grader.lms import blackboard, brightspace, gradescope, moodle
from grader.lms.canvas import files as canvas
from grader.lms.roster import match
from grader.records.suite import Suite
from grader.records.work import Student
from grader.reports.pages import counted
from grader.submissions.attempts import Naming
from grader.submissions.download import Download, Search
from grader.submissions.entries import OnDisk
from grader.submissions.submission import Submission, as_project

# Where two explain as many names, the first wins, so the loosest pattern is last.
NAMINGS: dict[str, Naming] = {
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
    roster: Sequence[Student] = (),
    *,
    format: str | None = None,
    student: str | None = None,
) -> Download:
    """One submission for each student in `paths`, or one of them all for the given `student`."""
    results = os.path.realpath(out)
    entries = OnDisk.named(paths, frozenset([results]))
    if student:
        download = Download((Submission(Student(student), as_project(entries)),))
    else:
        download = Search(suite.name, suite.answer_names, NAMINGS, format).run(entries, results)
    named = ", ".join(map(str, paths[:3])) + (f" and {len(paths) - 3:,} more" if paths[3:] else "")
    if not download.submissions:
        with download:
            cause = f" ({download.unattributed[0]})" if download.unattributed else ""
            raise UsageError(
                f"Found no submissions in {named}{cause}. "
                "Name a download, a folder of students' work, or a .py or .ipynb file."
            )
    ways = dict.fromkeys(_way(submission.student) for submission in download.submissions)
    count = counted(len(download.submissions), "submission")
    download = replace(download, reading=f"Read {named} as {' and '.join(ways)}: {count}.")
    return match(download, roster, suite.name) if roster else download


def _way(student: Student) -> str:
    if student.origin != "files":
        return f"a {student.origin.title()} download"
    if student.source:
        return "a class with one file or folder for each student"
    return "individual work"
