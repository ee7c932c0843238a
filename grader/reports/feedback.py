"""A student's feedback: one page that needs no other file and runs no script."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from markupsafe import Markup

from grader.gradebook.final_grades import is_missing
from grader.records.listing import code_files
from grader.records.results import FinalGrade, Mark, Verdict
from grader.records.suite import Question, add_up
from grader.records.work import Work
from grader.reports.pages import Credit, credit, template

_MOST_FILES = 20  # how many of a project's code files the page shows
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
    """One student's result on one question, with all that a page shows of it."""

    name: str
    title: str
    is_written: bool
    is_in_place: bool
    points: float
    mark: Mark | None
    score: float | None
    remark: str

    @property
    def credit(self) -> Credit:
        return credit(self.score, self.points, self.mark)

    @property
    def verdict(self) -> str:
        if self.score is None:
            return "Waiting to be marked"
        if self.mark is None or self.mark.verdict == "written":
            return _VERDICTS["written"]
        tested = _VERDICTS[self.mark.verdict]
        if self.score != self.mark.score:
            return f"Score set by the course staff (the tests said: {tested.lower()})"
        return tested


def feedback_page(
    title: str, questions: Sequence[Question], grade: FinalGrade, work: Work | None = None
) -> str:
    """The page for one student. It shows no flags, and not the cause of a grader fault."""
    cards = answer_cards(questions, grade)
    return template("feedback.html").render(
        title=title,
        grade=grade,
        result=grade.result,
        is_missing=is_missing(grade.result),
        cards=[_rendered(card) for card in cards if card.mark or card.remark or card.score],
        so_far=add_up(score or 0 for score in grade.scores.values()),
        files=dict(islice(code_files(work).items(), _MOST_FILES)) if work else {},
    )


def answer_cards(questions: Sequence[Question], grade: FinalGrade) -> list[AnswerCard]:
    marks = {mark.question: mark for mark in grade.result.marks}
    return [
        AnswerCard(
            question.name,
            question.title,
            question.written is not None,
            question.probe.in_place,
            question.points,
            marks.get(question.name),
            grade.scores.get(question.name),
            grade.remarks.get(question.name, ""),
        )
        for question in questions
    ]


@lru_cache(256)  # all who are right, or who make the same mistake, get the same card
def _rendered(card: AnswerCard) -> Markup:
    return Markup(vars(template("answer.html").module)["card"](card))
