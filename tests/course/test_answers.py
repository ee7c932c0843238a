"""The synthetic submissions in answers/, graded by the real engine.

Every function of a right_*.py is right. A wrong_*.py answers some questions, each subtly wrongly.
A wrong_*.diff gives the lines that it changes in right_loops.py.
"""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

from grader.grading.submission import SubmissionGrader
from grader.records.work import Work
from grader.runtime.cells import Cell

ANSWERS = Path(__file__).with_name("answers")


@pytest.fixture(scope="module")
def submission_grader(suite):
    with SubmissionGrader(suite) as submission_grader:
        yield submission_grader


def source_of(file):
    text = file.read_text(encoding="utf-8")
    if file.suffix == ".py":
        return text
    source = source_of(file.with_name("right_loops.py"))
    for hunk in text.split("\n@@")[1:]:
        old, new = ("\n".join(re.findall(rf"^\{sign}(.*)", hunk, re.M)) + "\n" for sign in "-+")
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source


def marks(submission_grader, kind):
    """Each file's name with its mark, for each question that the file answers."""
    for file in sorted((ANSWERS / submission_grader.suite.name).glob(f"{kind}_*")):
        source = source_of(file)
        answered = {n.name for n in ast.walk(ast.parse(source)) if isinstance(n, ast.FunctionDef)}
        result = submission_grader.grade(
            Work(file=file.name, cells=(Cell(None, source),)), only=answered
        )
        assert result.fault is None
        yield from ((file.stem, mark) for mark in result.marks)


def least_answered(suite, graded):
    counts = Counter(mark.question for _, mark in graded)
    return min(counts[question.name] for question in suite.questions if not question.written)


def test_unlike_right_answers_all_get_full_marks(suite, submission_grader):
    graded = list(marks(submission_grader, "right"))
    assert [(file, mark) for file, mark in graded if mark.score != mark.points] == []
    assert least_answered(suite, graded) >= 3


def test_subtle_wrong_answers_all_lose_marks(suite, submission_grader):
    graded = list(marks(submission_grader, "wrong"))
    assert [(file, mark.question) for file, mark in graded if mark.score == mark.points] == []
    assert least_answered(suite, graded) >= 3
    # An answer that merely failed to load would prove nothing about the cases.
    assert {mark.verdict for _, mark in graded} <= {
        "wrong",
        "wrong on an edge case",
        "nearly right",
        "raised an error",
        "not allowed",
    }
