"""Writing a file for another program, from the gradebook."""

from pathlib import Path

from grader.errors import UsageError
from grader.gradebook.final_grades import is_missing
from grader.gradebook.store import open_gradebook
from grader.lms import moodle
from grader.lms.fill import Filled, fill_gradebook
from grader.reports import folder, spreadsheet
from grader.reports.written import marking_sheet


def export_grades(
    results: Path, gradebook: Path, out: Path, column: str | None, groups: Path | None
) -> Filled:
    with open_gradebook(results) as book:
        suite = book.finished_suite()
        filled = fill_gradebook(
            spreadsheet.load(gradebook),
            book.final_grades(suite),
            assignment=suite.name,
            column=column,
            groups=spreadsheet.load(groups) if groups else None,
        )
        folder.export(book, out, filled.data)
    return filled


def export_moodle_feedback(results: Path, out: Path) -> list[str]:
    """Returns the students who were left out, since Moodle has no folder for them."""
    with open_gradebook(results) as book:
        suite = book.finished_suite()
        grades = [grade for grade in book.final_grades(suite) if not is_missing(grade.result)]
        pages = ((g.student, page) for g, page in folder.feedback_pages(book, suite, grades))
        folder.export(book, out, moodle.feedback_zip(pages))
    return [grade.student.id for grade in grades if not moodle.feedback_folder(grade.student)]


def export_marking_sheet(results: Path, out: Path) -> None:
    with open_gradebook(results) as book:
        suite = book.finished_suite()
        if not suite.has_written:
            raise UsageError(f"{suite.name} has no written question, so there is nothing to mark.")
        folder.export(book, out, marking_sheet(suite.questions, book.final_grades(suite)))
