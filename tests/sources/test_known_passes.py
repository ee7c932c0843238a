"""Values that are the solution's pass without being judged again."""

import pytest
from msgspec.structs import replace

from grader.authoring.cache import load_suite
from grader.authoring.course import Course
from grader.grading.submission import SubmissionGrader
from grader.records.work import Work
from grader.runtime.cells import Cell
from grader.sandbox.host import ForkServer
from tests.sources.courses import cell, write

TESTS = {"one": "assert x == 1", "two": "assert y == 2", "half": "assert z > 0\nz / 2"}


def load(path, solution):
    tests = (cell("code", test, grade=True, grade_id=id_, points=1) for id_, test in TESTS.items())
    write(path, [cell("code", solution, solution=True, grade_id="answers"), *tests])
    return load_suite(Course(path.parent), str(path))


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    return load(tmp_path_factory.mktemp("known") / "ps.ipynb", "x, y, z = 1, 2, 1")


@pytest.mark.parametrize(
    ("values", "scores", "children"),
    [
        ("1, 2, 1", [1, 1, 0.5], 1),
        ("1.0, 2, 2", [1, 1, 1], 2),
        ("2, 1, 1", [0, 0, 0.5], 2),  # the solution's values, but each for the other test
    ],
)
def test_only_other_values_are_judged_and_the_marks_are_the_same(
    suite, monkeypatch, values, scores, children
):
    tests = (Cell(number, TESTS[id_], id_) for number, id_ in enumerate(TESTS, start=2))
    work = Work("ps.ipynb", (Cell(1, f"x, y, z = {values}"), *tests))
    with SubmissionGrader(replace(suite, known_passes={})) as grader:
        judged = grader.grade(work)
    forks, fork = [], ForkServer.fork
    with SubmissionGrader(suite) as grader:
        monkeypatch.setattr(ForkServer, "fork", lambda *given: forks.append(1) or fork(*given))
        assert grader.grade(work) == judged
    assert [mark.score for mark in judged.marks] == scores
    assert len(forks) == children


def test_a_solution_with_other_values_causes_no_regrade(suite, tmp_path):
    other = load(tmp_path / "ps.ipynb", "x, y, z = 1.0, 2, 1")
    assert other.known_passes != suite.known_passes
    assert [q.digest for q in other.questions] == [q.digest for q in suite.questions]
