"""The files of the assignment whose parts docs/probes.md shows."""

import ast
import re

from grader.authoring.course import Course
from grader.records.work import Work
from grader.runtime.cells import Cell
from tests.support import ROOT, marks

GUIDE = (ROOT / "docs" / "probes.md").read_text()
IMPORTS = "# %%\nimport matplotlib.pyplot as plt\nimport numpy as np\n\n"


def blocks(label, guide=GUIDE):
    return re.findall(rf"^```python\n# {label}\n(.*?)```", guide, re.M | re.S)


def grade(grader, source, only=None):
    return marks(grader.grade(Work("recipes.py", (Cell(None, source),)), only))


def stub_of(code):
    tree = ast.parse(code)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.If):
            node.body = ast.parse("raise NotImplementedError").body
        elif isinstance(node, ast.Assign):
            node.value = ast.Constant(...)
    return ast.unparse(tree) + "\n"


def _cells(sources):
    return "\n".join(f"# %%\n{source}" for source in sources)


*_CODE, PROSE = blocks("solution")
[BLANK_PROSE] = blocks("stub")
RUBRIC = "\n\n".join(blocks("rubric"))
SOLUTION = f"{IMPORTS}{PROSE}\n{_cells(_CODE)}"
STUB = f"{IMPORTS}{BLANK_PROSE}\n{_cells(map(stub_of, _CODE))}"


def write_course(root, name, stub, solution, rubric):
    for path, text in {
        f"assignments/{name}/{name}.py": stub,
        f"solutions/{name}/solution.py": solution,
        f"solutions/{name}/rubric.py": rubric,
    }.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    return Course(root)
