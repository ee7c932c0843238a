"""A student's feedback: one page that needs no other file and runs no script."""

from collections.abc import Sequence
from typing import NamedTuple

from grader.records.results import FinalGrade, Mark, Verdict
from grader.records.suite import Question, add_up
from grader.reports.pages import Credit, credit, number, template

_VERDICTS: dict[Verdict, str] = {
    "correct": "Correct",
    "wrong on an edge case": "Right, except in a special case",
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


class _Answer(NamedTuple):
    """One question, as the page shows it."""

    question: Question
    mark: Mark | None
    credit: Credit
    verdict: str
    score: str
    remark: str


def feedback_page(title: str, questions: Sequence[Question], grade: FinalGrade) -> str:
    """The page for one student. Flags and the cause of a grader fault are for staff alone."""
    result = grade.result
    marks = {mark.question: mark for mark in result.marks}
    answers = [
        _answer(question, marks.get(question.name), grade)
        for question in questions
        if question.name in marks
        or question.name in grade.remarks
        or grade.scores.get(question.name)
    ]
    return template("feedback.html").render(
        title=title,
        grade=grade,
        result=result,
        answers=answers,
        so_far=add_up(score or 0 for score in grade.scores.values()),
    )


def _answer(question: Question, mark: Mark | None, grade: FinalGrade) -> _Answer:
    score = grade.scores.get(question.name)
    return _Answer(
        question,
        mark,
        credit(score, question.points, mark),
        _verdict(mark, score),
        f"{'–' if score is None else number(score)} / {number(question.points)}",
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
