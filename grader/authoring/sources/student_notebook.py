"""The handout of an imported course: its notebooks without solutions, and its files."""

from grader.authoring.sources.master import Imported, MasterCell
from grader.errors import UsageError
from grader.handout.archive import Files
from grader.handout.contents import library, module_name
from grader.handout.ipynb import notebook_file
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
        module = module_name(suite)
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
    return files | {
        master.file: notebook_file(
            _cell(c) for c in (*first, *master.cells) if c.handout is not None
        )
        for master in notebooks
    }


def _cell(cell: MasterCell) -> dict[str, object]:
    fixed = {"deletable": False, "editable": False} if cell.role in ("locked", "test") else {}
    attached = {"attachments": cell.attachments} if cell.attachments and cell.kind != "code" else {}
    metadata = {**cell.metadata, **fixed}
    return {"cell_type": cell.kind, "source": cell.handout, "metadata": metadata, **attached}
