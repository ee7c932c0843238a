"""Habits that once lost marks, or drew a false note or flag, only because of how we run them."""

import pytest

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
