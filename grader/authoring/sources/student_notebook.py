"""The handout of an imported course: its notebooks without solutions, and its files."""

import re
from urllib.parse import unquote

from grader.authoring.sources.master import Imported, Master, MasterCell
from grader.errors import GraderError, UsageError
from grader.handout.archive import Files
from grader.handout.contents import library
from grader.handout.ipynb import notebook_file
from grader.handout.templating import render
from grader.records.suite import Suite
from grader.runtime.surroundings import module_name

# Such as `### BEGIN HIDDEN TEST` without its S, or otter's `# BEGIN TESTS` outside a raw cell.
_MARKER = r"#+ *((?i:begin +(hidden +tests?|solution))|BEGIN TESTS)"
# A test outside any question, an ignored block that never began, or a solution line in Markdown.
_OTTER_MARKER = rf"{_MARKER}|#+ *((?i:hidden +test)|END IGNORE)|[^#\s].*# ?SOLUTION"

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
        _refuse_unread_markers(master, _OTTER_MARKER if course.tool == "otter" else _MARKER)
    files, first = dict(course.files), []
    if course.tool == "otter":
        module = module_name(suite.name)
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


def _refuse_unread_markers(master: Master, pattern: str) -> None:
    """A marker that reaches the handout was not understood, so what it should hide is there too."""
    for cell in master.cells:
        marker = re.search(rf"^[ \t]*({pattern})[ #]*$", cell.handout or "", re.M)
        if marker and marker[0] in cell.solution:
            raise GraderError(
                f"Not released: {master.file}, cell {cell.number} would be handed out with "
                f"`{marker[0].strip()}` and what that should hide. Correct or delete the marker."
            )


def _cell(cell: MasterCell) -> dict[str, object]:
    fixed = {"deletable": False, "editable": False} if cell.role in ("locked", "test") else {}
    text = unquote(cell.handout or "")  # a picture that it does not show may be a solution's
    shown = {name: data for name, data in cell.attachments.items() if f"attachment:{name}" in text}
    attached = {"attachments": shown} if shown and cell.kind != "code" else {}
    metadata = {**cell.metadata, **fixed}
    return {"cell_type": cell.kind, "source": cell.handout, "metadata": metadata, **attached}
