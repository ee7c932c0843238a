"""How the class did: the counts behind the report."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from grader.records.behaviour import behaviour, describe
from grader.records.results import Concern, FinalGrade, Mark
from grader.records.suite import Question
from grader.reports.pages import Credit, credit


class SharedMistake(NamedTuple):
    """Students who lost points on one question for the same reason."""

    name: str
    students: list[int]  # by position in the class
    example: Mark | None  # the first student's


class QuestionTally(NamedTuple):
    """One question's results, over the students who have a score for it."""

    question: Question
    credits: Counter[Credit]
    scored: int
    mean: float
    missed: list[int]  # who lost points, by position in the class
    mistakes: list[SharedMistake]  # most common first; each of `missed` is in exactly one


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
    """A key and a name. Behaviours with one name count together, unless it is merely "wrong"."""
    if mark is None or mark.verdict in ("correct", "written"):
        return "", "marked by staff"
    name = describe(mark)
    return behaviour(mark) if name == "wrong" else name, name


def concerns(final_grades: Sequence[FinalGrade]) -> list[tuple[Concern, list[int]]]:
    """Each reason to look at a submission, with the students it concerns; most common first."""
    students = defaultdict(list)
    for position, grade in enumerate(final_grades):
        for concern in dict.fromkeys(grade.concerns):
            students[concern].append(position)
    return sorted(students.items(), key=lambda item: -len(item[1]))


def deciles(final_grades: Sequence[FinalGrade]) -> list[list[int]]:
    """The students in each tenth of the maximum, and then those with full marks."""
    bands: list[list[int]] = [[] for _ in range(11)]
    for position, grade in enumerate(final_grades):
        if grade.total is not None and grade.maximum:
            tenths = int(round(10 * grade.total / grade.maximum, 6))
            bands[max(0, min(tenths, 10))].append(position)
    return bands
