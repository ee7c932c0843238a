"""The stubs run as they are handed out, and what they say is true."""

import inspect
import re
import runpy
from pathlib import Path

import jupytext
import pytest

from grader.runtime.values.compare import Tolerance, compare
from grader.runtime.values.plain import plain
from reference import lecture

COURSE = Path(__file__).parents[2]
ASSIGNMENTS = ["coin", "multinomial", "gaussian", "bbn", "missing", "clusters"]
NO_EXAMPLE = {"simulate_variance_ml", "plot_density", "__init__", "step"}  # they give no one value


def stub_of(name):
    return COURSE / "assignments" / name / f"{name}.py"


def solution_of(name):
    """The model solution's functions and classes, by name."""
    names = runpy.run_path(str(COURSE / "solutions" / name / "solution.py"))
    own = {
        name: value
        for name, value in names.items()
        if name[0] != "_" and getattr(value, "__module__", "") == names["__name__"]
    }
    assert own, "the tests that loop over these would prove nothing"
    return own


def run_cells(name):
    notebook = jupytext.read(stub_of(name))
    assert notebook.cells[0].cell_type == "markdown"
    assert notebook.cells[0].source.startswith("# ")
    namespace = {}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            exec(cell.source, namespace)
    return namespace


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_notebook_runs_untouched_and_defines_what_the_script_does(name):
    defined = {key for key in run_cells(name) if not key.startswith("__")}
    assert defined == {key for key in runpy.run_path(str(stub_of(name))) if key[:2] != "__"}
    assert defined > set(solution_of(name))


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_each_docstrings_example_is_true(name):
    stub, solution = run_cells(name), solution_of(name)
    asked = [stub[name] for name in solution]
    asked += [method for kind in filter(inspect.isclass, asked) for method in vars(kind).values()]
    for function in (f for f in asked if inspect.isfunction(f) and f.__name__ not in NO_EXAMPLE):
        example = re.search(r"Example: (.+?)\sgives (?:about )?(.+)", function.__doc__, re.S)
        returned, stated = (plain(eval(code.strip(), stub | solution)) for code in example.groups())
        assert compare(stated, returned, Tolerance(absolute=5e-5)) is None, function


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_cells_to_play_with_work_once_the_functions_do(name, capsys):
    namespace = run_cells(name)
    namespace.update(solution_of(name))
    for call in re.findall(r"^# (explore_.+)", stub_of(name).read_text(encoding="utf-8"), re.M):
        exec(call, namespace)
    assert len(capsys.readouterr().out.splitlines()) >= 5


def test_the_stubs_hold_the_lectures_data():
    assert run_cells("coin")["FLIPS"] == lecture.FLIPS
    for name in ("PATIENTS", "STATES", "STRUCTURE"):
        assert run_cells("bbn")[name] == getattr(lecture, name)
    holed = run_cells("missing")["PATIENTS"]
    for row, whole in zip(holed.to_dict("records"), lecture.PATIENTS, strict=True):
        assert {
            name: state for name, state in row.items() if state == state
        }.items() <= whole.items()
