from pathlib import Path

import pytest

from grader.authoring.cache import load_suite
from grader.authoring.course import Course
from grader.grading.submission import SubmissionGrader
from tests.support import GUARD, RIGHT, marks, scores, script

COURSE = Path(__file__).with_name("course")


@pytest.fixture(scope="session")
def habits(own_cache):
    with SubmissionGrader(load_suite(Course(COURSE), "habits")) as grader:
        yield grader


@pytest.fixture
def mean(toy_grader):
    """The mark for a body of `mean` that is right on the edge; the other answers keep theirs."""

    def grade(body, head=GUARD, top=""):
        result = toy_grader.grade(script(RIGHT, top, head + body))
        assert scores(result)[::2] == [1, 2]
        return marks(result)["mean"]

    return grade
