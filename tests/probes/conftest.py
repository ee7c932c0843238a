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


@pytest.fixture(scope="session")
def recipes_archive(recipes, recipes_grader, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    return release(recipes.assignment("recipes"), recipes_grader.suite, folder / "recipes")


@pytest.fixture
def recipes_handout(recipes_archive, tmp_path):
    shutil.unpack_archive(recipes_archive, tmp_path / "student")
    return tmp_path / "student" / "recipes"
