"""The class report: one offline page that says what to teach again, and whom to look at."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from grader.records.behaviour import behaviour, describe
from grader.records.results import Concern, Decision, FinalGrade, Mark
from grader.records.suite import Question
from grader.reports.pages import Credit, credit, feedback_link, template
from grader.reports.spreadsheet import number

Positions = list[int]  # students, by their place in the list of grades


class SharedMistake(NamedTuple):
    """Students who lost points on one question for the same reason."""

    name: str
    students: Positions
    example: Mark | None  # the first student's


class QuestionTally(NamedTuple):
    """One question's results, over the students who have a score for it."""

    question: Question
    credits: Counter[Credit]
    scored: int
    mean: float
    missed: Positions  # those who lost points
    mistakes: list[SharedMistake]  # most common first; each of `missed` is in exactly one


def report_page(
    title: str,
    questions: Sequence[Question],
    final_grades: Sequence[FinalGrade],
    unattributed: Sequence[str],
    has_similarity_page: bool = False,
) -> str:
    """`unattributed` lists the files in the download that belong to no student."""
    totals = [grade.total for grade in final_grades if grade.total is not None]
    return template("report.html").render(
        title=title,
        questions=questions,
        final_grades=final_grades,
        unattributed=unattributed,
        maximum=sum(question.points for question in questions),
        scored=len(totals),
        mean=statistics.fmean(totals) if totals else None,
        median=statistics.median(totals) if totals else None,
        bands=deciles(final_grades),
        tallies=[tally(question, final_grades) for question in questions],
        concerns=_concerns(final_grades),
        unmarked=[position for position, g in enumerate(final_grades) if g.status == "incomplete"],
        has_similarity_page=has_similarity_page,
        need_attention=[position for position, grade in enumerate(final_grades) if grade.attention],
        rows=[_row(questions, grade) for grade in final_grades],
    )


def tally(question: Question, final_grades: Sequence[FinalGrade]) -> QuestionTally:
    credits: Counter[Credit] = Counter()
    mistakes: dict[str, SharedMistake] = {}
    missed, total = [], 0.0
    for position, grade in enumerate(final_grades):
        score = grade.scores.get(question.name)
        mark = next((mark for mark in grade.result.marks if mark.question == question.name), None)
        earned = credit(score, question.points, mark)
        credits[earned] += 1
        total += score or 0
        if earned in ("part", "none"):
            missed.append(position)
            key, name = _reason(mark)
            mistakes.setdefault(key, SharedMistake(name, [], mark)).students.append(position)
    scored = len(final_grades) - credits["pending"]
    ranked = sorted(mistakes.values(), key=lambda mistake: -len(mistake.students))
    return QuestionTally(question, credits, scored, total / scored if scored else 0, missed, ranked)


def _reason(mark: Mark | None) -> tuple[str, str]:
    """A key to group by, and a name. Answers that are just "wrong" are grouped by their results."""
    if mark is None or mark.verdict in ("correct", "written"):
        return "", "marked by staff"
    name = describe(mark)
    return behaviour(mark) if name == "wrong" else name, name


def _concerns(final_grades: Sequence[FinalGrade]) -> list[tuple[Concern, Positions]]:
    """Each reason to look at a submission, with the students it concerns; most common first."""
    students = defaultdict(list)
    for position, grade in enumerate(final_grades):
        for concern in dict.fromkeys(grade.concerns):
            students[concern].append(position)
    return sorted(students.items(), key=lambda item: -len(item[1]))


def deciles(final_grades: Sequence[FinalGrade]) -> list[Positions]:
    """The students in each tenth of the maximum, and then those with full marks."""
    bands: list[Positions] = [[] for _ in range(11)]
    for position, grade in enumerate(final_grades):
        if grade.total is not None and grade.maximum:
            tenths = int(round(10 * grade.total / grade.maximum, 6))
            bands[max(0, min(tenths, 10))].append(position)
    return bands


def _row(questions: Sequence[Question], grade: FinalGrade) -> list[object]:
    """The data from which report.js builds a student's row, once that row is to be shown."""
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
