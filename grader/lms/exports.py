"""Telling which system a gradebook file was exported from."""

from grader.lms import blackboard, brightspace, moodle
from grader.lms.canvas import files as canvas
from grader.lms.gradebook_file import GradebookFile
from grader.reports import spreadsheet
from grader.reports.spreadsheet import fold

# Blackboard is last: all that marks its file is "Username", which Brightspace's may have too.
_READERS = (
    (moodle.is_gradebook, moodle.read_gradebook),
    (canvas.is_gradebook, canvas.read_gradebook),
    (brightspace.is_gradebook, brightspace.read_gradebook),
    (blackboard.is_gradebook, blackboard.read_gradebook),
)


def read_export(data: bytes, column: str | None) -> GradebookFile:
    """`column` is needed only to find the header of a Moodle worksheet in another language."""
    sheet = spreadsheet.read(
        data,
        "gradebook file",
        lambda titles: (
            any(fits(titles) for fits, _ in _READERS)
            or (column is not None and fold(column) in titles[1:-1])
        ),
        "give a Canvas, Blackboard or Brightspace gradebook export or a Moodle grading worksheet "
        "(for a worksheet that is not in English, name its grade column with --column)",
    )
    for fits, read in _READERS:
        if fits(sheet.header.titles):
            return read(sheet)
    return moodle.read_translated_gradebook(sheet, column or "")
