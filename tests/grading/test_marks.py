"""What an answer earns, and what its feedback says."""

import re

import pytest

from grader.runtime.calling import Caller
from tests.support import GUARD, RIGHT, marks, scores, script


@pytest.mark.parametrize(
    "body",
    [
        "return sum(reversed(numbers)) / len(numbers)",
        "return sum(n / len(numbers) for n in numbers)",
        "import numpy; return numpy.add.reduce(numbers) / len(numbers)",
        "from fractions import Fraction as F; return sum(map(F, numbers)) / len(numbers)",
        "numbers.append(0); return sum(numbers) / (len(numbers) - 1)",
        "print('x\\n' * 10**5); return sum(numbers) / len(numbers)",
        "import warnings; warnings.warn('!'); return sum(numbers) / len(numbers)",
        "display(numbers); breakpoint(); return sum(numbers) / len(numbers)",
        "mean = sum(numbers) / len(numbers); return mean",
    ],
)
def test_a_right_answer_gets_full_marks(mean, body):
    assert mean(body).score == 4


def test_one_wrong_case_costs_the_whole_question(mean):
    mark = mean("return sum(numbers) / len(numbers) + (numbers == [0.1, 0.2, -0.3])")
    assert (mark.score, mark.public_passed) == (0, True)
    assert mark.failure.call == "mean([0.1, 0.2, -0.3])"
    assert (mark.failure.expected.text, mark.failure.returned.text) == ("0.0", "1.0")


@pytest.mark.parametrize("on_edge", ["return 0", "1 / 0", "os._exit(0)", "time.sleep(99)"])
def test_failing_only_an_edge_costs_a_quarter(mean, on_edge):
    head = f"def mean(numbers):\n    if not numbers:\n        {on_edge}\n    "
    mark = mean("return sum(numbers) / len(numbers)", head, "import os, time")
    assert (mark.score, mark.verdict, mark.failure.call) == (3, "wrong on an edge case", "mean([])")
    assert "no numbers" in mark.hint


@pytest.mark.parametrize(
    "body",
    ["return sum(numbers) / (len(numbers) - 1)", "return sum(numbers) / max(1, len(numbers) - 1)"],
)
def test_a_misconception_earns_its_credit_however_it_treats_its_own_breakdown(mean, body):
    mark = mean(body)
    assert (mark.score, mark.misconception, mark.hint) == (2, "one_too_few", "Count again.")
    assert len(mark.failure.call) <= len("mean([0, 1])")


def test_a_credit_of_zero_stays_zero(mean):
    mark = mean("return sum(numbers)")
    assert (mark.score, mark.misconception) == (0, "total")


def test_a_misconception_that_explains_only_some_results_is_not_named(mean):
    mark = mean("return sum(numbers) / (len(numbers) - 1) if len(numbers) < 99 else 7")
    assert (mark.score, mark.misconception) == (0, None)


@pytest.mark.parametrize(
    ("body", "diagnosis"),
    [
        ("raise NotImplementedError", "not attempted"),
        ("print(sum(numbers) / len(numbers))", "printed instead of returned"),
        ("result = sum(numbers) / len(numbers)", "returns nothing"),
        ("return round(sum(numbers) / len(numbers), 2)", "rounded"),
        ("return str(sum(numbers) / len(numbers))", "text instead of a number"),
        ("return [sum(numbers) / len(numbers)]", "wrong shape"),
        ("return (n for n in numbers)", "wrong type"),
        ("return list(range(10**5))", "wrong type"),
        ("return float('nan')", "NaN"),
        ("return 234", "same value for every input"),
    ],
)
def test_common_mistakes_are_named_without_authoring(mean, body, diagnosis):
    mark = mean(body)
    assert (mark.score, mark.diagnosis) == (0, diagnosis)
    assert mark.hint


@pytest.mark.parametrize(
    ("body", "diagnosis"),
    [("{w: words.count(w) for w in 'abc'}", "extra keys"), ("{}", "missing keys")],
)
def test_wrong_keys_are_named(toy_grader, body, diagnosis):
    result = toy_grader.grade(script(RIGHT, f"def tally(words): return {body}"))
    assert marks(result)["tally"].diagnosis == diagnosis


def test_a_misspelt_name_gets_no_marks_and_is_pointed_out(toy_grader):
    mark = marks(toy_grader.grade(script(RIGHT.replace("def double", "def duoble"))))["double"]
    assert (mark.score, mark.verdict) == (0, "not found")
    assert "`duoble`" in mark.hint


def test_other_parameters_are_pointed_out_but_renamed_ones_are_fine(mean):
    assert "`mean(numbers)`" in mean("return sum(xs) / n", "def mean(xs, n):\n    ").hint
    head = GUARD.replace("numbers):", "numbers, extra=1):").replace("numbers", "xs")
    assert mean("return sum(xs) / len(xs)", head).score == 4


def test_an_exception_shows_the_students_own_traceback_and_nothing_of_ours(mean):
    mark = mean("return helper(numbers)", top="def helper(xs):\n    return xs[999]")
    assert mark.verdict == "raised an error"
    assert mark.failure.traceback.splitlines()[1::2] == [
        "    return helper(numbers)",
        "    return xs[999]",
    ]
    assert mark.failure.traceback.endswith("IndexError: list index out of range")


@pytest.mark.parametrize(
    "call",
    [
        "np.mean(numbers)",
        "np.array(numbers).mean()",
        "average(numbers)",
        "getattr(np, 'me' + 'an')(numbers)",
        "np.mean(numbers) if len(numbers) > 99 else sum(numbers) / len(numbers)",
        "np.apply_along_axis(np.mean, 0, numbers)",
        "[average(part) for part in [numbers]][0]",
        "eval('np.mean(numbers)')",
        "sys.setprofile(None) or np.mean(numbers)",
    ],
)
def test_a_forbidden_function_is_caught_under_any_name(mean, call):
    mark = mean(
        f"return {call}", top="import sys, numpy as np\nfrom statistics import fmean as average"
    )
    assert (mark.score, mark.verdict) == (0, "not allowed")


def test_what_a_library_calls_by_itself_is_not_forbidden(mean):
    assert mean("return np.average(numbers)", top="import numpy as np").score == 4


@pytest.mark.parametrize(
    ("file", "body", "is_accused"),
    [
        ("<submission>", "return len(re.findall('[a-c]+x|yz?', 'ax'))", False),
        ("<submission>", "return max(1, 0)", True),
        ("helper.py", "return max(1, 0)", True),
        ("<earlier answer>", "return max(1, 0)", False),
        ("<probe>", "return max(1, 0)", False),
    ],
)
def test_only_the_students_own_calls_count(file, body, is_accused):
    re.purge()
    namespace = {"re": re}
    exec(compile(f"def helper(): {body}", file, "exec"), namespace)
    value = Caller(lambda: namespace["helper"](), forbid=["builtins.max"]).call([])
    assert (value != 1) == is_accused


def test_a_forbidden_function_cannot_be_the_answer_itself(toy_grader):
    result = toy_grader.grade(script(RIGHT, "from statistics import fmean as mean"))
    assert marks(result)["mean"].verdict == "not allowed"


def test_a_scratch_cell_may_use_a_forbidden_function(mean):
    top = "import numpy as np\nprint(np.mean([1, 2]), mean([1, 2]))"
    assert mean("return sum(numbers) / len(numbers)", top=top).score == 4


def test_state_kept_between_calls_is_pointed_out(mean):
    head = GUARD.replace("(numbers)", "(numbers, seen=[])")
    mark = mean("seen += numbers; return sum(seen) / len(seen)", head)
    assert (mark.score, mark.diagnosis) == (0, "keeps state")


def test_an_answer_spoilt_by_another_answer_keeps_its_marks(toy_grader):
    spoiler = "def double(x):\n    import builtins\n    builtins.sum = max\n    return 2 * x"
    assert scores(toy_grader.grade(script(RIGHT, spoiler))) == [1, 4, 2]


@pytest.mark.parametrize("setup", ["", "import time\nHOARD.extend(time.sleep(0.4) or [])"])
def test_memory_that_one_answer_keeps_costs_no_other_its_marks(toy_grader, setup):
    hoarder = "def double(x):\n    HOARD[:] = HOARD or [bytes(200 << 20)]\n    return 0"
    modest = "def tally(words):\n    bytes(99 << 20)\n    return {w: words.count(w) for w in words}"
    assert scores(toy_grader.grade(script(RIGHT, "HOARD = []", setup, hoarder, modest))) == [
        0,
        4,
        2,
    ]


def test_equal_wrong_answers_share_a_fingerprint(mean):
    bodies = ("sum(numbers) / 3", "sum(numbers) * (1 / 3)", "sum(numbers) / 4")
    first, same, other = (mean(f"return {body}").fingerprint for body in bodies)
    assert first == same != other


@pytest.mark.parametrize(("module", "name"), [("random", "random"), ("numpy.random", "rand")])
def test_the_random_state_and_the_hash_seed_are_the_same_on_every_run(mean, module, name):
    body = "return [draw(), hash('a')]"
    first, second = (
        mean(body, top=f"from {module} import {name} as draw").failure for _ in range(2)
    )
    assert first == second


def test_an_undeclared_package_is_flagged_only_where_it_costs_marks(mean):
    assert mean("return sum(numbers) / len(numbers)", top="import not_installed").flag == ""
    assert "not_installed" in mean("return not_installed.f(1)", top="import not_installed").flag
    assert mean("return math.fsum(numbers)", top="import not_installed").flag == ""
    assert "not_installed" in mean("return f(1)", top="from not_installed import *").flag
    assert "not_installed" in mean("return k", top="import not_installed as n\nk = n.k").flag
    assert "not_installed" in mean("import not_installed.part").flag
    right = "return psutil and sum(numbers) / len(numbers)"
    assert "psutil" in mean(right, top="import psutil").flag, "it could hide a forbidden function"
