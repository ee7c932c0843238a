"""A student's feedback: one page that needs no other file and runs no script."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from grader.records.listing import code_files
from grader.records.results import FinalGrade, Mark, Verdict
from grader.records.suite import Question, add_up
from grader.records.work import Work
from grader.reports.pages import Credit, credit, rounded, template

_MOST_FILES = 20  # of a project's code, shown on its page
_VERDICTS: dict[Verdict, str] = {
    "correct": "Correct",
    "wrong on an edge case": "Right, except in a special case",
    "nearly right": "Nearly right",
    "wrong": "Wrong answer",
    "raised an error": "Stopped with an error",
    "timed out": "Took too long",
    "out of memory": "Used too much memory",
    "crashed": "Crashed Python",
    "not allowed": "Uses something that is not allowed here",
    "not attempted": "Not attempted",
    "not found": "Missing, or could not be defined",
    "written": "Marked by the course staff",
}


class AnswerCard(NamedTuple):
    """One question, as the page shows it."""

    question: Question
    mark: Mark | None
    credit: Credit
    verdict: str
    score: str
    remark: str


def feedback_page(
    title: str, questions: Sequence[Question], grade: FinalGrade, work: Work | None = None
) -> str:
    """The page for one student. Flags and the cause of a grader fault are for staff alone."""
    return template("feedback.html").render(
        title=title,
        grade=grade,
        result=grade.result,
        answers=[
            answer
            for answer in answer_cards(questions, grade)
            if answer.mark or answer.remark or grade.scores.get(answer.question.name)
        ],
        so_far=add_up(score or 0 for score in grade.scores.values()),
        files=dict(islice(code_files(work).items(), _MOST_FILES)) if work else {},
    )


def answer_cards(questions: Sequence[Question], grade: FinalGrade) -> list[AnswerCard]:
    marks = {mark.question: mark for mark in grade.result.marks}
    return [_card(question, marks.get(question.name), grade) for question in questions]


def _card(question: Question, mark: Mark | None, grade: FinalGrade) -> AnswerCard:
    score = grade.scores.get(question.name)
    return AnswerCard(
        question,
        mark,
        credit(score, question.points, mark),
        _verdict(mark, score),
        f"{'–' if score is None else rounded(score)} / {rounded(question.points)}",
        grade.remarks.get(question.name, ""),
    )


def _verdict(mark: Mark | None, score: float | None) -> str:
    if score is None:
        return "Waiting to be marked"
    if mark is None or mark.verdict == "written":
        return _VERDICTS["written"]
    if score != mark.score:
        return f"Score set by the course staff (the tests said: {_VERDICTS[mark.verdict].lower()})"
    return _VERDICTS[mark.verdict]
