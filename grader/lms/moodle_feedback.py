"""The zip for Moodle's "Upload multiple feedback files in a zip"."""

import io
import re
import zipfile
from collections.abc import Iterable

from grader.errors import UsageError
from grader.records.work import Student

# Moodle splits a name at its underscores to find the participant or the group.
_FOLDER = re.compile(r"[^_/\\]*_\d+_assignsubmission_[a-z0-9]+_?")


def moodle_folder(student: Student) -> str | None:
    """The name by which Moodle knows this submitter, if their work came with one."""
    match = _FOLDER.match(student.entry) if student.origin == "moodle" else None
    return match[0] if match else None


def moodle_feedback_zip(pages: Iterable[tuple[Student, str]]) -> bytes:
    """Each page in its student's folder. Those without a `moodle_folder` are left out."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for student, page in pages:
            if folder := moodle_folder(student):
                member = zipfile.ZipInfo(f"{folder}/feedback.html")  # undated, so reproducible
                archive.writestr(member, page.encode(errors="replace"), zipfile.ZIP_DEFLATED)
        if not archive.namelist():
            raise UsageError(
                "None of these submissions has a name that Moodle gave it; "
                "grade the zip from Moodle's 'Download all submissions'."
            )
    return data.getvalue()
