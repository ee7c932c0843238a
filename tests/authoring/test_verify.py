"""`verify` fails for each way in which a rubric can be unfair, and says where."""

import re

import pytest

from grader.rubric import Settings, question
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


def test_a_probe_may_return_a_variable_of_another_name(grader, files):
    additions = {
        "stub": "total = ...",
        "solution": "total = 42",
        "rubric": "from grader.rubric import probe\n"
        "@probe(points=1)\ndef part_a(student):\n    return student.total",
    }
    for name, code in additions.items():
        files[name].write_text(f"{files[name].read_text()}\n{code}\n")
    assert "part_a" in grader("verify").out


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
        ("rubric", "hidden([5],", "hidden([5], 6,", "rubric.py:16: TypeError: too many"),
        ("rubric", "points=2", "points=2, forbid=['builtins.max']", "marked 'not allowed'"),
        ("rubric", "points=2", "points=", "rubric.py:6: "),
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


# Each is a question's options, its body, its cases, and what `verify` must say about it.
BROKEN = [
    ("", "x", "q.example(6, expect=7)", "expect=7, but the reference gives 6"),
    ("", "1 / x", "q.example(0)", "for q1(0), the reference raises ZeroDivisionError"),
    ("", "x", "q.example(range(5))", "a value of type range"),
    ("", "object()", "q.example(1)", "cannot be compared"),
    ("", "x", "q.random(st.integers(9, 0))", "InvalidArgument"),
    ("forbid=['numpy.ptpp']", "x", "q.example(1)", "numpy.ptpp does not exist"),
    ("forbid=['numpy.sqrt']", "x", "q.example(1)", "numpy.sqrt cannot be seen"),
]


def test_every_broken_question_is_named_with_its_line_in_one_run(grader, files):
    lines = ["from grader.rubric import question; import hypothesis.strategies as st"]
    for n, (options, body, cases, _) in enumerate(BROKEN):
        lines += [f"@question(points=1, {options})", f"def q{n}(x): return {body}"]
        lines += [cases.replace("q.", f"q{n}.")]
    files["rubric"].write_text("\n".join(lines))
    misses = re.findall(r"rubric\.py:(\d+): (.*)", grader("verify", status=1).out)
    assert [int(line) for line, _ in misses] == [4, 7, 10, 13, 14, 17, 20]
    for (_, said), (*_, expected) in zip(misses, BROKEN, strict=True):
        assert expected in said


@pytest.mark.parametrize(
    ("declare", "complaint"),
    [
        (lambda: question(points=1, tolerance=0.1)(abs), "write tolerance=Tolerance"),
        (lambda: question(points=1)(abs).misconception(credit=50), "credit is a share"),
        (lambda: Settings(packages="a"), "packages takes a list"),
        (lambda: Settings(memory_mb=0), "memory_mb"),
    ],
)
def test_a_bad_option_is_refused_where_it_is_written(declare, complaint):
    with pytest.raises(ValueError, match=complaint):
        declare()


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
