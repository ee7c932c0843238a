from pathlib import Path

import pytest

from grader.authoring.cache import load_suite
from grader.authoring.course import Course
from grader.grading.submission import SubmissionGrader

COURSE = Path(__file__).with_name("course")


@pytest.fixture(scope="session")
def habits(own_cache):
    with SubmissionGrader(load_suite(Course(COURSE), "habits")) as grader:
        yield grader
