"""The handout of an imported course: its notebooks without solutions, and its files."""

import json
import re

from grader.authoring.sources.master import Imported, Master, MasterCell
from grader.errors import UsageError
from grader.handout.archive import Files
from grader.handout.contents import library
from grader.handout.notebook import METADATA
from grader.handout.templating import render
from grader.records.suite import Suite

_SET_UP = """# Run this cell first. Each `grader.check` cell then runs the public tests.
import site

site.addsitedir("tests/public")
from examples_{module} import grader"""


def handout(course: Imported, suite: Suite) -> Files:
    """nbgrader's public tests stand in the notebook. otter's are run by `grader.check`."""
    if not course.masters[0].cells:
        raise UsageError("An autograder zip holds no notebook; name the master notebook instead.")
    files, first = dict(course.files), []
    if course.tool == "otter":
        module = re.sub(r"\W", "_", suite.name)
        tests = {
            question.name: [
                (half.inside, half.outside, half.texts, test.message)
                for test in question.tests
                if (half := (test.fallback or test).public)
            ]
            for question in suite.questions
        }
        checks = render("imported_checks.py", tests=tests).encode()
        files |= {**library(), f"tests/public/examples_{module}.py": checks}
        first = [MasterCell(0, "code", "", _SET_UP.format(module=module))]
    notebooks = (*course.masters, *course.ungraded)
    return files | {master.file: _notebook(master, first) for master in notebooks}


def _notebook(master: Master, first: list[MasterCell]) -> bytes:
    cells = []
    for cell in (*first, *master.cells):
        if cell.handout is None:
            continue
        is_fixed = cell.role in ("locked", "test")
        metadata = {
            **cell.metadata,
            **({"deletable": False, "editable": False} if is_fixed else {}),
        }
        rest: dict[str, object] = {"attachments": cell.attachments} if cell.attachments else {}
        if cell.kind == "code":
            rest = {"execution_count": None, "outputs": []}
        cells.append({"cell_type": cell.kind, "metadata": metadata, "source": cell.handout, **rest})
    notebook = {"cells": cells, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode(errors="replace")
