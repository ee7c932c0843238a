"""The stub as a notebook, with a set-up, a check after each question, and an export.

No answer depends on the added cells, so grading leaves out those that come back unchanged.
"""

import base64
from typing import Any

import jupytext

from grader.grading.packages import answer_modules
from grader.handout.archive import Files, zipped
from grader.handout.ipynb import notebook_file
from grader.handout.templating import render
from grader.records.suite import Suite
from grader.runtime.cells import Cell
from grader.runtime.statements import statements

MAX_PACKED_DATA = 300_000  # bytes, zipped; with more, the cell would slow every editor down


def notebook(suite: Suite, module: str, tests: Files) -> bytes:
    is_small = sum(map(len, suite.data.values())) <= 20 * MAX_PACKED_DATA  # zipping is slow
    has_room = is_small and len(zipped(suite.data)) <= MAX_PACKED_DATA
    packed = zipped({**tests, **suite.data} if has_room else tests)
    values = {"suite": suite, "module": module, "has_room": has_room}
    set_up = _cells(render("set_up.py", packed=base64.b64encode(packed).decode(), **values))
    cells = _with_checks(_cells(suite.stub), suite)
    after_title = sum(cell.cell_type == "markdown" for cell in cells[:1])
    cells[after_title:after_title] = set_up
    top_modules = sorted({name.partition("/")[0] for name in answer_modules(suite)})
    cells += _cells(render("hand_in.py", package=top_modules, **values))
    for cell in cells:
        cell.metadata.pop("lines_to_next_cell", None)
        cell.source = cell.source.splitlines(keepends=True)  # as Jupyter saves it
    return notebook_file(cells)


def stub_code(suite: Suite) -> tuple[Cell, ...]:
    code = (cell.source for cell in _cells(suite.stub) if cell.cell_type == "code")
    return tuple(Cell(number, source) for number, source in enumerate(code, start=1))


def _cells(script: str) -> list[Any]:
    return list(jupytext.reads(script, "py:percent").cells)


def _with_checks(cells: list[Any], suite: Suite) -> list[Any]:
    """Each question's check goes after the last cell that defines something it needs."""
    last_defined_in = {
        name: index
        for index, cell in enumerate(cells)
        if cell.cell_type == "code"
        for statement in statements(Cell(index, cell.source))
        for name in statement.binds
    }
    last_code = max((i for i, cell in enumerate(cells) if cell.cell_type == "code"), default=0)
    after = {
        question.name: max(
            (last_defined_in.get(name, last_code) for name in question.probe.needs),
            default=last_code,
        )
        for question in suite.questions
        if question.probe.source  # prose has nothing to run
    }
    result = []
    for index, cell in enumerate(cells):
        names = [name for name, place in after.items() if place == index]
        result += [cell, *_cells("".join(f'# %%\ngrader.check("{name}")\n' for name in names))]
    return result
