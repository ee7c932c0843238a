"""The grader beside real `python` and real IPython: what is right there keeps its marks here."""

import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from grader.records.work import Work
from grader.runtime.cells import Cell
from tests.grading.conftest import COURSE
from tests.grading.habits import ANSWERS, IN_A_NOTEBOOK, IN_A_SCRIPT, IN_ANY_PYTHON, SCRATCH
from tests.support import marks

NEEDS_A_PROCESS = ("subprocess", "popen", "!mkdir", "!echo")


def program(habits, is_notebook, random):
    lines = "\n---\n".join((*habits, random.choice(SCRATCH), random.choice(ANSWERS))).split("\n")
    files = dict(line[5:].split(": ", 1) for line in lines if line.startswith("FILE "))
    sources = "\n".join(line for line in lines if not line.startswith("FILE ")).split("\n---\n")
    cells = enumerate(sources, start=1) if is_notebook else [(None, "\n".join(sources) + "\n")]
    return Work(
        "habits.ipynb" if is_notebook else "habits.py",
        tuple(Cell(*cell) for cell in cells),
        {name: text.encode() for name, text in files.items()},
    )


def programs():
    """Each habit alone, then several at once, which may well spoil one another."""
    random = Random(0)
    kinds = {False: IN_ANY_PYTHON + IN_A_SCRIPT, True: IN_ANY_PYTHON + IN_A_NOTEBOOK}
    alone = [program([habit], kind, random) for kind, habits in kinds.items() for habit in habits]
    mixed = [program(random.sample(kinds[k], 3), k, random) for k in kinds for _ in range(15)]
    return alone, mixed


ALONE, MIXED = programs()


@pytest.fixture(scope="module")
def at_home(tmp_path_factory):
    """For each program, whether its function and its variable are right without the grader."""
    root = tmp_path_factory.mktemp("homes")
    for index, work in enumerate(ALONE + MIXED):
        home = shutil.copytree(COURSE / "assignments" / "habits", root / str(index))
        for name, content in work.files.items():
            (home / name).parent.mkdir(exist_ok=True)
            (home / name).write_bytes(content)
        (home / "habits.py").unlink()
        if work.file == "habits.py":
            (home / "habits.py").write_text(work.cells[0].source)
        (home / "cells.json").write_text(json.dumps([cell.source for cell in work.cells]))
    subprocess.run(
        [sys.executable, Path(__file__).with_name("oracle.py"), root],
        env={"HOME": str(tmp_path_factory.mktemp("home")), "PATH": "/usr/bin:/bin"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
    )
    return lambda index: ast.literal_eval((root / str(index) / "answers.txt").read_text())


@pytest.mark.parametrize("index", range(len(ALONE + MIXED)))
def test_what_is_right_at_home_is_right_here_or_flagged(habits, at_home, index):
    work = (ALONE + MIXED)[index]
    source = "\n---\n".join(cell.source for cell in work.cells)
    result = habits.grade(work)
    for mark, is_right in zip(marks(result).values(), at_home(index), strict=True):
        if is_right and any(word in source for word in NEEDS_A_PROCESS):
            assert mark.score or mark.flag, source
        elif is_right:
            assert (mark.score, mark.flag) == (1, ""), (source, result.notes)


def test_most_of_the_programs_are_right_at_home(at_home):
    """Otherwise the comparison would prove nothing."""
    wrong = [work for index, work in enumerate(ALONE) if at_home(index) != [True, True]]
    assert len(wrong) <= 3, wrong
    assert sum(all(at_home(len(ALONE) + index)) for index in range(len(MIXED))) >= 20
