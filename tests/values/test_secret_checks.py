"""A secret check works where the rubric, the reference and the course's folder are absent."""

import shutil

import pytest

from grader.authoring.cache import load_suite
from grader.errors import GraderError
from grader.operations.gradescope.export import autograder
from tests.handout.test_gradescope import Container, scored
from tests.probes.recipes import write_course

STUB = "def pick(n): raise NotImplementedError\n"
RUBRIC = """
from grader.rubric import question
from reference.words import is_listed

def is_long_enough(returned, n, *, expected):
    return None if is_listed(returned) and len(returned) == len(expected) else "Not that one."

@question(points=1, check=is_long_enough)
def pick(n):
    return "x" * n

pick.hidden(2)
"""


@pytest.fixture
def course(tmp_path):
    course = write_course(tmp_path, "hw", STUB, "def pick(n): return 'x' * n\n", RUBRIC)
    (tmp_path / "assignments/hw/words.txt").write_text("xx ab abc")
    (tmp_path / "reference").mkdir()
    (tmp_path / "reference/words.py").write_text(
        "from pathlib import Path\n"
        "def is_listed(word): return word in Path('words.txt').read_text().split()\n"
    )
    return course


def test_it_grades_on_gradescope(course):
    container = Container(autograder(load_suite(course, "hw"), "after_published"))
    shutil.rmtree(course.root)
    for word, score in (("ab", 1), ("zz", 0)):
        results = container.run({"hw.py": f"def pick(n): return {word!r}"})
        assert sum(scored(results).values()) == score


def test_workers_leave_no_copy_of_its_data(course, grader, tmp_path_factory, monkeypatch):
    temporary, work = tmp_path_factory.mktemp("temporary"), tmp_path_factory.mktemp("class")
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    for student in ("ann", "bob"):
        (work / f"{student}.py").write_text("def pick(n): return 'ab'")
    assert "2/2" in grader("grade", "hw", work, "--course", course.root, "--jobs", 2).out
    assert list(temporary.iterdir()) == []


def test_one_that_needs_an_undeclared_package_is_refused(course):
    rubric = course.assignment("hw").rubric
    rubric.write_text("import scipy\n" + RUBRIC.replace("None if", "None if scipy and"))
    with pytest.raises(GraderError, match=r"rubric\.py:6: .*needs scipy"):
        load_suite(course, "hw")
