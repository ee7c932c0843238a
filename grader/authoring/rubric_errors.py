"""A mistake in a rubric, as one line that starts with its file and line."""

import inspect
import traceback
from collections.abc import Callable
from typing import Any

from grader.authoring.course import Assignment


class RubricError(Exception):
    def __init__(self, where: str, what: str) -> None:
        super().__init__(f"{where}: {what}")


def location(function: Callable[..., Any]) -> str:
    if inspect.isclass(function := inspect.unwrap(function)):
        return f"{inspect.getfile(function)}:{inspect.getsourcelines(function)[1]}"
    code = getattr(function, "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else repr(function)


def describe(error: BaseException, assignment: Assignment, otherwise: str | None = None) -> str:
    """The line named is the last one of the course's own in the traceback, or else `otherwise`."""
    folders = [str(assignment.course / name) for name in ("assignments", "solutions", "reference")]
    folders.append(str(assignment.rubric))
    if isinstance(error, RubricError):
        text = str(error)
    elif isinstance(error, SyntaxError):
        text = f"{error.filename}:{error.lineno}: {error.msg}"
    else:
        frames = traceback.extract_tb(error.__traceback__)
        own = [f"{f.filename}:{f.lineno}" for f in frames if f.filename.startswith(tuple(folders))]
        where = own[-1] if own else otherwise or assignment.source or assignment.rubric
        text = f"{where}: {type(error).__name__}: {error}"
    return " ".join(text.replace(f"{assignment.course}/", "").split()).rstrip(".") + "."
