"""One mistake costs once."""

import shutil

import pytest

from grader.authoring.cache import load_suite
from grader.authoring.course import Course
from grader.authoring.verify import prove
from grader.grading.submission import SubmissionGrader
from grader.operations.release import release
from tests.grading.conftest import COURSE
from tests.handout.student import run_pytest
from tests.support import edit, marks, script

CHAIN = Course(COURSE).assignment("chain")
RIGHT = CHAIN.solution.read_text()
TRIPLE = RIGHT.replace("return 2 * x", "return 3 * x")


@pytest.fixture(scope="module")
def chain(own_cache):
    with SubmissionGrader(load_suite(Course(COURSE), "chain")) as grader:
        yield grader


@pytest.fixture
def graded(chain):
    return lambda *parts, **files: marks(chain.grade(script(*parts, **files)))


def lost(found):
    return {name: mark.score for name, mark in found.items() if mark.score < 1}


def test_a_chain_of_three_loses_only_its_first_link(graded):
    found = graded(TRIPLE)
    assert lost(found) == {"double": 0}
    for name in ("quadruple", "octuple", "six"):
        assert "only through `double`" in found[name].hint
        assert found[name].failure is None


@pytest.mark.parametrize(
    "body", ["raise NotImplementedError", "pass", "while True: pass", "return ("]
)
def test_a_blank_or_broken_helper_costs_only_its_own_marks(graded, body):
    source = RIGHT.replace("return 2 * x", body).replace("double(3)", "6")
    assert lost(graded(source)) == {"double": 0}


def test_two_functions_that_only_call_each_other_earn_nothing(graded):
    circle = "def double(x): return quadruple(x) // 2\ndef quadruple(x): return double(x)"
    assert lost(graded(RIGHT, circle)) == {"double": 0, "quadruple": 0}


def test_a_later_answer_is_never_put_right_for_an_earlier_one(graded):
    backwards = "def double(x): return quadruple(x) // 2\ndef quadruple(x): return 0"
    assert lost(graded(RIGHT, backwards)) == {"double": 0, "quadruple": 0}


def test_a_mistake_of_its_own_still_costs(graded):
    found = graded(TRIPLE, "def octuple(x): return double(x)")
    assert found["octuple"].score == 0
    assert "even with a right `double`" in found["octuple"].hint


def test_a_misconception_of_its_own_earns_its_credit(graded):
    mark = graded(TRIPLE, "def quadruple(x): return 3 * double(x)")["quadruple"]
    assert (mark.score, mark.misconception, mark.failure) == (0.5, "sextuple", None)


def test_a_subclass_follows_through(graded):
    assert lost(graded(RIGHT.replace("+= step", "-= step"))) == {"counting": 0}


def test_the_stub_of_a_class_below_its_answer_is_set_aside(graded):
    stub = "class Counter:\n    def add(self, step):\n        raise NotImplementedError"
    assert lost(graded(RIGHT, stub)) == {}


def test_it_reaches_into_a_helper_module(graded):
    assert lost(graded("from mine import *\nsix, seven = 6, 7", mine=TRIPLE)) == {"double": 0}


def test_a_wrong_variable_is_named_in_those_that_it_feeds(graded):
    found = graded(RIGHT.replace("double(3)", "5"))
    assert lost(found) == {"six": 0, "seven": 0}
    assert "builds on `six`" in found["seven"].hint


@pytest.mark.parametrize(
    "way",
    [
        "box = []\nbox.append(double(3))\nsix = box[0]",
        "def main():\n global six\n six = double(3)\nmain()",
    ],
)
def test_it_follows_a_value_however_it_is_passed_on(graded, way):
    assert lost(graded(TRIPLE.replace("six = double(3)", way))) == {"double": 0}


def test_a_method_is_not_taken_for_the_variable_of_that_name(graded):
    found = graded(RIGHT.replace("six + 1", "type('T', (), {'six': 0}).six"), "six = 5")
    assert "builds on" not in found["seven"].hint


def test_the_right_code_has_the_handouts_modules_and_the_tables_that_it_filled(tmp_path):
    assignment = Course(shutil.copytree(COURSE, tmp_path / "course")).assignment("chain")
    (tmp_path / "course/assignments/chain/tools.py").write_text("from math import prod")
    table = "from tools import prod\nFACTORS = [bool(__file__)]\nFACTORS.append(2)\n"
    assignment.solution.write_text(table + RIGHT.replace("2 * x", "prod(FACTORS) * x"))
    with SubmissionGrader(load_suite(Course(tmp_path / "course"), "chain")) as grader:
        assert lost(marks(grader.grade(script(TRIPLE)))) == {"double": 0}


def test_a_line_that_the_handout_gave_earns_nothing_by_follow_through(tmp_path):
    course = Course(shutil.copytree(COURSE, tmp_path / "course"))
    edit(tmp_path / "course/assignments/chain/chain.py", "six = ...", "six = double(3)")
    with SubmissionGrader(load_suite(course, "chain")) as grader:
        assert not any(mark.score for mark in grader.grade(script(grader.suite.stub)).marks)


def test_code_that_looks_for_the_solution_finds_none(graded):
    spy = """
        import gc
        def octuple(x):
            double
            for found in gc.get_objects():
                code = getattr(found, "__code__", None)
                if getattr(code, "co_name", "") == "octuple" and found is not octuple:
                    if code.co_filename == "<earlier answer>":
                        return found(x)
                if "def octuple" in str(getattr(found, "earlier", "")):
                    return 8 * x
    """
    assert graded(TRIPLE, spy)["octuple"].score == 0
    assert graded(TRIPLE, spy.replace('== "octuple"', '== "double"').replace("found(x)", "8 * x"))[
        "octuple"
    ].score, "the same search does find the earlier answer"


def test_code_that_shares_a_helper_with_the_solution_is_withheld_and_flagged(graded):
    theft = "def size(x): return 0\ndef twice_the_size(x): return 2 * size.__globals__['hm'](x)"
    mark = graded(RIGHT.replace("_checked", "mine"), theft.replace("hm", "_checked"))[
        "twice_the_size"
    ]
    assert mark.score == 0
    assert "may fail only through size" in mark.flag


def test_verify_says_where_follow_through_cannot_work(own_cache, tmp_path):
    course = shutil.copytree(COURSE, tmp_path / "own")
    hidden_from_analysis = "globals()['TWO'] = 2\ndef double(x):\n    return TWO * x"
    edit(
        course / "solutions/chain/solution.py",
        "def double(x):\n    return 2 * x",
        hidden_from_analysis,
    )
    notes = prove(Course(course).assignment("chain"), seed=0).notes
    assert any(note.startswith("twice_the_size: its solution shares code") for note in notes)
    assert any(note.startswith("double: its solution fails apart") for note in notes)
    assert not any(note.startswith("size:") for note in notes)


def test_a_regrade_of_one_question_still_follows_through(chain):
    [mark] = chain.grade(script(TRIPLE), only=["octuple"]).marks
    assert mark.score == 1


def test_the_self_check_points_to_the_earlier_function(chain, tmp_path):
    release(CHAIN, chain.suite, tmp_path)
    edit(tmp_path / "chain.py", chain.suite.stub, TRIPLE)
    output, passed = run_pytest(tmp_path)
    assert not passed["octuple"]
    assert "This builds on `double`, which is not right yet." in output
    assert "2 * x" not in (tmp_path / "tests/public/examples_chain.py").read_text()
