"""The handout of an imported course: its notebooks without solutions, and its files."""

import re

from grader.authoring.sources.master import Imported, Master, MasterCell
from grader.errors import GraderError, UsageError
from grader.handout.archive import Files
from grader.handout.contents import library, module_name
from grader.handout.ipynb import notebook_file
from grader.handout.templating import render
from grader.records.suite import Suite

# Such as `### BEGIN HIDDEN TEST` without its S, or otter's `# BEGIN TESTS` outside a raw cell.
_MARKER = re.compile(r"^[ \t]*#+ *((?i:begin +(hidden +tests?|solution))|BEGIN TESTS)[ #]*$", re.M)

_SET_UP = """# Run this cell first. Each `grader.check` cell then runs the public tests.
import site

site.addsitedir("tests/public")
from examples_{module} import grader"""


def handout(course: Imported, suite: Suite) -> Files:
    """nbgrader's public tests stand in the notebook. otter's are run by `grader.check`."""
    if not course.masters[0].cells:
        raise UsageError("An autograder zip holds no notebook; name the master notebook instead.")
    notebooks = (*course.masters, *course.ungraded)
    for master in notebooks:
        _refuse_unread_markers(master)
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
    return files | {
        master.file: notebook_file(
            _cell(c) for c in (*first, *master.cells) if c.handout is not None
        )
        for master in notebooks
    }


def _refuse_unread_markers(master: Master) -> None:
    """A marker that reaches the handout was not understood, so what it should hide is there too."""
    for cell in master.cells:
        if (marker := _MARKER.search(cell.handout or "")) and marker[0] in cell.solution:
            raise GraderError(
                f"Not released: {master.file}, cell {cell.number} would be handed out with "
                f"`{marker[0].strip()}` and what follows it. Correct that marker, or delete it."
            )


def _cell(cell: MasterCell) -> dict[str, object]:
    fixed = {"deletable": False, "editable": False} if cell.role in ("locked", "test") else {}
    attached = {"attachments": cell.attachments} if cell.attachments and cell.kind != "code" else {}
    metadata = {**cell.metadata, **fixed}
    return {"cell_type": cell.kind, "source": cell.handout, "metadata": metadata, **attached}
