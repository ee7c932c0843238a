"""Code as students really hand it in."""

import pytest

from tests.support import RIGHT, TOY, marks, notebook, scores, script

FULL = [1, 4, 2]
DOUBLE, MEAN, TALLY = RIGHT.strip().split("\n\n\n")
WRONG = "def double(x): return x"
STUB = (TOY / "assignments" / "toy" / "toy.py").read_text()


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("while True: pass", "timed out"),
        ("import time; time.sleep(999)", "timed out"),
        ("10**10**9", "timed out"),
        ("hoard = []\n    while True: hoard.append(bytes(10**7))", "out of memory"),
        ("import os; os._exit(0)", "crashed"),
        ("import ctypes; ctypes.string_at(0)", "crashed"),
        ("raise SystemExit", "raised an error"),
        ("raise KeyboardInterrupt", "raised an error"),
        ("return input()", "raised an error"),
        ("return mean(numbers)", "raised an error"),
        ("import sys; sys.stdout.close()", "wrong"),
    ],
)
@pytest.mark.parametrize("when", ["True", "len(numbers) > 99"])
def test_a_disaster_in_one_answer_costs_that_question_only(toy_grader, body, verdict, when):
    spare = f"    if not ({when}): return sum(numbers) / len(numbers)\n"
    printing = TALLY.replace("    return", "    print(words)\n    return")
    result = toy_grader.grade(script(DOUBLE, f"def mean(numbers):\n{spare}    {body}", printing))
    # On the large case alone it is a slip, and the edge costs another quarter.
    score, verdict = (0, verdict) if when == "True" else (2, "nearly right")
    assert scores(result) == [1, score, 2]
    assert marks(result)["mean"].verdict == verdict


def test_many_slow_calls_run_into_the_limit_for_all_of_them(toy_grader):
    slow = "import time\ndef double(x):\n    time.sleep(0.2)\n    return 2 * x"
    result = toy_grader.grade(script(RIGHT, slow))
    assert scores(result) == [0, 4, 2]
    mark = marks(result)["double"]
    assert mark.hint.startswith("Taken together, the calls ran past their limit of 3 s.")
    assert mark.failure is None, "no one call is to blame"


def test_a_time_out_names_the_call(toy_grader):
    slow = "def double(x):\n    while x == 777002: pass\n    return 2 * x"
    assert marks(toy_grader.grade(script(RIGHT, slow)))["double"].failure.call == "double(777002)"


TROUBLE = [
    "name = input()",
    "raise SystemExit(1)",
    "data = open('missing.csv').read()",
    "import missing_package",
    "while True: pass",
    "__import__('os')._exit(0)",
    "__import__('time').sleep(999)",
    "hoard = bytes(10**10)",
]


@pytest.mark.parametrize("line", [*TROUBLE, "breakpoint()", "for i in range(10**6): print(i)"])
def test_top_level_code_that_no_answer_needs_costs_nothing(toy_grader, line):
    result = toy_grader.grade(notebook(DOUBLE, line, MEAN, TALLY))
    assert scores(result) == FULL


@pytest.mark.parametrize("line", TROUBLE)
def test_top_level_code_that_fails_in_a_whole_run_is_named(toy_grader, line):
    double = "def double(x): return FACTORS[0] * x"
    result = toy_grader.grade(
        notebook("FACTORS = list([2])", f"if FACTORS:\n    {line}", double, MEAN, TALLY)
    )
    assert scores(result) == FULL
    [note] = result.notes
    assert note.startswith("Cell 2, line 1: `if FACTORS:` ")


def test_any_number_of_crashing_statements_leaves_the_answers_graded(toy_grader):
    assert scores(toy_grader.grade(script("import os\n", "os._exit(0)\n" * 50, RIGHT, WRONG))) == [
        0,
        4,
        2,
    ]


@pytest.mark.parametrize(
    "setup",
    [
        "T = {}\nfor k in ['f']:\n    T[k] = 2",
        "T = {}\nT.update(f=2)",
        "T = {}\nalias = T\nalias['f'] = 2",
        "T = {}\ndef fill(): T['f'] = 2\nfill()",
        "T = None\ndef init():\n    global T\n    T = {'f': 2}\ninit()",
        "T = {}\ndef register(f): T[f.__name__] = f()\n@register\ndef f(): return 2",
        "try:\n    import missing\nexcept ImportError:\n    T = {'f': 2}",
        "from math import *\nT = {'f': floor(e)}",
        "import missing, math\nT = {'f': math.floor(2.5)}",
        "exec(\"T = {'f': 2}\")",
        "globals()['T'] = {'f': 2}",
        "import helper\nhelper.fill()\nT = helper.T",
        "import sys\nsys.setrecursionlimit(2002)\nT = {'f': sys.getrecursionlimit() - 2000}",
        "import random\nrandom.seed(7)\nrandom.random()\nT = {'f': random.randint(1, 9) - 1}",
        "open('f', 'w').write('2')\nT = {'f': int(open('f').read())}",
        "T = {'f': open('notes.txt').read().count('s') - 1}",
        "import asyncio\nT = {'f': await asyncio.sleep(0, 2)}",
        "from dataclasses import dataclass\n@dataclass\nclass C:\n    f: int = 2\nT = vars(C())",
        "if __name__ == '__main__':\n    import math\n    T = {'f': math.floor(2.5)}",
        "T = {'f': 2}\nif __name__ == '__main__':\n    T = {'f': 9}\n    sum = 0",
        "T = {}\ndef init(): T['f'] = 2\nif __name__ == '__main__':\n    init()",
        "get_ipython().run_cell_magic('time', '', \"import math\\nT = {'f': math.isqrt(4)}\")",
        "T: Undefined[int] = {'f': 2}",
    ],
)
def test_whatever_an_answer_depends_on_is_run(toy_grader, setup):
    helper = "T = {}\ndef fill(): T['f'] = 2"
    work = script(RIGHT, setup, "def double(x): return T['f'] * x", helper=helper)
    result = toy_grader.grade(work)
    assert scores(result) == FULL, result.notes


@pytest.mark.parametrize(
    "broken",
    [
        "def mean(numbers)\n    return 1",
        "def mean(numbers):\n    return sum(numbers",
        "def mean(numbers):\n    '''Half a docstring\n    return 1",
        "def mean(numbers):\nreturn 1",
        "def mean(numbers):\n    x = 1\n  return x",
        "def mean(numbers):\n    nonlocal x",
        "def mean(numbers):\n    return \0",
        "def mean(numbers):\n    return " + "(" * 999 + ")" * 999,
        "def mean(numbers):\n    return " + "1+" * 10**5 + "1",
    ],
    ids=range(9),
)
def test_a_syntax_error_costs_only_what_it_breaks(toy_grader, broken):
    tally = TALLY.replace("\n", "\n    '''A docstring\nat the margin.'''\n", 1)
    for work, place in [
        (script(DOUBLE, broken, tally), "Line"),
        (notebook(STUB, DOUBLE, broken, tally), "Cell 3, line"),
    ]:
        result = toy_grader.grade(work)
        assert scores(result) == [1, 0, 2]
        assert f"could not be defined. {place} " in marks(result)["mean"].hint


@pytest.mark.parametrize(
    "cell",
    [
        f"%matplotlib inline\n!pip install numpy\npip install scipy\nfiles = !ls\nsum?\n{DOUBLE}",
        f"%%time\n{DOUBLE}",
        f"# timing\n%%capture out\n{DOUBLE}",
        "%pylab inline\ndef double(x): return sqrt(4) * x",
        "%time TWO = 2\ndef double(x): return TWO * x",
        "def double(x):\n    !echo hello\n    return (2 * x\n    % 10**9 if x > 0 else 2 * x)",
        "  def double(x):\n      return 2 * x",
        f"{DOUBLE}\nimport matplotlib.pyplot as plt\nplt.plot([double(1)])\nplt.show()",
        f"{DOUBLE}\nimport otter\ngrader = otter.Notebook()\ngrader.check('q')\ngrader.export()",
        f"{DOUBLE}\nif __name__ == '__main__':\n    double = input()",
        f"from __future__ import annotations\n{DOUBLE}\nget_ipython().run_line_magic('ls', '')",
        DOUBLE.replace("\n", "\r\n"),
    ],
)
def test_notebook_habits_have_no_effect(toy_grader, cell):
    result = toy_grader.grade(notebook("%%bash\necho (", cell, MEAN, TALLY))
    assert scores(result) == FULL


def test_the_last_definition_counts_wherever_its_helpers_are(toy_grader):
    cells = ("def double(x): return 0", "def double(x): return twice(x)", "twice = lambda x: x + x")
    assert scores(toy_grader.grade(notebook(TALLY, *cells, MEAN, MEAN))) == FULL


def test_cells_that_were_run_in_another_order_still_count(toy_grader):
    cells = (
        "@functools.cache\ndef double(x): return TWO * x",
        "TWO = 2",
    )
    result = toy_grader.grade(notebook(*cells, MEAN, TALLY, "import functools, math"))
    assert (scores(result), result.notes) == (FULL, ())


def test_an_untouched_stub_below_an_answer_is_set_aside(toy_grader):
    result = toy_grader.grade(notebook(RIGHT, STUB))
    assert scores(result) == FULL
    assert "your answer above it counts" in result.notes[0]


def test_the_stub_alone_is_not_attempted(toy_grader):
    assert {mark.verdict for mark in toy_grader.grade(script(STUB)).marks} == {"not attempted"}


def test_a_notebook_may_write_its_own_helper_module(toy_grader):
    work = notebook(f"%%writefile mine.py\n{RIGHT}", "from mine import double, mean, tally")
    assert scores(toy_grader.grade(work)) == FULL


def test_answers_may_come_from_a_helper_module(toy_grader):
    assert scores(toy_grader.grade(script("from helper import *", helper=RIGHT))) == FULL
