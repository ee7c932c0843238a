"""Habits that once lost marks, or drew a false note or flag, only because of how we run them."""

import nbformat
import pytest
from msgspec.structs import replace

from tests.support import marks, notebook, script

ODD = "def odd(x): return 2 * x + 1"
CLUSTERS = "total = 40 + len(set(KMeans(2, n_init=1).fit_predict([[0], [1], [9]])))"


@pytest.mark.parametrize(
    "way",
    [
        "try: from sklearn.cluster import KMeans\nexcept ImportError: pass",
        "import importlib\nKMeans = importlib.import_module('sklearn.cluster').KMeans",
    ],
)
def test_a_library_works_however_it_is_imported(habits, way):
    assert marks(habits.grade(script(ODD, way, CLUSTERS)))["total"].score == 1


@pytest.mark.parametrize(
    ("command", "is_flagged"),
    [
        ("!{sys.executable} -m pip install 'numpy>=2'", False),
        ("!head data.csv", False),
        ("%ls", False),
        ("!head data.csv > top.csv", True),
        ("lines = !head data.csv", True),
    ],
)
def test_a_shell_command_that_only_prints_or_installs_raises_no_flag(habits, command, is_flagged):
    mark = marks(habits.grade(notebook(ODD, command, "total = 0")))["total"]
    assert bool(mark.flag) == is_flagged


def test_an_edited_set_up_cell_is_not_said_to_have_failed(habits):
    [set_up] = (cell for cell in habits.suite.added_cells if "_unpack" in cell)
    assert habits.grade(notebook(f"{set_up}\n# mine", ODD, "total = 42")).notes == ()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("import pandas; pandas.Series([1]).to_csv('C:/Users/me/out.csv')", "C:/Users/me"),
        ("import sqlite3; sqlite3.connect('/content/drive/course.db')", "may be missing"),
        ("%run forgotten.py", "forgotten.py"),
        ("open('x', 'wb').write(b'caf\\xe9 '); open('x').read()", "UTF-8"),
        ("import os; os.environ['API_KEY']", "API_KEY"),
        ("import getpass; getpass.getpass()", "Nobody types"),
    ],
)
def test_what_only_the_students_machine_has_is_no_silent_zero(habits, line, cause):
    assert cause in marks(habits.grade(notebook(ODD, f"{line}\ntotal = 0")))["total"].flag


def test_a_decorator_may_make_an_answer_of_an_empty_function(habits):
    source = """
        @__import__("functools").singledispatch
        def odd(x): raise NotImplementedError
        odd.register(int, lambda x: 2 * x + 1)
    """
    assert marks(habits.grade(script(source)))["odd"].score == 1


def test_a_library_that_a_helper_notebook_imports_works(habits):
    helper = nbformat.v4.new_code_cell("from sklearn.cluster import KMeans")
    files = {"more.ipynb": nbformat.writes(nbformat.v4.new_notebook(cells=[helper])).encode()}
    work = replace(notebook(ODD, "%run more.ipynb", CLUSTERS), files=files)
    assert marks(habits.grade(work))["total"].score == 1
