"""Answers for a person arrive as typed, and no attempt scores zero by itself."""

import json

import pytest
from msgspec.structs import replace

from grader.grading.written import as_typed
from grader.handout.public import public_question
from grader.records.work import Work
from grader.runtime import written
from grader.runtime.cells import Cell, notebook_cells
from grader.runtime.local_check import Handout
from tests.probes.recipes import SOLUTION, STUB
from tests.support import marks

LATEX = r"Since $\xi = \theta$ is \not small."
PLACEHOLDER = "*Write here.*"


def mark_of(grader, work, name="why_log"):
    return marks(grader.grade(work, only=[name]))[name]


def script(source):
    return Work("recipes.py", (Cell(None, source),))


def notebook(handout, change):
    """The handout's notebook, with the cells that `change` gives in place of the answer's."""
    book = json.loads((handout / "recipes.ipynb").read_text())
    [at] = [i for i, cell in enumerate(book["cells"]) if PLACEHOLDER in "".join(cell["source"])]
    cells = change("".join(book["cells"][at]["source"]))
    book["cells"][at : at + 1] = [{"cell_type": kind, "source": text} for kind, text in cells]
    (handout / "recipes.ipynb").write_text(data := json.dumps(book))
    prose = tuple(notebook_cells(data, ("markdown", "raw")))
    return Work("recipes.ipynb", tuple(notebook_cells(data)), prose=prose)


def test_the_marker_gets_the_prompt_and_the_model_answer(recipes_grader):
    prose, plot = (recipes_grader.keys[n].question.written for n in ("why_log", "readable_plot"))
    assert prose.prompt == "Why plot $a e^{bt}$ on a logarithmic scale?"
    assert prose.model_answer.startswith(r"Since $\log(a e^{bt})$")
    assert "semilogy" in plot.model_answer and len(plot.figures) == 1


def test_a_comment_block_is_read_as_typed(recipes_grader):
    mark = mark_of(recipes_grader, script(STUB.replace(PLACEHOLDER, f"{LATEX}\n#\n#Jar = 2")))
    assert (mark.verdict, mark.answer) == ("written", f"{LATEX}\n\nJar = 2")


def test_markdown_reaches_the_marker_wherever_it_was_typed(recipes_grader, recipes_handout):
    original = (recipes_handout / "recipes.ipynb").read_text()

    def mark(change):
        (recipes_handout / "recipes.ipynb").write_text(original)
        return as_typed(recipes_grader.suite, notebook(recipes_handout, change))["why_log"]

    assert mark(lambda cell: [("markdown", cell)]).verdict == "not attempted"
    assert mark(lambda cell: []).verdict == "not attempted"
    assert mark(lambda cell: [("markdown", cell.replace(PLACEHOLDER, LATEX))]).answer == LATEX
    for change in (
        lambda cell: [("markdown", cell), ("markdown", LATEX)],
        lambda cell: [("markdown", LATEX), ("markdown", cell)],
        lambda cell: [("markdown", LATEX)],
        lambda cell: [("raw", f"ANSWER TO why_log: {LATEX}")],
        lambda cell: [("markdown", cell), ("code", f"# {LATEX}")],
        lambda cell: [("code", cell.replace(PLACEHOLDER, LATEX))],
    ):
        assert LATEX in mark(change).answer


def test_the_self_check_sees_whether_prose_is_filled_in(recipes_grader, recipes_handout):
    test = public_question(recipes_grader.keys["why_log"])
    handout = Handout("recipes", recipes_handout, (), 5, {}, (), [test])
    assert handout.check_saved("recipes.ipynb").failures == {"why_log": written.BLANK}
    notebook(recipes_handout, lambda cell: [("markdown", cell + LATEX)])
    assert handout.check_saved("recipes.ipynb").failures == {}


@pytest.mark.parametrize(
    ("source", "text", "is_code"),
    [
        (f'why = """{LATEX}"""', LATEX, False),
        (f"why: str = r'{LATEX}'  # at last", LATEX, False),
        ('why = "no"', "no", False),
        (r'why = "$\\frac12$"', r"$\frac12$", False),
        (r'why = "So $\\nu$:\nit is \"small\""', 'So $\\nu$:\nit is "small"', False),
        (r'why = "One.\nTwo."', "One.\nTwo.", False),
        (r'why = "$a \neq \nu$"', r"$a \neq \nu$", False),
        (r'why = "$a \\ \beta$"', r"$a \\ \beta$", False),
        ('why = "first"\nwhy = "second"\nwhy = """..."""', "second", False),
        ('why = "mine"\ndef f():\n    why = 3\nf(why=2)', "mine", False),
        ('why = "it is "quoted" badly"', 'why = "it is "quoted" badly"', True),
        ('why = """never closed', 'why = """never closed', True),
        ('x = 1\n# %%\nwhy = f"{x}"\n# %%\ny = 2', 'why = f"{x}"', True),
        ("why, axes = subplots()", "why, axes = subplots()", True),
    ],
)
def test_a_variable_is_read_from_the_source(source, text, is_code):
    place = written.Place('why = """..."""  # "yes" or "no"')
    assert written.read("why", place, [Cell(None, source)], ())[:2] == (text, is_code)


@pytest.mark.parametrize(
    "source", ["why = ...", "why = None", "why = ' '", 'why = "Type here"', ""]
)
def test_a_blank_variable_is_no_attempt(source):
    assert written.read("why", written.Place('why = "Type here"'), [Cell(None, source)], ()) is None


def test_code_is_shown_with_its_figure_or_with_why_there_is_none(recipes_grader):
    drawn = mark_of(recipes_grader, script(SOLUTION), "readable_plot")
    assert drawn.answer_is_code and drawn.answer.startswith("def plot_growth")
    assert drawn.figures[0].startswith(b"\x89PNG")
    for slip, why in (("plt.semilog(", "AttributeError"), ("plt.semilogy((", "SyntaxError")):
        work = script(SOLUTION.replace("plt.semilogy(", slip))
        broken = mark_of(recipes_grader, work, "readable_plot")
        assert broken.verdict == "written" and slip in broken.answer and why in broken.output


def test_a_figure_saved_below_the_answer_goes_with_it(recipes_grader, recipes_handout):
    work = notebook(recipes_handout, lambda cell: [("markdown", cell), ("code", "draw()")])
    [number] = [cell.number for cell in work.cells if cell.source == "draw()"]
    png = b"\x89PNG\r\n\x1a\nsaved"
    work = replace(work, figures={number: (png, b"<svg>"), number + 1: (png + b" later",)})
    assert as_typed(recipes_grader.suite, work)["why_log"].figures == (png,)
