"""Releasing a handout: nothing secret goes in, and nothing of anybody else's is overwritten."""

from pathlib import Path

from grader.authoring.course import Assignment
from grader.authoring.leaks import refuse_leaks
from grader.authoring.sources import student_notebook
from grader.authoring.sources.imported import read
from grader.errors import UsageError
from grader.handout.archive import Files, zipped
from grader.handout.contents import course_files, grader_files
from grader.operations.writing import write_folder
from grader.records.folders import MANIFEST
from grader.records.suite import Suite


def release(assignment: Assignment, suite: Suite, folder: Path) -> Path:
    """Write the handout into the folder, and return the zip of it that lies there too."""
    files = handout(assignment, suite)
    archive = zipped({f"{suite.name}/{name}": content for name, content in files.items()})
    write_folder(assignment, folder, {**files, f"{suite.name}.zip": archive})
    return folder / f"{suite.name}.zip"


def handout(assignment: Assignment, suite: Suite) -> Files:
    if assignment.source:
        return student_notebook.handout(read(assignment.source), suite)
    files = course_files(suite)
    if taken := suite.data.keys() & {*files, f"{suite.name}.zip", MANIFEST}:
        raise UsageError(
            f"The handout needs the name {min(taken)} for itself; "
            f"rename that file in assignments/{suite.name}/."
        )
    files = {**files, **suite.data}
    refuse_leaks(assignment, suite, files)  # the notebook holds nothing that these do not
    return {**files, **grader_files(suite)}
