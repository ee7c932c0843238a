"""Handouts in a real Jupyter kernel, and under the real otter."""

import importlib.util
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest

from grader.authoring.cache import load_suite
from grader.authoring.course import SHIPPED, Course
from tests.handout.student import SOLUTION, VARIATIONS, failing, fill_in, run_pytest
from tests.machines import public_python
from tests.support import edit, grades, marks, needs, script

COURSE = Course(SHIPPED)
# Otter knows Colab by the shell's repr.
AS_COLAB = "type(get_ipython()).__repr__ = lambda _: '<google.colab._shell.Shell object>'"


@pytest.fixture(autouse=True)
def otter():
    needs(importlib.util.find_spec("otter"), "otter-grader")


def execute(notebook, folder, first=""):
    """The text that each code cell puts out. An exception in a cell fails the test."""
    from nbclient import NotebookClient

    book = nbformat.read(notebook, 4)
    book.cells.insert(0, nbformat.v4.new_code_cell(first))
    NotebookClient(book, timeout=120, resources={"metadata": {"path": str(folder)}}).execute()
    return [
        "".join(output.get("text") or output.data["text/plain"] for output in cell.outputs)
        for cell in book.cells
        if cell.cell_type == "code"
    ]


@pytest.mark.parametrize("name", COURSE.names)
def test_a_student_gets_from_the_handout_to_full_marks(grader, name):
    grader("release", name, "--out", "released")
    shutil.unpack_archive(f"released/{name}.zip", "home")
    home, solution = Path("home", name).resolve(), COURSE.assignment(name).solution.read_text()
    install = re.search(r"`pip install (.+)`", (home / "README.md").read_text())[1]
    python = public_python(*install.split())

    _, passed = run_pytest(home, python)
    assert not any(passed.values())
    stub = (home / f"{name}.py").read_text()
    (home / f"{name}.py").write_text(solution)
    assert not failing(run_pytest(home, python)[1])
    (home / f"{name}.py").write_text(stub)

    fill_in(home / f"{name}.ipynb", solution)
    prose = re.findall(r"Answer to (\w+):", solution)  # which has no check cell
    if prose:
        edit(home / f"{name}.ipynb", "*Replace this line with your answer.*", "It is unbounded.")
    outputs = execute(home / f"{name}.ipynb", home)
    for question in passed.keys() - prose:
        assert f"{question} results: All test cases passed!" in outputs
    assert f"passes {len(passed)} of {len(passed)} public tests" in outputs[-1]
    assert "Warning" not in "".join(outputs)
    [export] = home.glob(f"{name}_*.zip")
    grader("grade", name, export, "--out", "results")
    [row] = grades("results").values()
    wanted = ("", "incomplete") if prose else (row["max"], "graded")
    assert (row["total"], row["status"]) == wanted
    points = {q.name: q.points for q in load_suite(COURSE, name).questions if not q.written}
    assert {question: float(row[question]) for question in points} == points


def test_the_notebook_works_alone_where_otter_takes_it_for_colab(handout, tmp_path):
    change = "import pluggy\ndef t_test(numbers): return pluggy and numbers[3]\nlucky = ...\n"
    fill_in(handout / "kinds.ipynb", SOLUTION + change)
    (tmp_path / "content").mkdir()
    output = "\n".join(execute(handout / "kinds.ipynb", tmp_path / "content", AS_COLAB))
    assert output.count("All test cases passed!") == 5
    for text in ("IndexError: index 3", "`lucky` is not filled in", "imports pluggy", "Download"):
        assert text in output
    assert not list((tmp_path / "content").glob("*.zip"))


def test_otter_run_and_the_grader_agree_on_the_public_cases(handout, kinds_bench):
    wrong = "def colour(index): print('green')\ndef roll(rng): return rng.integers(1, 6)"
    change = f"{VARIATIONS['right in other ways'][0]}\n{wrong}"
    fill_in(handout / "kinds.ipynb", SOLUTION + change)
    with zipfile.ZipFile(handout / "autograder.zip", "w") as archive:
        for path in (handout / "tests").rglob("*.py"):
            archive.write(path, path.relative_to(handout))
    otter_run = [sys.executable, "-m", "otter", "run", "kinds.ipynb"]
    subprocess.run(otter_run, cwd=handout, check=True, capture_output=True)
    tests = json.loads((handout / "results.json").read_bytes())["tests"]
    passed = {t["name"]: t["score"] == t["max_score"] for t in tests if "score" in t}
    graded = marks(kinds_bench.grade(script(SOLUTION, change)))
    assert passed == {name: mark.public_passed for name, mark in graded.items()}
    assert failing(passed) == {"colour", "roll"}
