"""Reading a gradebook file, whichever LMS it was exported from."""

from grader.lms import blackboard, brightspace, moodle
from grader.lms.canvas import files as canvas
from grader.lms.gradebook_file import GradebookFile
from grader.reports import spreadsheet
from grader.reports.spreadsheet import fold_title

# Blackboard is last: all that marks its file is "Username", which Brightspace's may have too.
_SYSTEMS = (moodle, canvas, brightspace, blackboard)


def read_export(data: bytes, column: str | None) -> GradebookFile:
    """`column` is needed only to find the header of a Moodle worksheet in another language."""

    def is_header(titles: list[str]) -> bool:
        has_column = column is not None and fold_title(column) in titles[1:-1]
        return has_column or any(lms.is_gradebook(titles) for lms in _SYSTEMS)

    remedy = (
        "give a Canvas, Blackboard or Brightspace gradebook export or a Moodle grading worksheet "
        "(for a worksheet that is not in English, name its grade column with --column)"
    )
    sheet = spreadsheet.read(data, "gradebook file", is_header, remedy)
    for lms in _SYSTEMS:
        if lms.is_gradebook(sheet.header.titles):
            export: GradebookFile = lms.read_gradebook(sheet)
            return export
    return moodle.read_translated_gradebook(sheet, column or "")
