"""In an imported notebook, the marker gets the whole of an answer, and no untouched one."""

import json

import pytest

from grader.authoring.sources import student_notebook
from grader.authoring.sources.imported import read
from grader.grading.written import as_typed
from grader.records.work import Work
from grader.runtime.cells import notebook_cells
from tests.sources.courses import cell, question, write
from tests.sources.test_imported import built


def prose(text):
    return cell("markdown", text)


def by_hand(name, kind="code", solution="plot()"):
    return cell(kind, solution, grade=True, solution=True, grade_id=name, points=1)


def marks(source, typed):
    """The marks of the untouched handout, and of one with `typed` in its last answer cell."""
    suite = built(source)
    book = json.loads(student_notebook.handout(read(source), suite)[source.name])

    def graded():
        code, text = (notebook_cells(json.dumps(book), [kind]) for kind in ("code", "markdown"))
        return as_typed(suite, Work(source.name, tuple(code), prose=tuple(text)))

    blank = graded()
    stubs = ("# YOUR CODE HERE", "YOUR ANSWER HERE", "_Type your answer")
    [each for each in book["cells"] if each["source"].startswith(stubs)][-1]["source"] = typed
    return blank, graded()


@pytest.mark.parametrize(
    ("cells", "typed"),
    [
        ([prose("Plot it."), by_hand("q"), cell("code", "figure = 2")], "figure = 1\nshow()"),
        ([prose("Plot it."), by_hand("q"), prose("$y = 2x$")], "y = 1\nshow()"),
        ([prose("Plot it."), by_hand("q"), prose("# Speed")], "speed = 3"),
        ([prose("Plot it."), by_hand("q"), prose("# Results")], "# Results\ndraw()"),
        ([prose("Say why."), by_hand("q", "markdown"), prose("$y = 2x$")], "$y$\nis flat."),
        ([prose("Plot, and say why."), by_hand("a"), by_hand("q", "markdown")], "It is flat."),
        ([prose("Use\n```python\nplot()\n```"), by_hand("q"), prose("Done.")], "draw()"),
        ([prose("One."), by_hand("a"), prose("Two.\n# Your code here"), by_hand("q")], "draw()"),
        ([cell("code", "import math"), by_hand("q")], "draw()"),
        ([*question("name: q\nmanual: true\npoints: 1", "No."), cell("code", "1")], "Yes."),
    ],
)
def test_an_answer_is_found_whatever_stands_around_it(tmp_path, cells, typed):
    blank, filled = marks(write(tmp_path / "hw.ipynb", cells), typed)
    assert {mark.verdict for mark in blank.values()} == {"not attempted"}
    assert typed in filled["q"].answer
