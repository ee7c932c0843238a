"""How the class did: the counts behind the report."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from grader.records.results import FinalGrade, Mark
from grader.records.suite import Question
from grader.reports.pages import Credit, credit


class Tally(NamedTuple):
    """One question's results, over the students who have a score for it."""

    question: Question
    credits: Counter[Credit]
    scored: int
    mean: float
    missed: list[int]  # who lost points, by position in the class


class Mistake(NamedTuple):
    """Students who went wrong in the same way on one question."""

    question: Question
    name: str
    students: list[int]  # by position in the class
    example: Mark  # the first student's


class Mistakes(NamedTuple):
    """Each list has the most common first."""

    misconceptions: list[Mistake]
    diagnoses: list[Mistake]
    unexplained: list[Mistake]  # named by fingerprint


def tally(question: Question, final_grades: Sequence[FinalGrade]) -> Tally:
    credits: Counter[Credit] = Counter()
    missed, total = [], 0.0
    for position, grade in enumerate(final_grades):
        score = grade.scores.get(question.name)
        earned = credit_on(question, grade)
        credits[earned] += 1
        total += score or 0
        if earned in ("part", "none"):
            missed.append(position)
    scored = len(final_grades) - credits["pending"]
    return Tally(question, credits, scored, total / scored if scored else 0, missed)


def credit_on(question: Question, grade: FinalGrade) -> Credit:
    mark = next((mark for mark in grade.result.marks if mark.question == question.name), None)
    return credit(grade.scores.get(question.name), question.points, mark)


def mistakes(questions: Sequence[Question], final_grades: Sequence[FinalGrade]) -> Mistakes:
    by_name = {question.name: question for question in questions}
    wrong = [
        (position, mark)
        for position, grade in enumerate(final_grades)
        for mark in grade.result.marks
        if mark.verdict != "correct" and mark.question in by_name
    ]
    unnamed = [(position, mark) for position, mark in wrong if not mark.misconception]

    def ranked(named: Iterable[tuple[str | None, int, Mark]]) -> list[Mistake]:
        groups: dict[tuple[str, str], Mistake] = {}
        for name, position, mark in named:
            if name:
                first = Mistake(by_name[mark.question], name, [], mark)
                groups.setdefault((mark.question, name), first).students.append(position)
        return sorted(groups.values(), key=lambda mistake: -len(mistake.students))

    return Mistakes(
        ranked((mark.misconception, position, mark) for position, mark in wrong),
        ranked((mark.diagnosis, position, mark) for position, mark in unnamed),
        ranked((mark.fingerprint, position, mark) for position, mark in unnamed),
    )


def attention(final_grades: Sequence[FinalGrade]) -> list[tuple[str, list[int]]]:
    """Each reason to look at a submission, with the students it concerns; most common first."""
    students = defaultdict(list)
    for position, grade in enumerate(final_grades):
        for reason in dict.fromkeys(grade.attention):
            students[reason].append(position)
    return sorted(students.items(), key=lambda item: -len(item[1]))


def deciles(final_grades: Sequence[FinalGrade]) -> list[list[int]]:
    """The students in each tenth of the maximum, and then those with full marks."""
    bands: list[list[int]] = [[] for _ in range(11)]
    for position, grade in enumerate(final_grades):
        if grade.total is not None and grade.maximum:
            tenths = int(round(10 * grade.total / grade.maximum, 6))
            bands[max(0, min(tenths, 10))].append(position)
    return bands
