import itertools
import os

import pytest

from grader.authoring.cache import load_suite
from grader.authoring.course import SHIPPED, Course

COURSE = Course(SHIPPED)
SEEDS = range(int(os.environ.get("COURSE_SEEDS", 1)))  # COURSE_SEEDS=20 tries twenty


@pytest.fixture(
    scope="session",
    params=list(itertools.product(COURSE.names, SEEDS)),
    ids=lambda param: "{}-seed{}".format(*param),
)
def suite(request):
    """Each assignment's cases, on each seed."""
    return load_suite(COURSE, *request.param)
