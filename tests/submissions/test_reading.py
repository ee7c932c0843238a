import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.runtime.cells import Cell
from grader.submissions.source import decode
from tests.submissions.trees import DONE, HALF, OTHER, PDF, STUB, code, notebook, work_of

CHOICES = {
    "renamed": ({"answers.py": DONE, "plots.py": "x = 1"}, "answers.py"),
    "beside the stub": ({"coin.py": STUB, "Copy of coin.py": HALF}, "Copy of coin.py"),
    "fuller": ({"coin.py": HALF, "old/final.ipynb": notebook(DONE)}, "old/final.ipynb"),
    "beside its export": ({"coin.py": "# %%\n" + DONE, "coin.ipynb": notebook(DONE)}, "coin.ipynb"),
    "only the stub": ({"coin.py": STUB, "plots.py": "x = 1"}, "coin.py"),
    "in zips": ({"a.zip": {"b.zip": {"hw/coin.py": DONE}}}, "a.zip/b.zip/hw/coin.py"),
    "browser's ending": ({"coin.ipynb.txt": notebook(DONE)}, "coin.ipynb.txt"),
    "no ending": ({"coin": notebook(DONE), "notes.txt": "Hello"}, "coin"),
    "notebook named .py": ({"coin.py": notebook(DONE)}, "coin.py"),
    "script named .ipynb": ({"coin.ipynb": DONE}, "coin.ipynb"),
}


@pytest.mark.parametrize(("tree", "graded"), CHOICES.values(), ids=CHOICES)
def test_the_file_that_answers_most_is_graded_and_the_rest_are_listed(tmp_path, tree, graded):
    work = work_of(tmp_path, tree)
    assert (work.file, work.flags) == (graded, ())
    assert code(work).startswith("def mle")
    assert len(work.unused) + len(work.files) == len(tree) - 1


def test_checkpoints_and_litter_are_never_graded(tmp_path):
    stale = {".ipynb_checkpoints/coin-checkpoint.py": DONE, "__MACOSX/._coin.py": b"\0\5"}
    work = work_of(tmp_path, {"coin.py": HALF, "venv/lib/a.py": DONE, **stale})
    assert (code(work), work.flags) == (HALF, ())
    assert work.unused == (".ipynb_checkpoints/", "__MACOSX/", "venv/")


@pytest.mark.parametrize(
    ("earlier", "later"), [("attempt9/coin.py", "attempt10/coin.py"), ("coin.py", "coin (1).py")]
)
def test_a_tie_goes_to_the_higher_number_and_is_flagged(tmp_path, earlier, later):
    work = work_of(tmp_path, {later: OTHER, earlier: DONE})
    assert (work.file, work.unused) == (later, (earlier,))
    assert earlier in work.flags[0]


def test_file_times_do_not_change_the_work(tmp_path):
    tree = {"a.py": DONE, "b.py": OTHER}
    first = work_of(tmp_path, tree)
    os.utime(tmp_path / "class/alice/b.py", (0, 0))
    assert work_of(tmp_path, {}) == first


def test_helpers_and_data_come_by_their_paths_from_the_graded_file(tmp_path):
    tree = {
        "hw/coin.py": "from lib import counts\n" + DONE,
        "hw/lib/__init__.py": "",
        "hw/lib/counts.py": "import maths\n",
        "hw/maths.py": "# coding: cp1252\r\nname = 'é'\r\n".encode("cp1252"),
        "hw/data/flips.csv": b"1\r\n\xff",
        "hw/scratch.py": "x = 1",
        "elsewhere.csv": "",
    }
    work = work_of(tmp_path, tree)
    assert work.files == {
        "lib/__init__.py": b"",
        "lib/counts.py": b"import maths\n",
        "maths.py": "# coding: utf-8\nname = 'é'\n".encode(),
        "data/flips.csv": b"1\r\n\xff",
    }
    assert work.unused == ("elsewhere.csv", "hw/scratch.py")


def test_a_file_gets_credit_for_the_answers_that_it_imports(tmp_path):
    main = "from part import mle\n\ndef posterior(flips):\n    return 1\n"
    work = work_of(tmp_path, {"a.py": main, "part.py": HALF})
    assert (work.file, list(work.files), work.flags) == ("a.py", ["part.py"], ())


UNREADABLE = {
    "PDF": ({"coin.pdf": PDF}, "only coin.pdf"),
    "renamed PDF": ({"coin.ipynb": PDF}, "is a PDF"),
    "HTML": ({"coin.ipynb": "\n<!DOCTYPE html><pre>" + DONE}, "is a web page"),
    "empty": ({"coin.py": " \n"}, "coin.py is empty"),
    "binary": ({"coin.py": b"\0\1\2"}, "is not text"),
    "truncated": ({"coin.ipynb": notebook(DONE)[:-9]}, "not a whole Jupyter notebook"),
    "truncated beside the stub": (
        {"coin.py": STUB, "mine.ipynb": notebook(DONE)[:-9]},
        "mine.ipynb is not a whole",
    ),
    "no cells": ({"coin.ipynb": notebook()}, "without code"),
    "broken zip": ({"hw.zip": b"PK\3\4"}, "hw.zip is not a whole zip"),
    "only a checkpoint": ({".ipynb_checkpoints/a.py": DONE}, "only .ipynb_checkpoints/"),
}


@pytest.mark.parametrize(("tree", "reason"), UNREADABLE.values(), ids=UNREADABLE)
def test_work_without_code_says_why(tmp_path, tree, reason):
    work = work_of(tmp_path, tree)
    assert reason in work.unreadable
    assert (work.cells, len(work.unused)) == ((), len(tree))


def test_a_broken_file_beside_the_graded_one_is_flagged(tmp_path):
    work = work_of(tmp_path, {"coin.py": HALF, "final.ipynb": notebook(DONE)[:-9]})
    assert work.file == "coin.py"
    assert "final.ipynb" in work.flags[0]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_script_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    source = "# “naïve” café\n" + DONE
    work = work_of(tmp_path, {"coin.py": source.replace("\n", newline).encode(encoding)})
    assert work.cells == (Cell(None, source),)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_so_does_a_notebook(tmp_path, encoding):
    text = '{"cells": [{"cell_type": "code", "source": "é = 1"}]}'
    assert work_of(tmp_path, {"coin.ipynb": text.encode(encoding)}).cells == (Cell(1, "é = 1"),)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff"), min_size=1),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_even_the_shortest_unicode_text_decodes_exactly(text, encoding):
    assert decode(text.encode(encoding)) == text
