import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.records.work import Student, Work
from grader.runtime.cells import Cell
from grader.submissions.entries import OnDisk
from grader.submissions.reading import read_work
from grader.submissions.source import text_of
from grader.submissions.submission import Submission, as_project
from tests.submissions.trees import (
    DONE,
    HALF,
    NAMES,
    OTHER,
    PDF,
    STUB,
    as_bytes,
    code,
    notebook,
    work_of,
    write,
)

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
    assert (work.file, list(work.files)) == (later, [earlier])
    assert earlier in work.flags[0]


def test_file_times_do_not_change_the_work(tmp_path):
    tree = {"a.py": DONE, "b.py": OTHER}
    first = work_of(tmp_path, tree)
    os.utime(tmp_path / "class/alice/b.py", (0, 0))
    assert work_of(tmp_path, {}) == first


def test_everything_handed_in_is_kept_by_its_path_in_the_project(tmp_path):
    rest = {
        "hw/lib/__init__.py": b"",
        "hw/maths.py": "# coding: koi8-r\r\nname = 'я'\r\n".encode("koi8-r"),
        "hw/data.v2/flips.sqlite": b"1\r\n\xff",
        "hw/.env": b"A=1",
        "src/tools.py": b"x = 1",
        "flips.zip": as_bytes({"flips.csv": "1"}),
    }
    work = work_of(tmp_path, {"hw/coin.py": DONE, "saved.py": "é = 1".encode("utf-16"), **rest})
    assert (work.file, work.unused) == ("hw/coin.py", ())
    assert work.files == {**rest, "saved.py": "é = 1".encode()}


MLE, POSTERIOR = "def mle(flips):\n    return 1\n", "class posterior:\n    x = 1\n"


def test_answers_may_be_spread_over_the_modules_of_a_package(tmp_path):
    tests = "from pkg.a import *\nfrom pkg.b import posterior\n"
    work = work_of(tmp_path, {"pkg/a.py": MLE, "pkg/b.py": POSTERIOR, "test_it.py": tests})
    [part] = work.parts
    assert (work.file, part.file, part.names, work.flags) == ("pkg/b.py", "pkg/a.py", ("mle",), ())
    assert work.files["pkg/a.py"] == MLE.encode()


def test_a_draft_lends_no_answers_and_is_flagged(tmp_path):
    work = work_of(tmp_path, {"coin.py": HALF, "draft.py": POSTERIOR})
    assert (work.file, work.parts) == ("coin.py", ())
    assert work.flags == ("coin.py was graded, but draft.py also answers posterior.",)


def test_a_finished_copy_beats_a_stub_whose_classes_are_partly_given(tmp_path):
    stub = "class mle:\n    x = 1\n    def f(self):\n        raise NotImplementedError\n"
    done = stub.replace("raise NotImplementedError", "return 1")
    work = work_of(tmp_path, {"coin.py": stub, "mine.py": done})
    assert (work.file, work.flags) == ("mine.py", ())


def test_numbered_data_is_not_copied_under_another_name(tmp_path):
    tree = {"coin.py": DONE + "open('run.csv')", "run-1.csv": "", "run-2.csv": ""}
    assert list(work_of(tmp_path, tree).files) == ["run-1.csv", "run-2.csv"]


@pytest.mark.parametrize(
    ("encoding", "word"),
    [("koi8-r", "орёл"), ("KOI8-U", "ґедзь"), ("cp874", "หัว"), ("gbk", "正面"), ("latin-1", "Ã©")],
)
def test_a_scripts_coding_line_is_honoured(tmp_path, encoding, word):
    source = f"# -*- coding: {encoding} -*-\n# {word}\n{DONE}"
    assert code(work_of(tmp_path, {"coin.py": source.encode(encoding)})) == source


@pytest.mark.parametrize(
    ("start", "encoding"),
    [
        ("# coding: mac-croatian\n# čž", "mac-croatian"),
        ("# coding: palmos\n# ♦", "palmos"),
        ("# Орёл\n# coding: koi8-r", "koi8-r"),
        ("# coding: cp1251 (Орёл)", "cp1251"),
        ("# coding: unicode_escape\n# \\ud800", "utf-8"),
        ("# coding: latin-1\n# é", "utf-8-sig"),
        ("# coding: cp1252\n# é", "utf-16"),
        *((f"# Line encoding: {word}\n# é", "utf-8") for word in ("base64", "rot13", "cp500")),
        *((f"# Line encoding: {word}\n# é", "utf-8") for word in ("punycode", "undefined", "x")),
    ],
)
def test_a_rare_coding_line_leaves_a_script_readable(tmp_path, start, encoding):
    source = f"{start}\n{DONE}"
    assert code(work_of(tmp_path, {"coin.py": source.encode(encoding)})) == source


def test_an_encoding_that_the_code_only_mentions_is_ignored(tmp_path):
    source = f"table = read_csv('é.csv', encoding='latin-1')\n{DONE}"
    assert code(work_of(tmp_path, {"coin.py": source})) == source


def test_prose_and_pictures_are_kept_only_when_asked_for(tmp_path):
    cells = [
        {"cell_type": "markdown", "source": "Why", "attachments": {"a": {"image/png": "QQ=="}}},
        {"cell_type": "code", "source": DONE, "outputs": [{"data": {"image/png": ["Qg==\n"]}}, {}]},
        {"cell_type": "code", "source": "", "outputs": None},
    ]
    folder = write(tmp_path, {"coin.ipynb": json.dumps({"cells": cells})})
    submission = Submission(Student("ann"), as_project(OnDisk.named([folder], frozenset())))
    work = read_work(submission, "coin", NAMES, prose=True)
    assert (work.prose, work.figures) == ((Cell(1, "Why"),), {1: (b"A",), 2: (b"B",)})
    assert read_work(submission, "coin", NAMES) == Work("coin.ipynb", work.cells)


@pytest.mark.parametrize(
    "line", ["from lib.part import mle", "from part import (\n  x, mle)", "from lib import *"]
)
def test_a_helper_that_the_main_file_imports_answers_from_is_no_part(tmp_path, line):
    work = work_of(tmp_path, {"a.py": f"{line}\n{POSTERIOR}", "lib/part.py": HALF})
    assert (work.file, work.parts, work.flags) == ("a.py", (), ())


UNREADABLE = {
    "PDF": ({"coin.pdf": PDF}, "only coin.pdf"),
    "renamed PDF": ({"coin.ipynb": PDF}, "is a PDF"),
    "HTML": ({"coin.ipynb": "\n<!DOCTYPE html><pre>" + DONE}, "is a web page"),
    "empty": ({"coin.py": " \n"}, "coin.py is empty"),
    "wrong coding line": ({"coin.py": "# coding: ascii\né = 1"}, "coin.py is not in ascii"),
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
    st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff"), min_size=1),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_even_the_shortest_unicode_text_decodes_exactly(text, encoding):
    assert text_of(text.encode(encoding)) == text
