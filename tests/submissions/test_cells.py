import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.runtime.cells import Cell, answered, defined, is_attempt, is_stub, notebook_cells
from grader.submissions.limits import Unreadable
from grader.submissions.source import code_cells


def test_only_code_cells_are_kept_but_all_are_counted():
    cells = [
        {"cell_type": "markdown", "source": "# Title"},
        {"cell_type": "code", "source": ["a = 1\r\n", "b = 2"], "outputs": None},
        {"cell_type": "raw", "source": "c = 3"},
        {"source": "d = '\ud800'"},
    ]
    assert notebook_cells(json.dumps({"cells": cells})) == [
        Cell(2, "a = 1\nb = 2"),
        Cell(4, "d = '?'"),
    ]


def test_a_cell_keeps_its_nbgrader_id():
    cells = [{"source": "a", "metadata": {"nbgrader": {"grade_id": "q1"}}}, {"metadata": 7}]
    assert [cell.tag for cell in notebook_cells(json.dumps({"cells": cells}))] == ["q1", ""]


def test_version_3_is_read():
    sheet = {"cells": [{"cell_type": "code", "input": ["a = 1"]}]}
    assert notebook_cells(json.dumps({"worksheets": [sheet]})) == [Cell(1, "a = 1")]


def test_a_malformed_cell_costs_only_itself():
    cells = [None, {"source": None}, {"source": [7, "a = 1"]}]
    assert notebook_cells(json.dumps({"cells": cells})) == [Cell(2, ""), Cell(3, "a = 1")]


@pytest.mark.parametrize("text", ["", "[]", "{}", "7", '{"cells": 7}', '{"cells"', "[" * 100_000])
def test_anything_else_is_a_value_error(text):
    with pytest.raises(ValueError, match="not a whole"):
        notebook_cells(text)


@pytest.mark.parametrize(
    "source",
    [
        "def f(x): ...",
        "def f(x):\n    pass  # return x",
        'def f(\n    x: int = g(1),\n) -> dict[str, int]:\n    r"""Doc (x):\n\nmore."""\n    ...',
        "def f(x):\n    raise NotImplementedError(\n        'Your code (here)',\n    )",
        "async def f(x):\n    'It\\'s yours.'",
        "f = ...  # your answer",
        "f: float | None = None",
        "f, g = ..., ...",
        "class f(Base):\n    'Doc.'\n    @property\n    def size(self):\n        pass",
        "class f: ...",
    ],
)
def test_a_placeholder_is_no_answer(source):
    assert not is_attempt(source)
    assert answered([Cell(None, source + "\nprint(1)\n")], ["f"]) == set()
    may_be_right = source in ("f: float | None = None", "class f: ...")
    assert is_stub(source) != may_be_right


@pytest.mark.parametrize("source", ["", "pass", "f = ''", "f = '... or so'", "g = ...; f = 1"])
def test_nothing_else_is_taken_for_a_stub(source):
    assert not is_stub(source)


@pytest.mark.parametrize(
    "source",
    [
        "def f(x): return x",
        'def f(x):\n    """Doc,\nat the margin."""\n# a comment\n\n    return x',
        "def f(x):\n    y = '#'\n    raise NotImplementedError",
        "def f(x)\n    return x",
        "if True:\n    def f(x):\n        return x",
        "f = lambda x: x",
        "h, f = 1, 2",
        "(f, h) = divmod(7, 2)",
        "if __name__ == '__main__':\n    f = 1",
        "%%time\nwith open('a') as file:\n    f = len(file)",
        "%time f = 1",
        "class f:\n    def g(self):\n        return 1",
        "print((1\ndef f(x):\n    return x",
        "def f(x):\n    return x\ndef f(x):\n    pass",
    ],
)
def test_anything_more_is_an_answer(source):
    assert answered([Cell(None, source)], ["f", "g"]) == {"f"}


@pytest.mark.parametrize(
    "source",
    [
        "f == 1",
        "plot(\n    f=1,\n)",
        "x[f] = 1",
        "# def f(): return 1",
        "'''\ndef f(): return 1\n'''",
    ],
)
def test_a_mention_is_no_definition(source):
    assert answered([Cell(None, source)], ["f"]) == defined([Cell(None, source)]) == set()


@pytest.mark.parametrize(
    "piece",
    [" ", "\n", '"""a', "'", "\\", ")", ") ->", "def f(", " def f():\n", "f:", "r", "\t\n", "a,"],
)
def test_long_repeats_are_read_through(piece):
    """Quadratic matching would not finish."""
    cells = [Cell(1, "def f(x)" + piece * 100_000), Cell(2, piece * 100_000), Cell(3, "g = 1")]
    assert answered(cells, ["f", "g"]) >= {"g"}


KEYS = st.sampled_from(["cells", "worksheets", "source", "input", "cell_type"])
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=4) | st.just("code"),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(KEYS, values, max_size=3),
    max_leaves=8,
)
NOTEBOOKS = st.dictionaries(KEYS, JSON, max_size=2).map(lambda value: json.dumps(value).encode())


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(NOTEBOOKS | st.binary(), st.sampled_from(["a.py", "a.ipynb"]))
def test_any_file_gives_valid_text_or_a_reason(data, name):
    try:
        cells = code_cells(name, data)
    except Unreadable as reason:
        assert str(reason).startswith("is ")
    else:
        assert cells
        assert all(cell.source.encode() for cell in cells)


def test_a_written_answer_that_still_holds_its_dots_is_not_an_attempt():
    assert not is_attempt('why = """..."""')
    assert is_attempt('why = """Because."""')
