"""What tests of several stages share."""

import csv
import json
import os
import textwrap
import time
from pathlib import Path

import pytest

from grader.records.work import Work
from grader.runtime.cells import Cell

ROOT = Path(__file__).parent.parent
TOY = ROOT / "tests" / "toy"
RIGHT = (TOY / "solutions" / "toy" / "solution.py").read_text()
GUARD = (
    "def mean(numbers):\n    if not numbers:\n        raise ValueError\n    "  # the edge of `mean`
)


def needs(condition, what):
    """Skip on a machine that lacks `what`. In CI nothing may be skipped, so fail there."""
    if condition:
        return
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide {what}")
    pytest.skip(f"needs {what}")


def script(*parts, **beside):
    source = "\n".join(map(textwrap.dedent, parts))
    files = {f"{name}.py": text.encode() for name, text in beside.items()}
    return Work("toy.py", (Cell(None, source),), files)


def notebook(*cells):
    return Work("toy.ipynb", tuple(Cell(n, source) for n, source in enumerate(cells, start=1)))


def notebook_json(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


def marks(result):
    assert result.fault is None
    return {mark.question: mark for mark in result.marks}


def scores(result):
    return [mark.score for mark in marks(result).values()]


def grades(folder):
    with (Path(folder) / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
