import shutil

import pytest

from grader.authoring.cache import load_suite
from grader.grading.submission import SubmissionGrader
from grader.operations.release import release
from tests.handout.student import KINDS


@pytest.fixture(scope="session")
def kinds_suite(own_cache):
    return load_suite(KINDS, "kinds")


@pytest.fixture(scope="session")
def kinds_bench(kinds_suite):
    with SubmissionGrader(kinds_suite) as bench:
        yield bench


@pytest.fixture
def handout(kinds_suite, tmp_path):
    """The handout of `kinds`, as a student has it after unzipping."""
    archive = release(KINDS.assignment("kinds"), kinds_suite, tmp_path / "released")
    shutil.unpack_archive(archive, tmp_path / "student")
    return tmp_path / "student" / "kinds"
