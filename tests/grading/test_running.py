"""The rules by which a submission is run: whole runs, checks, projects, and no silent zero."""

import sys

import pytest

from grader.grading.attempts import Attempts
from grader.records.work import Part, Work
from grader.runtime.cells import Cell
from grader.sandbox.process import Process
from tests.support import RIGHT, marks, notebook, scores, script

ODD = "def odd(x): return 2 * x + 1"
WRONG = "def odd(x): return 2 * x"


def project(file, source, files, parts=()):
    cells = (Cell(1 if file.endswith(".ipynb") else None, source),)
    encoded = {path: text.encode() for path, text in files.items()}
    return Work(file, cells, encoded, parts=parts)


@pytest.mark.parametrize(
    "cells",
    [
        ("def odd(x): return sum([x, x, 1])", "sum = 0"),
        (f"1 / 0\n{ODD}",),
        (ODD, "odd = odd(3)"),
        ("def odd(x): return TWO * x + 1", "for TWO in range(9): pass", "TWO = 2", "TWO.x"),
        ("import time\ndef odd(x): return time.sleep(0.15) or sum([x, x, 1])", "sum = 0"),
    ],
)
def test_a_function_that_is_right_on_its_own_is_right(habits, cells):
    assert scores(habits.grade(notebook(*cells, "total = 42"))) == [1, 1]


@pytest.mark.parametrize(
    "cells",
    [
        (ODD, WRONG),
        (ODD, "odd = lambda x: x"),
        ("K = 2", "def odd(x): return K * x + 1", "K = 3"),
        (f"%%writefile unused.py\n{ODD}",),
    ],
)
def test_the_first_attempt_awards_nothing_that_a_later_definition_undoes(habits, cells):
    assert scores(habits.grade(notebook(*cells)))[0] == 0


def test_right_functions_run_none_of_the_scratch_work(toy_grader, monkeypatch):
    monkeypatch.setattr(Attempts, "_at_each_check", lambda *_: 1 / 0)
    assert scores(toy_grader.grade(notebook(RIGHT, "while True: pass"))) == [1, 4, 2]


@pytest.mark.parametrize("make", [script, notebook])
def test_a_variable_is_read_at_its_check(habits, make):
    work = make(ODD, "total = 42", "grader.check('total')", "total = 0")
    assert [(m.score, m.flag) for m in habits.grade(work).marks] == [(1, ""), (1, "")]


def test_a_variable_that_is_right_only_at_the_end_is_flagged(habits):
    mark = marks(habits.grade(notebook("total = 0", "grader.check('total')", "total = 42")))[
        "total"
    ]
    assert mark.score == 0
    assert "right at the end, as set in cell 3, line 1" in mark.flag
    assert "cell 3, line 1" in mark.hint


def test_feedback_names_the_cell_that_set_a_variable(habits):
    mark = marks(habits.grade(notebook("total = 42", "x = 1\ntotal = 7")))["total"]
    assert (mark.score, mark.flag) == (0, "")
    assert "last set in cell 2, line 2" in mark.hint


@pytest.mark.parametrize(("before", "after"), [("int('2')", "0"), ("0", "int('2')")])
def test_a_function_may_be_right_at_its_check_or_at_the_end(habits, before, after):
    cells = (f"K = {before}", "def odd(x): return K * x + 1", "grader.check('odd')", f"K = {after}")
    assert scores(habits.grade(notebook(*cells)))[0] == 1


def test_our_calls_do_not_change_what_a_variable_holds(habits):
    counting = "calls = list()\ndef odd(x): calls.append(x)"
    work = notebook(counting, "grader.check('odd')", "total = 42 + len(calls)")
    assert scores(habits.grade(work)) == [0, 1]


def test_a_cell_stops_at_the_students_error_but_not_at_ours(habits):
    own = marks(habits.grade(notebook("1 / 0\ntotal = 42")))["total"]
    assert (own.score, own.flag) == (0, "")
    assert "Cell 1, line 1: `1 / 0` failed. ZeroDivisionError" in own.hint
    ours = "from google.colab import drive\ndrive.mount('/content')\ntotal = 42"
    assert scores(habits.grade(notebook(ours)))[1] == 1


def test_a_script_goes_on_after_an_error_and_ends_at_an_exit(habits):
    assert scores(habits.grade(script("1 / 0\ntotal = 42")))[1] == 1
    after = "K = int('2')\ndef odd(x): return K * x + 1"
    assert scores(habits.grade(script("total = 42\nexit()\ntotal = 0", after))) == [1, 1]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("total = len(open('/content/drive/MyDrive/data.csv').read())", "that file is data.csv"),
        (r"total = len(open('C:\\Users\\me\\data.csv').read())", "that file is data.csv"),
        ("try:\n    open('Data.CSV')\nexcept OSError:\n    total = 0", "that file is data.csv"),
        ("total = len(open('forgotten.txt').read())", "neither handed in"),
        ("import not_installed\ntotal = not_installed.N", "no module not_installed"),
        ("import multiprocessing\ntotal = multiprocessing.Pool(2).apply(int, ['42'])", "process"),
        ("from multiprocessing.pool import ThreadPool\nThreadPool(2)\ntotal = 0", "locks"),
        ("import socket\ntotal = 42 * bool(socket.socket())", "no network"),
        ("total = int(input())", "Nobody types"),
        ("!echo 42 > n\ntotal = 0", "Shell commands are not run"),
        ("import sys\ntotal = len(sys.stdin.readline())", "Nobody types"),
        ("import glob\ntotal = len(glob.glob('/content/*.csv'))", "no folder /content"),
        ("%%bash\necho 42 > n", "process"),
        ("%%R\ntotal <- 42", "%%R"),
        ("import os\ntotal = os._exit(0)", "exited"),
        ("total = len(bytes(10**10))", "memory"),
        ("import numpy\ntotal = numpy.asscalar(numpy.array(42))", "Another version"),
        ("import marimo\napp = marimo.App()\n@app.cell\ndef _():\n    total = 42", "marimo"),
    ],
)
def test_marks_that_our_conditions_may_have_cost_are_flagged(habits, cell, cause):
    found = marks(habits.grade(notebook(ODD, cell)))
    assert (found["odd"].score, found["odd"].flag, found["total"].score) == (1, "", 0)
    assert cause in found["total"].flag
    assert cause in found["total"].hint


@pytest.mark.parametrize("one", ['len("a")', '{"a": 1}["a"]', 'int("a" > "")', "len('\\n')"])
def test_an_f_string_from_a_newer_python_works_or_is_flagged(habits, one):
    mark = marks(habits.grade(script(f'def odd(x): return int(f"{{2 * x + {one}}}")')))["odd"]
    assert mark.score == 1 if sys.version_info >= (3, 12) else "older than 3.12" in mark.flag


@pytest.mark.parametrize(
    ("above", "inside", "is_flagged"),
    [("", "import yaml", True), ("import yaml", "yaml.load", False), ("", "import gzip", False)],
)
def test_a_time_out_is_flagged_if_the_call_imports_a_library(toy_grader, above, inside, is_flagged):
    slow = f"def double(x):\n    {inside}\n    while True: pass"
    mark = marks(toy_grader.grade(script(above, RIGHT, slow)))["double"]
    assert (mark.verdict, bool(mark.flag)) == ("timed out", is_flagged)


@pytest.mark.parametrize(
    "slip", ["import math\ntotal = math.forty_two", "total = (42", "total = int(f'{}')"]
)
def test_an_ordinary_wrong_name_or_syntax_error_is_not_flagged(habits, slip):
    mark = marks(habits.grade(notebook(ODD, slip)))["total"]
    assert (mark.score, mark.flag) == (0, "")


def test_an_obstacle_inside_a_call_is_flagged_even_if_it_is_caught(habits):
    caught = "import os\ndef odd(x):\n    try: os.fork()\n    except OSError: return 0"
    assert "process" in marks(habits.grade(script(caught)))["odd"].flag


def test_a_mistake_that_no_obstacle_can_explain_is_not_flagged(habits):
    work = notebook(
        "!pip install numpy", "total = 0", "grader.check('total')", "import nope", WRONG
    )
    assert [(m.score, m.flag) for m in habits.grade(work).marks] == [(0, ""), (0, "")]


@pytest.mark.parametrize(
    "export",
    [
        "# Commented out IPython magic to ensure Python compatibility.\n"
        f"# %%time\n# {ODD}\n# \n# total = 42\n\nprint(total)",
        f"# Commented out IPython magic to ensure Python compatibility.\n# %time total = 42\n{ODD}",
        f"# %%\n# %matplotlib inline\n{ODD}\n\n# %%\n# %%time\ntotal = 42\n",
        f"get_ipython().run_cell_magic('time', '', '{ODD}\\ntotal = 42\\n')",
        f"!pip install numpy\n{ODD}\ntotal = 42",
    ],
    ids=["colab cell", "colab line", "jupytext", "nbconvert", "pasted"],
)
def test_a_notebook_that_was_exported_as_a_script_keeps_its_marks(habits, export):
    assert scores(habits.grade(script(export))) == [1, 1]


def test_plots_are_made_but_never_drawn(habits):
    plotting = (
        "%pylab inline\nimport matplotlib.figure\n"
        "matplotlib.figure.Figure.draw = lambda *_: drawn.append(1)\ndrawn = []",
        "plot([1, 2])\nshow()",
        "total = 42 + len(drawn) + len(gca().lines)",
    )
    result = habits.grade(notebook(*plotting))
    assert (scores(result)[1], result.notes) == (1, ())


def test_thousands_of_shell_lines_cost_no_marks(habits):
    assert scores(habits.grade(notebook("!echo hello\n" * 2000 + "total = 42", ODD))) == [1, 1]


def test_an_endless_loop_gets_its_whole_limit_only_once(habits, monkeypatch):
    limits, enforce = [], Process._enforce_limits

    def recording(process, use, seconds):
        try:
            enforce(process, use, seconds)
        except Exception:
            limits.append(seconds)
            raise

    monkeypatch.setattr(Process, "_enforce_limits", recording)
    result = habits.grade(notebook("def odd(x):\n    while True: pass", "grader.check('odd')"))
    assert marks(result)["odd"].verdict == "timed out"
    assert 1 <= sum(limits) <= 1.1


def test_a_helper_in_a_sibling_folder_imports_as_at_home(habits):
    source = f"import sys\nsys.path.append('../src')\nfrom mine import total\n{ODD}"
    work = project("notebooks/hw.ipynb", source, {"src/mine.py": "total = 42"})
    assert scores(habits.grade(work)) == [1, 1]


def test_answers_may_be_spread_over_the_modules_of_a_package(habits):
    odd = "from .sizes import TWO\ndef odd(x): return TWO * x + 1"
    total = "from net.sizes import TWO\ntotal = 21 * TWO"
    files = {"net/__init__.py": "", "net/sizes.py": "TWO = 2", "net/sums.py": total}
    parts = (Part("net/sums.py", (Cell(None, total),), ("total",)),)
    assert scores(habits.grade(project("net/layers.py", odd, files, parts))) == [1, 1]


def test_an_edited_module_runs_unless_the_assignment_locks_it(habits):
    source = "from tools import SCALE\nfrom fixed import STEP\ntotal = SCALE * STEP"
    result = habits.grade(
        project("hw.py", source, {"tools.py": "SCALE = 21", "fixed.py": "STEP = 9"})
    )
    assert scores(result)[1] == 1
    assert result.notes == ("The course's own fixed.py was used in place of yours, which differs.",)


def test_marks_lost_on_the_courses_data_are_flagged_if_the_students_copy_differs(habits):
    work = project("hw.py", "total = int(open('data.csv').read())", {"data.csv": "42"})
    assert "data.csv was used in place of yours" in marks(habits.grade(work))["total"].flag
