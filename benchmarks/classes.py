"""Synthetic classes: the assignment's notebook, filled in differently by every student."""

import ast
import base64
import json
import zipfile
from itertools import cycle
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import jupytext

from grader.authoring.course import SHIPPED, Assignment
from grader.authoring.mutants import mutants
from grader.handout.contents import grader_files
from grader.records.suite import Suite
from grader.runtime.cells import notebook_cells
from grader.runtime.positions import check_positions

PLOT = """import matplotlib.pyplot as plt
plt.plot([coin_ml(FLIPS[:n]) for n in range(1, 26)])
plt.show()"""


class Student(NamedTuple):
    cells: list[dict[str, Any]]
    is_right: bool

    @property
    def code(self) -> str:
        return "\n".join(cell["source"] for cell in self.cells if cell["cell_type"] == "code")

    def notebook(self) -> str:
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        metadata = {"kernelspec": kernel}
        return json.dumps(
            {"cells": self.cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
        )


def students(
    suite: Suite,
    count: int,
    *,
    released: bool = True,
    wrong_every: int = 3,
    all_wrong: bool = False,
) -> list[Student]:
    """Half answer as the model solution does, and half in plain loops. Every third slips once.

    With `all_wrong`, those students slip in every answer. Without `released`, the same answers
    stand in the bare stub, with no set-up or check cells.
    """
    random = Random(count)
    solution = Assignment(SHIPPED, suite.name).solution.read_text()
    loops = (SHIPPED / "tests/course/answers" / suite.name / "right_loops.py").read_text()
    styles = [_definitions(solution), _definitions(loops)]
    support = "\n".join(
        text for style in styles for name, text in style.items() if name not in suite.names
    )
    slips = [
        (m.function, _definitions(m.source)[m.function])
        for m in mutants(solution)
        if m.function in suite.names
    ]
    stub = jupytext.reads(suite.stub, "py:percent").cells
    if released:
        stub = jupytext.reads(grader_files(suite)[f"{suite.name}.ipynb"].decode(), "ipynb").cells

    def student(number: int) -> Student:
        answers = dict(random.choice(styles))
        if is_wrong := number % wrong_every == wrong_every - 1:
            # A later slip in the same function replaces an earlier one.
            answers.update(
                random.sample(slips, len(slips)) if all_wrong else [random.choice(slips)]
            )
        cells = [_cell("code", f"{support}\n# {number}")]
        for cell in stub:
            source = cell.source
            if answer := answers.get(source.removeprefix("def ").partition("(")[0]):
                # The stub's signature and docstring stay, and no two students' cells are alike.
                body = ast.unparse(ast.parse(answer).body[0].body).replace("\n", "\n    ")
                source = source.replace(
                    "raise NotImplementedError", f"# attempt {number}\n    {body}"
                )
            cells.append(_cell(cell.cell_type, source))
        return Student(cells, not is_wrong)

    return [student(number) for number in range(count)]


def right_work(assignment: Assignment, count: int) -> list[Student]:
    """Each is the model solution or one of the tests' right answers, as one cell."""
    others = sorted((SHIPPED / "tests/course/answers" / assignment.name).glob("right_*.py"))
    sources = cycle(path.read_text() for path in (assignment.solution, *others))
    return [Student([_cell("code", f"{next(sources)}\n# {n}")], True) for n in range(count)]


def with_answer(student: Student, wrong: str) -> Student:
    """The same work, with one function's cell replaced."""
    header = wrong.partition("(")[0] + "("
    cells = [_cell("code", wrong) if c["source"].startswith(header) else c for c in student.cells]
    return Student(cells, is_right=False)


def with_last_answer_wrong(student: Student, suite: Suite) -> Student:
    """Work on an imported notebook, with the last tested name set to None just before its test."""
    question = next(q for q in reversed(suite.questions) if q.tests and q.probe.needs)
    [notebook] = suite.notebooks
    check = next(
        cell.number
        for cell in notebook_cells(student.notebook())
        if notebook.question_at(cell) == question.name or question.name in check_positions([cell])
    )
    cells = list(student.cells)
    cells.insert(check - 1, _cell("code", f"{question.probe.needs[0]} = None"))
    return Student(cells, is_right=False)


def realistic(class_: list[Student]) -> list[Student]:
    """The same work with magics, otter's cells, and three plots with their saved images."""
    random = Random(0)
    first = ["%matplotlib inline", "import otter\ngrader = otter.Notebook()"]
    last = ["%time coin_ml(FLIPS)", 'grader.check("coin_ml")']
    before, after = ([_cell("code", source) for source in sources] for sources in (first, last))

    def plot() -> dict[str, Any]:
        image = base64.b64encode(random.randbytes(40_000)).decode()
        output = {"output_type": "display_data", "metadata": {}, "data": {"image/png": image}}
        return _cell("code", f"{PLOT}  # {random.random()}") | {"outputs": [output]}

    return [s._replace(cells=[*before, *s.cells, plot(), plot(), plot(), *after]) for s in class_]


def as_folder(class_: list[Student], folder: Path) -> Path:
    folder.mkdir()
    for number, student in enumerate(class_):
        (folder / f"{number:05}.ipynb").write_text(student.notebook())
    return folder


def as_canvas_zip(class_: list[Student], path: Path) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, student in enumerate(class_):
            archive.writestr(
                f"student_{10000 + number}_{90000 + number}_coin.ipynb", student.notebook()
            )
    return path


def _definitions(source: str) -> dict[str, str]:
    body = (node for node in ast.parse(source).body if not isinstance(node, ast.Expr))
    return {getattr(node, "name", ast.unparse(node)): ast.unparse(node) for node in body}


def _cell(kind: str, source: str) -> dict[str, Any]:
    run = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "source": source, "metadata": {}, **run}
