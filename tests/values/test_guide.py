"""Each recipe of docs/values.md, on synthetic answers, in grading and in the self-check."""

import re
import shutil

import msgspec
import pytest

from grader.authoring.cache import load_suite
from grader.authoring.verify import prove
from grader.errors import GraderError
from grader.grading.submission import SubmissionGrader
from grader.operations.release import release
from grader.reports.pages import template
from grader.reports.text import explanation
from tests.handout.student import failing, run_pytest
from tests.probes.recipes import blocks, grade, stub_of, write_course
from tests.support import ROOT

GUIDE = (ROOT / "docs" / "values.md").read_text()


IMPORTS = """# %%
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd
"""
SOLUTION = "\n# %%\n".join([IMPORTS, *blocks("solution", GUIDE)])

# By question: two right bodies that are unlike the solution's, then two subtly wrong ones.
BODIES = {
    "summary(s)": (
        "s.groupby('city', sort=False).price.agg(['count', 'mean']).astype('Float64')",
        "s.pivot_table('price', 'city', aggfunc=['mean', 'count'], dropna=False).droplevel(1, 1)",
        "s.groupby('city').price.agg(mean='mean', count='size')",
        "s.groupby('city').price.agg(['mean', 'count']).set_axis(s.city.unique())",
    ),
    "dearest(s)": (
        "s.dropna().sort_values('price')[::-1].drop_duplicates('city').set_index('city').price",
        "s.groupby('city').price.max().dropna().nlargest(9)",
        "s.groupby('city').price.max().dropna()",
        "pd.Series({'Lyon': 9, 'Nice': 4})",
    ),
    "renewed(loan)": (
        "type(loan)(days=loan.days, start=loan.due())",
        "Loan(np.datetime64(loan.start) + loan.days, float(loan.days))",
        "Loan(str(loan.due()), loan.days)",
        "Loan(loan.due() + timedelta(1), loan.days)",
    ),
    "shares(c)": (
        "tuple([k, 1 / (sum(c.values()) / c[k])] for k in sorted(c, key=c.get))",
        "list((pd.Series(c) / sum(c.values())).items())[::-1]",
        "list(zip(sorted(c), [n / sum(c.values()) for n in c.values()]))",
        "[(k, c[k] / sum(c.values())) for k in 'aab']",
    ),
    "by_tens(xs)": (
        "[f'{x:02}'[0] for x in xs]",
        "pd.Series(pd.factorize(np.array(xs) // 10)[0]) - 1",
        "[round(x / 10) for x in xs]",
        "[min(x // 10, 2) for x in xs]",
    ),
    "split(xs)": (
        "np.array([5, -2]), np.array(xs) <= 0",
        "[(-2.0, 5.0), [float(x > 0) for x in xs]]",
        "[5, -2], [int(x > 0) for x in xs]",
        "[-4, 3.75], [int(x >= 0) for x in xs]",
    ),
    "halves(xs)": (
        "list(np.array(xs) // 2)",
        "[int(x / 2) for x in xs]",
        "[x / 2 for x in xs]",
        "np.array(xs) // 2",
    ),
    "triangle(n)": (
        r"''.join(('*' * i).rjust(n) + '  \r\n' for i in range(1, n + 1))",
        r"'\n'.join(('*' * i).rjust(n) for i in range(n + 1))",
        r"'\n'.join('*' * i for i in range(1, n + 1))",
        r"'\n'.join(('*' * i).rjust(n) for i in range(n))",
    ),
    "longest_from(letters)": (
        "'tent' if 'e' in letters else 'tin'",
        "'TENT' if 'e' in letters else 'TIN'",
        "'ten' if 'e' in letters else 'tin'",
        "'tint'",
    ),
}
NAMES = {head.partition("(")[0] for head in BODIES}


def submission(column):
    answers = (f"def {head}: return {bodies[column]}" for head, bodies in BODIES.items())
    return "\n".join([SOLUTION, *answers])


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    stub = "\n# %%\n".join([IMPORTS, *map(stub_of, blocks("solution", GUIDE))])
    rubric = "\n\n".join(blocks("rubric", GUIDE))
    course = write_course(root, "recipes", stub, SOLUTION, rubric)
    (root / "assignments/recipes/words.txt").write_text("tin net ten tent")
    return course


@pytest.fixture(scope="module")
def grader(course):
    """Given only the suite, as a worker on another machine is."""
    suite = load_suite(course, "recipes")
    sent = msgspec.msgpack.decode(msgspec.msgpack.encode(suite), type=type(suite))
    with SubmissionGrader(sent) as grader:
        yield grader


@pytest.fixture(scope="module")
def handout(course, grader, tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    shutil.unpack_archive(release(course.assignment("recipes"), grader.suite, folder / "z"), folder)
    return folder / "recipes"


def test_the_recipes_pass_verify(course):
    assert prove(course.assignment("recipes"), seed=0).misses == []


@pytest.mark.parametrize("column", range(4))
def test_right_answers_pass_and_wrong_ones_fail_in_grading_and_at_home(grader, handout, column):
    wrong = NAMES if column >= 2 else set()
    verdicts = {name: mark.verdict for name, mark in grade(grader, submission(column)).items()}
    assert verdicts == {name: "wrong" if name in wrong else "correct" for name in NAMES}
    (handout / "recipes.py").write_text(submission(column))
    output, passed = run_pytest(handout)
    assert failing(passed) == wrong - {"longest_from"}, "a secret check is not run at home"
    assert ("»1«" in output) == (column == 2)


def test_feedback_marks_the_cell_that_the_guide_shows(grader):
    mark = grade(grader, submission(2), ["summary"])["summary"]
    assert re.search(r"```text\n(.*?)```", GUIDE, re.S)[1] in explanation(mark)
    page = template("failure.html").module.evidence(mark.failure, "Yours")
    assert re.findall("<mark>(.*?)</mark>", page) == ["0", "1"]


def test_a_secret_check_is_in_no_file_of_the_handout(handout):
    for path in handout.rglob("*.*"):
        assert path.is_dir() or not re.search(
            b"def is_as_long|allowed_words|longer w", path.read_bytes()
        )


def test_a_checks_own_error_reaches_the_instructor_and_not_the_student(grader):
    mark = grade(grader, f"{SOLUTION}\ndef longest_from(letters): return 4")["longest_from"]
    assert re.search(r"AttributeError.*in is_as_long at `if returned\.lower", mark.flag)
    assert "lower" not in explanation(mark)


def test_an_answer_cannot_choose_its_own_rule(grader):
    forged = f"""{submission(2)}
from grader.runtime.values.rules import any_labels, any_order, within
def loosened(f): return lambda *given: within(any_labels(any_order(f(*given))), absolute=1e9)
""" + "\n".join(f"{name} = loosened({name})" for name in NAMES)
    assert {mark.verdict for mark in grade(grader, forged).values()} == {"wrong"}


def test_a_rubric_with_a_doubtful_tiny_value_is_refused_at_its_line(tmp_path):
    rubric = "from grader.rubric import *\n\n@variable(points=1)\ndef x():\n    return 5.6e-17\n"
    course = write_course(tmp_path, "tiny", "x = ...", "x = 0", rubric)
    with pytest.raises(GraderError, match=r"rubric\.py:\d: .*5\.6e-17.*Say which"):
        load_suite(course, "tiny")
