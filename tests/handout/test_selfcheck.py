"""`pytest` in a handout, in an environment that has nothing but NumPy and pytest."""

import pytest

from tests.handout.student import SOLUTION, VARIATIONS, failing, fill_in, run_pytest
from tests.machines import public_python
from tests.support import marks, script


@pytest.fixture
def self_check(handout):
    def run(source=None, file="kinds.py", encoding="utf-8"):
        if source:
            (handout / file).write_text(source, encoding)
        return run_pytest(handout, public_python("numpy", "pytest"))

    return run


def test_the_stub_fails_every_test(self_check, kinds_suite):
    output, passed = self_check()
    assert failing(passed) == set(kinds_suite.names)
    assert "The stub is unchanged" in output


@pytest.mark.parametrize(("change", "expected"), VARIATIONS.values(), ids=VARIATIONS)
def test_a_public_case_passes_at_home_when_it_passes_in_grading(
    self_check, kinds_bench, change, expected
):
    graded = marks(kinds_bench.grade(script(SOLUTION, change)))
    _, passed = self_check(SOLUTION + change)
    assert passed == {name: mark.public_passed for name, mark in graded.items()}
    assert failing(passed) == expected


def test_a_failure_reads_like_feedback(self_check):
    output, _ = self_check(
        f"{SOLUTION}\ndef colour(index):\n    print('green')\n"
        "def parse(text):\n    while True: pass\n"
        "def t_test(numbers):\n    return numbers[3]\n"
        "def pairs(table:\n"
    )
    for text in (
        "Call:           colour(1)\nExpected:       'green'\nYour code gave: None",
        "Hint: `print` shows a value to you",
        "It took too long",
        "in t_test\n        return numbers[3]\n    IndexError",
    ):
        assert text in output
    assert "assert" not in output.lower()
    assert "selfcheck" not in output


def test_an_endless_loop_at_the_top_level_is_named(self_check):
    looping = "while True:\n    table = {}\ndef colour(index): return table[index]"
    output, passed = self_check(SOLUTION + looping)
    assert failing(passed) == {"colour"}
    assert "`while True:` failed. Grading could not run this: it was still running" in output


def test_the_notebook_is_tested_if_that_was_worked_in(self_check, handout):
    fill_in(handout / "kinds.ipynb", SOLUTION)
    (handout / "kinds.ipynb").rename(handout / "Copy of kinds (1).ipynb")
    output, passed = self_check()
    assert not failing(passed)
    assert "parse in Copy of kinds (1).ipynb" in output
    assert "Warning" not in output


def test_the_file_that_answers_most_is_tested(self_check, handout):
    fill_in(handout / "kinds.ipynb", "def parse(text): return int(text)")
    output, passed = self_check(SOLUTION, encoding="utf-8-sig")
    assert not failing(passed)
    assert "parse in kinds.py" in output


def test_an_undeclared_package_brings_a_warning(self_check, handout):
    (handout / "helper.py").write_text("to_number = int")
    output, passed = self_check(
        f"{SOLUTION}\nimport helper, pluggy\n"
        "def parse(text): return pluggy and helper.to_number(text)"
    )
    assert not failing(passed)
    assert "Your code imports pluggy" in output
    assert "imports helper" not in output
