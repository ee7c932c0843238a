"""The score that a student gets in an LMS, whether it goes by file or by API."""

from collections.abc import Sequence

from grader.errors import UsageError
from grader.gradebook.final_grades import is_missing
from grader.records.results import FinalGrade
from grader.records.work import Student


class NoScore(Exception):
    """Why a student's score in the LMS stays as it is."""


def label(student: Student) -> str:
    return f"{student.name} ({student.id})" if student.name else student.id


def that_count(grades: list[FinalGrade]) -> list[FinalGrade]:
    """One student's results, without their "missing" row if they worked in a group."""
    return [grade for grade in grades if not is_missing(grade.result)] or grades


def score_out_of(maximum: float, grades: Sequence[FinalGrade]) -> float:
    """The score on which all of one student's results agree."""
    score, *others = {_scaled(grade, maximum) for grade in grades}
    if others:
        ids = " and ".join(sorted({grade.student.id for grade in grades}))
        raise NoScore(f"the results of {ids} both apply, and differ")
    if score is None:
        raise NoScore(f"no total: {grades[0].status}")
    return score


def flags(who: str, grades: Sequence[FinalGrade]) -> list[str]:
    return [f"{who}: {' '.join(each.attention)}" for each in grades if each.status == "flagged"]


def _scaled(grade: FinalGrade, maximum: float) -> float | None:
    if grade.total is None:
        return None
    if grade.maximum == 0:
        raise UsageError("The assignment is worth no points, so it has no grades to export.")
    share = grade.total / grade.maximum
    # Two decimals are all that an LMS shows, but rounding must not lift a grade over the maximum.
    scaled = round(share * maximum, 2)
    return min(scaled, maximum) if share <= 1 else scaled
