"""The recipes of docs/probes.md, put together as one assignment."""

import shutil

import pytest

from grader.authoring.cache import load_suite
from grader.grading.submission import SubmissionGrader
from grader.operations.release import release
from tests.probes.recipes import RUBRIC, SOLUTION, STUB, write_course


@pytest.fixture(scope="session")
def recipes(tmp_path_factory, own_cache):
    return write_course(tmp_path_factory.mktemp("course"), "recipes", STUB, SOLUTION, RUBRIC)


@pytest.fixture(scope="session")
def recipes_grader(recipes):
    with SubmissionGrader(load_suite(recipes, "recipes")) as grader:
        yield grader


@pytest.fixture
def recipes_handout(recipes, recipes_grader, tmp_path):
    archive = release(recipes.assignment("recipes"), recipes_grader.suite, tmp_path / "released")
    shutil.unpack_archive(archive, tmp_path / "student")
    return tmp_path / "student" / "recipes"
