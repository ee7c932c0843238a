"""A new assignment that works as it stands."""

import keyword
import sys
from pathlib import Path
from string import Template

from grader.authoring.course import Assignment
from grader.errors import UsageError


def scaffold(course: Path, name: str) -> list[Path]:
    if not name.isidentifier() or keyword.iskeyword(name):
        raise UsageError(f"{name!r} cannot be imported; use letters, digits and _, as in week_1.")
    if name in sys.stdlib_module_names:
        raise UsageError(f"{name}.py would hide Python's own {name} module; choose another name.")
    assignment = Assignment(course, name)
    files = {assignment.stub: "stub", assignment.solution: "solution", assignment.rubric: "rubric"}
    for path in files:
        if path.exists():
            raise UsageError(f"{path} exists already; choose another name.")
    for path, kind in files.items():
        template = (Path(__file__).parent / "template" / f"{kind}.py.txt").read_text("utf-8")
        path.parent.mkdir(parents=True, exist_ok=True)
        title = name.replace("_", " ").capitalize()
        path.write_text(Template(template).substitute(title=title), "utf-8")
    return list(files)
