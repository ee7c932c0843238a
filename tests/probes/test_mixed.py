"""Probes beside a program, a variable and a rule for comparing."""

import pytest

from grader.authoring.cache import load_suite
from grader.grading.submission import SubmissionGrader
from tests.probes.recipes import grade, write_course

SOLUTION = """
def distinct(xs): return list({int(x) for x in xs})
import random
random.seed(3)
def draw(): return random.random()
# check
first = random.random()
n = 5
if __name__ == "__main__": print(2 * int(input()))
"""
RUBRIC = """
from grader.rubric import *
settings = Settings(packages=())
@probe(points=1, compare=lambda items: exact_type(any_order([*items])))
def distinct(student):
    yield attempt(student.distinct, "x")
    yield student.distinct("2112")
@probe(points=1)
def draw(student): return student.draw()
@probe(points=1)
def first(student): yield student.first
@variable(points=1)
def n(): return 5
@probe(points=1)
def double(student, k): return run(student, input=k)
double.example("4")
"""


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("course"), "recipes", "", SOLUTION, RUBRIC)
    with SubmissionGrader(load_suite(course, "recipes")) as grader:
        yield grader


@pytest.mark.parametrize(
    ("change", "score"), [("list(", 1), ("(lambda s: sorted(s)[::-1])(", 1), ("tuple(", 0)]
)
def test_compare_holds_for_each_yield(mixed, change, score):
    assert grade(mixed, SOLUTION.replace("list(", change))["distinct"].score == score


def test_a_probe_between_cells_leaves_the_students_random_numbers_alone(mixed):
    graded = grade(mixed, SOLUTION.replace("# check", 'grader.check("draw")'))
    assert graded["draw"].score == graded["first"].score == 1


def test_input_casts_doubt_only_on_an_answer_that_needed_it(mixed):
    wrong, typed = (grade(mixed, SOLUTION.replace("5", n))["n"] for n in ("6", "int(input())"))
    assert (wrong.score, wrong.flag) == (0, "")
    assert "input()" in typed.flag


def test_an_error_in_the_probes_own_lines_is_quoted(mixed):
    failure = grade(mixed, SOLUTION + "distinct = [].pop")["distinct"].failure
    assert "TypeError: 'str' object" in failure.traceback
