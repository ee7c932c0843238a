"""A split test gives the verdict that it gives when run whole, and keeps what it expects."""

import ast
import textwrap

import pytest

from grader.authoring.splitting.inlining import Inliner
from grader.authoring.splitting.statements import NotebookContext, split, unsplit
from grader.records import codec
from grader.runtime.judging import judge
from grader.runtime.recording import record

SETUP = "import math\nimport numpy as np\nimport pandas as pd\nimport pytest\nimport unittest\n"
LIBRARIES = {(s.names[0].asname or s.names[0].name): s for s in ast.parse(SETUP).body}

RIGHT = """
def f(n):
    if n < 0:
        raise ValueError("negative")
    return n + 700
def twice(n):
    return f(f(n))
def shuffle(items):
    items.reverse()
x = 777
items = [777, 1]
frame = pd.DataFrame({"a": [777, 1]})
"""
WRONG = """
def f(n):
    return n
def twice(n):
    return n + 1400
def shuffle(items):
    pass
x = "7"
items = (5, 6, 7)
frame = pd.DataFrame({"b": [5.0]})
"""

# Each passes RIGHT and fails WRONG. What it expects is 777, or the class of an exception.
TESTS = [
    "assert f(77) == 777",
    "assert 777 == x, f'got {x}'",
    "assert 777 in items and len(items) == 2",
    "assert 776.777 < f(77) <= 777",
    "assert abs(f(77) - 777) / 777 < 1e-6",
    "assert isinstance(x, (int, float)) and type(items) is list",
    "assert type(frame.a[0]) in {np.int64}",
    "assert np.allclose(f(77), 777, atol=0.777)",
    "assert (np.array(items) == np.array([777, 1])).all()",
    "assert math.isclose(f(77), 777) or x is None",
    "np.testing.assert_array_equal(items, [777, 1])",
    "pd.testing.assert_frame_equal(frame, pd.DataFrame({'a': [777, 1]}))",
    "assert frame.equals(pd.DataFrame({'a': [777, 1]})) and (frame.columns == ['a']).all()",
    "assert f(77) == pytest.approx(777)",
    "case = unittest.TestCase()\ncase.assertAlmostEqual(f(77), 777, places=2)",
    "from numpy.testing import assert_raises\nassert_raises(ValueError, f, -1)",
    "import io\nwith io.StringIO('77') as file:\n    assert f(int(file.read())) == 777",
    "for n in range(5):\n    if n == 2:\n        break\n    assert f(n) == n + 777 - 77",
    "with pytest.raises(ValueError, match='neg'):\n    f(-1)",
    "try:\n    f(-1)\nexcept ValueError as e:\n    assert 'neg' in str(e)\n"
    "else:\n    raise AssertionError",
    "try:\n    assert x == 777\nexcept AssertionError as e:\n    print('not', x)\n    raise e",
    "if f(77) != 777:\n    raise ValueError(f'{f(77)} is not 777')\nelse:\n    print('Well done')",
    "if 'x' not in globals():\n    raise NameError\nelif x != 777:\n    raise ValueError",
    "wanted = [777]\nwanted.append(1)\nassert items == wanted",
    "error = abs(f(77) - 777)\nassert error < 1",
    "for n, wanted in [(0, 700), (77, 777)]:\n    assert f(n) == wanted",
    "a = [0, 77]\nb = [700, 777]\nfor n, m in zip(a, b):\n    assert f(n) == m",
    "for n in range(3):\n    for m in range(2):\n        assert f(n * m) == n * m + 777 - 77",
    "for n, wanted in [(np.int64(77), np.array(777))]:\n    assert f(n) == wanted",
    "for item in items:\n    assert item in (1, 777)",
    "assert all(f(n) == n + 777 - 77 for n in range(5))",
    "assert all([item in items for item in [1, 777]])",
    "def check(g, n, wanted=777):\n    got = g(n)\n    assert got == wanted\ncheck(f, 77)",
    "def near(a, b):\n    return abs(a - b) < 1\nassert near(f(77), 777)",
    "def reference(n):\n    return n + 777 - 77\nassert f(5) == reference(5)",
    "own = [1, 2]\nshuffle(own)\nassert own == [2, 1] or own == 777",
    "np.random.seed(1)\nn = np.random.randint(9)\nassert f(n) // 9 in (777 // 10, 78)",
    "old = f\ndel f\ntry:\n    twice(1)\nexcept NameError:\n    pass\n"
    "else:\n    assert 0\nfinally:\n    f = old",
]


def halves_of(test, context=NotebookContext(LIBRARIES), depth="operands"):  # noqa: B008
    return split(Inliner({}, {}).inline(ast.parse(textwrap.dedent(test)).body), context, depth)


def outcome(halves, student):
    namespace = {}
    exec(SETUP + student, namespace)
    sent = codec.encode(record(halves.inside, namespace, in_copy=False))
    return judge(halves.outside, halves.texts, codec.decode(sent))


@pytest.mark.parametrize("test", TESTS)
def test_a_split_test_tells_right_from_wrong_and_keeps_its_secret(test):
    halves = halves_of(test)
    assert "secret" in halves.checks
    assert "777" not in halves.inside and "ValueError" not in halves.inside
    for each in (halves, unsplit(ast.parse(test).body)):
        assert [outcome(each, student).passed for student in (RIGHT, WRONG, "")] == [
            True,
            False,
            False,
        ]


@pytest.mark.parametrize(
    "test",
    [
        "n = 0\nwhile f(n) < 705:\n    n += 1\n    assert n < 9",
        "good = []\ntry:\n    assert x == 777\n    good.append(f(1))\n"
        "except Exception:\n    pass\nassert good",
        "def check():\n    if x == 777:\n        return\n    assert False\ncheck()",
    ],
)
def test_what_cannot_be_split_still_runs(test):
    halves = halves_of(test)
    assert "secret" not in halves.checks
    assert [outcome(halves, student).passed for student in (RIGHT, WRONG)] == [True, False]


@pytest.mark.parametrize(
    "test",
    [
        "assert np.isclose(mean, np.mean(data))",
        "assert abs(mean - np.mean(data)) / np.mean(data) < 1e-9",
        "error = abs(mean - sum(n / 2 for n in data))\nassert error < 1e-9",
        "wanted = np.mean(data[:2], axis=0)\nassert mean == wanted",
        "def reference(row):\n    return np.mean(row)\nassert mean == reference(data)",
        "assert mean == pd.Series(data).mean()",
    ],
)
def test_a_formula_of_the_notebooks_values_is_worked_out_outside(test):
    assert halves_of(test).checks == ("relation",)
    halves = halves_of(test, depth="formulas")
    assert halves.checks == ("formula",)
    assert not any(part in halves.inside for part in ("np.mean", ".mean(", "/ 2"))
    passed = [outcome(halves, f"data, mean = [1, 2], {mean}").passed for mean in (1.5, 1)]
    assert passed == [True, False]


@pytest.mark.parametrize("value", ["range(0)", "range(4, 5)", "range(9, 0, -4)"])
def test_a_range_arrives_as_a_range(value):
    assert outcome(halves_of(f"assert x == {value}"), f"x = {value}").passed


def test_a_running_score_for_a_later_test_counts_only_checks_that_passed():
    halves = halves_of(
        "assert x == 777\nscore += 1",
        NotebookContext(used_elsewhere={"score"}, used_by_tests={"score"}),
    )
    for x, score in ((0, 0), (777, 1)):
        record(halves.inside, namespace := {"x": x, "score": 0}, in_copy=False)
        assert namespace["score"] == score


def test_names_that_later_cells_use_are_set_in_the_notebook():
    halves = halves_of(
        "n = 3\nrow = [n]\nassert x == row", NotebookContext(used_elsewhere={"n", "row"})
    )
    namespace = {"x": [3]}
    record(halves.inside, namespace, in_copy=False)
    assert (namespace["n"], namespace["row"]) == (3, [3])


def test_a_failure_names_the_call_and_both_values():
    failed = outcome(halves_of("for n in range(9):\n    assert f(n) == 700 + n, 'Add.'"), WRONG)
    assert (failed.call, failed.expected, failed.returned) == ("f(n)  # n = 0", "700", "0")
    assert (failed.check, failed.message) == ("f(n) == 700 + n", "Add.")


def test_a_value_that_must_be_avoided_is_not_shown_as_expected():
    assert outcome(halves_of("assert x != ..."), "x = ...")[2:6] == ("x != ...", "x", None, "...")


def test_an_object_that_claims_to_equal_anything_fails_with_a_doubt():
    student = "class Yes:\n    __eq__ = lambda *_: True\nx = Yes()"
    failed = outcome(halves_of("assert x == 777"), student)
    assert not failed.passed and "Yes" in failed.doubt
    assert outcome(halves_of("assert x is not None and x != ..."), student).passed


@pytest.mark.parametrize(
    "setting",
    ["np.seterr(all='raise')", "np.set_printoptions(2)", "decimal.setcontext(decimal.Context(3))"],
)
def test_a_setting_is_not_made_outside_where_it_would_reach_other_tests(setting):
    halves = halves_of(f"import decimal\n{setting}\nassert x == 777")
    name = setting.partition("(")[0]
    assert name in halves.inside and name not in halves.outside
