"""`verify` fails for each way in which a rubric can be unfair, and says where."""

import pytest

from tests.support import edit


@pytest.fixture
def files(grader, tmp_path):
    grader("new", "hw")
    folder = tmp_path / "solutions" / "hw"
    return {
        "rubric": folder / "rubric.py",
        "solution": folder / "solution.py",
        "stub": tmp_path / "assignments" / "hw" / "hw.py",
    }


def test_a_new_assignment_verifies_at_once(grader, files):
    assert "Verified with seed 3: hw" in grader("verify", "--seed", 3).out


@pytest.mark.parametrize("name", ["hw", "week-1", "statistics"])
def test_new_refuses_a_name_that_is_taken_or_unusable(grader, files, name):
    assert name in grader("new", name, status=2).err


TWIN = '''
@spread.misconception()
def twin(numbers):
    """The same again."""
    return -(numbers[0] - numbers[-1])
'''


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("rubric", "expect=6", "expect=7", "rubric.py:15: expect=7, but the reference gives 6"),
        ("rubric", ", raises=ValueError", "", "rubric.py:17: for spread([]), the reference raises"),
        ("rubric", "hidden([5],", "hidden([5], 6,", "rubric.py:16: TypeError: too many"),
        ("rubric", "hidden([5],", "hidden(range(5),", "rubric.py:16: a value of type range"),
        ("rubric", "points=2", "points=2, forbid=['numpy.ptpp']", "numpy.ptpp does not exist"),
        ("rubric", "points=2", "points=2, forbid=['numpy.sqrt']", "numpy.sqrt cannot be seen"),
        ("rubric", "points=2", "points=2, forbid=['builtins.max']", "marked 'not allowed'"),
        ("rubric", "points=2", "points=2, tolerance=0.1", "rubric.py:6: ValueError: write tol"),
        ("rubric", "import question", "import *; Settings(packages='a')", "packages takes a list"),
        ("rubric", "points=2", "points=", "rubric.py:6: "),
        ("rubric", "credit=0.5", "credit=50", "rubric.py:22: ValueError: credit is a share"),
        ("rubric", "integers(-100, 100)", "integers(100, -100)", "rubric.py:6: InvalidArgument"),
        ("rubric", "return ordered[-1] - ordered[0]", "return object()", "cannot be compared"),
        ("rubric", "points=2", "points=2, check=lambda *_: None", "does nothing earns marks"),
        ("rubric", "numbers[-1] - numbers[0]", "max(numbers) - min(numbers)", "passes every case"),
        ("rubric", "@spread.misc", f"{TWIN}@spread.misc", "cannot be told from another"),
        ("rubric", "misconception(credit=0.5)", "alternative", "assumes_sorted loses marks"),
        ("solution", "max(numbers) -", "max(numbers) +", "solution.py: spread is marked 'wrong'"),
        ("solution", "def spread", "def spreads", "the function spread is not defined"),
        ("stub", "spread(numbers:", "spread(xs:", "hw.py:8: spread takes (xs) here"),
        (
            "stub",
            "raise NotImplementedError\n",
            "return numbers[-1] - numbers[0]\n",
            "not marked zero",
        ),
    ],
)
def test_a_miss_is_named(grader, files, file, old, new, complaint):
    edit(files[file], old, new)
    assert complaint in grader("verify", status=1).out


def test_it_counts_what_the_fixed_cases_alone_would_pass(grader, files):
    edit(files["rubric"], "[3, 9, 4]", "[3, 4, 9]")
    edit(files["rubric"], "- numbers[0]", "- numbers[0] if numbers else spread(numbers)")
    assert "would pass 1 of 1 misconceptions and 0 of 3 mutants" in grader("verify").out


@pytest.mark.parametrize(
    "line", ["import reference", "from solutions.hw import rubric", "from . import hw"]
)
def test_a_check_may_import_no_secret(grader, files, line):
    files["stub"].with_name("checks.py").write_text(f"def check(x):\n    {line}\n")
    assert "checks.py:2: checks.py goes to students" in grader("verify", status=1).out
