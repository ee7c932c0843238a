"""The class report: one offline page that says what to teach again, and whom to look at."""

from collections.abc import Sequence

from grader.records.results import Decision, FinalGrade
from grader.records.suite import Question
from grader.reports import overview
from grader.reports.pages import feedback_link, template
from grader.reports.spreadsheet import number


def report_page(
    title: str,
    questions: Sequence[Question],
    final_grades: Sequence[FinalGrade],
    unattributed: Sequence[str],
    similarity: bool = False,
) -> str:
    """The report, to be saved beside the `feedback` folder.

    `unattributed` lists the files in the download that belong to no student, and `similarity`
    says whether there is a page of similar submissions to link to.
    """
    totals = sorted(grade.total for grade in final_grades if grade.total is not None)
    middle = totals[(len(totals) - 1) // 2 : len(totals) // 2 + 1]
    bands = overview.deciles(final_grades)
    return template("report.html").render(
        title=title,
        questions=questions,
        final_grades=final_grades,
        unattributed=unattributed,
        maximum=sum(question.points for question in questions),
        scored=len(totals),
        mean=sum(totals) / len(totals) if totals else None,
        median=sum(middle) / len(middle) if totals else None,
        perfect=bands[-1],
        bands=bands,
        tallies=[overview.tally(question, final_grades) for question in questions],
        concerns=overview.concerns(final_grades),
        unmarked=[position for position, g in enumerate(final_grades) if g.status == "incomplete"],
        similarity=similarity,
        needy=[position for position, grade in enumerate(final_grades) if grade.attention],
        rows=[_row(questions, grade) for grade in final_grades],
    )


def _row(questions: Sequence[Question], grade: FinalGrade) -> list[object]:
    """A student as report.js reads them. It lays out only the rows on show."""
    student = grade.student
    return [
        student.id,
        student.name or ", ".join(member.name for member in student.members if member.name),
        student.email,
        feedback_link(student.id),
        grade.status,
        grade.attention,
        grade.penalty,
        grade.total,
        [grade.scores.get(question.name) for question in questions],
        [_note(question, decision) for question, decision in grade.decisions.items()],
    ]


def _note(question: str, decision: Decision) -> str:
    """For example: "coin_map set to 2 by Ann: Appeal upheld"."""
    note = f"{question or 'Total'} set to {number(decision.score)} by {decision.author or 'staff'}"
    reason = "; ".join([*(item.text for item in decision.items), decision.comment]).strip("; ")
    return f"{note}: {reason}" if reason else note
