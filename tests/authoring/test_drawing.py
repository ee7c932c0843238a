import math

import pytest

from grader.authoring import cache
from grader.authoring.course import Course
from grader.authoring.noise import without_noise
from grader.records import codec
from grader.records.suite import add_up
from tests.support import edit


def test_cases_are_drawn_again_when_and_only_when_something_that_was_read_changes(
    own_toy, monkeypatch
):
    (own_toy / "solutions/factor.txt").write_text("1")
    (own_toy / "solutions/helper.py").write_text(
        f"ONE = int(open('{own_toy}/solutions/factor.txt').read())"
    )
    edit(
        own_toy / "solutions/toy/rubric.py",
        "def double(x):",
        "def double(x):\n    import solutions.helper",
    )
    draws, draw = [], cache.draw
    monkeypatch.setattr(cache, "draw", lambda *args: draws.append(1) or draw(*args))
    for change in (None, "solutions/factor.txt", "solutions/helper.py", "assignments/toy/new.txt"):
        if change:
            (own_toy / change).write_text("2")
        draws.clear()
        assert cache.load_suite(Course(own_toy), "toy") == cache.load_suite(Course(own_toy), "toy")
        assert len(draws) == 1, change


def test_a_linked_folder_beside_the_stub_is_data_and_a_hidden_file_is_not(own_toy, tmp_path):
    (shared := tmp_path / "shared").mkdir()
    for name in ("rows.csv", ".hidden"):
        (shared / name).write_text("1")
    assignment = Course(own_toy).assignment("toy")
    before = assignment.data()
    (own_toy / "assignments/toy/linked").symlink_to(shared)
    assert assignment.data() == before | {"linked/rows.csv": b"1"}


@pytest.mark.parametrize("target", ["solutions/toy", "solutions", ".", "assignments/toy"])
def test_a_link_to_the_solutions_or_to_a_folder_above_is_not_data(own_toy, target):
    assignment = Course(own_toy).assignment("toy")
    (own_toy / "assignments/toy/rows.csv").write_text("1")
    before = assignment.data()
    (own_toy / "assignments/toy/linked").symlink_to(own_toy / target)
    assert assignment.data() == before


def test_a_question_gets_as_many_distinct_random_cases_as_it_asks_for(toy_suite):
    cases = toy_suite.questions[1].cases
    assert len({case.arguments for case in cases if case.source == "random"}) == 40
    assert cases[-1].source == "large"


@pytest.mark.parametrize(
    ("function", "expected"),
    [(sum, 0), (lambda xs: [sum(xs), 1.5], [0, 1.5]), (lambda xs: math.pow(xs[0], 60), 0.1**60)],
)
def test_rounding_error_is_told_from_a_tiny_value(function, expected):
    encoded = codec.encode([[0.1, 0.2, -0.3]])
    assert without_noise(lambda arguments: function(*arguments), encoded) == expected


def test_thirds_and_tenths_add_up_to_one():
    assert add_up([1 / 3] * 3) == add_up([0.1] * 10) == 1
    assert add_up([0.1, 0.2]) == 0.3
