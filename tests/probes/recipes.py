"""The files of the assignment whose parts docs/probes.md shows."""

import ast
import re

from grader.authoring.course import Course
from tests.support import ROOT

GUIDE = (ROOT / "docs" / "probes.md").read_text()
IMPORTS = "# %%\nimport matplotlib.pyplot as plt\nimport numpy as np\n\n"


def _blocks(label):
    return re.findall(rf"^```python\n# {label}\n(.*?)```", GUIDE, re.M | re.S)


def _stub_of(code):
    tree = ast.parse(code)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.If):
            node.body = ast.parse("raise NotImplementedError").body
        elif isinstance(node, ast.Assign):
            node.value = ast.Constant(...)
    return ast.unparse(tree) + "\n"


def _cells(blocks):
    return "\n".join(f"# %%\n{block}" for block in blocks)


*_CODE, PROSE = _blocks("solution")
[BLANK_PROSE] = _blocks("stub")
RUBRIC = "\n\n".join(_blocks("rubric"))
SOLUTION = f"{IMPORTS}{PROSE}\n{_cells(_CODE)}"
STUB = f"{IMPORTS}{BLANK_PROSE}\n{_cells(map(_stub_of, _CODE))}"


def write_course(root, name, stub, solution, rubric):
    for path, text in {
        f"assignments/{name}/{name}.py": stub,
        f"solutions/{name}/solution.py": solution,
        f"solutions/{name}/rubric.py": rubric,
    }.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    return Course(root)
