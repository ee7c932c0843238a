"""The lock file, which keeps the drawn arguments with the course.

What a seed draws depends on the releases of Hypothesis and NumPy, and even on the constants in the
course's files. So arguments are drawn once, and again only when the code that makes them is edited.
"""

import ast
import contextlib
import sys
import zlib
from collections import defaultdict
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any

from msgspec import DecodeError, msgpack

from grader.authoring.cache import store
from grader.authoring.course import Assignment, read_source
from grader.authoring.rubric_errors import RubricError
from grader.records import codec
from grader.records.folders import SHIPPED, cache_folder, content_hash, write_whole
from grader.rubric import QuestionSpec
from grader.runtime.cells import Cell
from grader.runtime.dependencies import graph, reach, stored
from grader.runtime.statements import Statement, statements

MAX_SHARED = 100_000  # bytes of one draw, compressed; a larger one stays on this machine


class LockFile:
    """Create it after the rubric has run, since it looks at the modules that were imported."""

    def __init__(self, assignment: Assignment, seed: int) -> None:
        self._shared = assignment.rubric.with_name(f"cases-{seed}.lock")
        owner = repr((assignment.source or assignment.rubric, seed))
        self._local = cache_folder() / f"{content_hash(owner.encode())}.lock"
        self._may_share = not assignment.source  # nothing is written beside an imported notebook
        self._kept = _read(self._local) | _read(self._shared)
        self._used: dict[str, bytes] = {}
        self._code = _CourseCode(assignment.course)

    def recall(self, name: str, origins: list[str], draw: Callable[[], list[bytes]]) -> list[bytes]:
        """What `draw` gave before. It is called again only if the code at an origin has changed."""
        key = " ".join((name, *map(self._code.fingerprint, origins)))
        self._used[key] = self._kept.get(key) or zlib.compress(msgpack.encode(draw()))
        return msgpack.decode(zlib.decompress(self._used[key]), type=list[bytes])

    def save(self) -> None:
        """Whatever the file in the course cannot hold goes into one in the user's cache."""
        small = {key: data for key, data in self._used.items() if len(data) <= MAX_SHARED}
        if self._may_share and small != _read(self._shared):
            with contextlib.suppress(OSError):  # an installed course may be read-only
                write_whole(self._shared, msgpack.encode(small))
        rest = dict(self._used.items() - _read(self._shared).items())
        if rest != _read(self._local):
            store(self._local, msgpack.encode(rest))


def _read(file: Path) -> dict[str, bytes]:
    try:
        return msgpack.decode(file.read_bytes(), type=dict[str, bytes]) if file.exists() else {}
    except DecodeError:
        raise RubricError(
            str(file), "it is damaged; restore it, or delete it to draw new cases"
        ) from None


class _CourseCode:
    """The top-level statements of the rubric, and of the course's modules that it imported."""

    def __init__(self, course: Path) -> None:
        folders = {course, Path.cwd()} - {SHIPPED}  # SHIPPED may be all of site-packages
        self._files: dict[str, list[Statement]] = {}
        self._made_by: dict[str, list[str]] = defaultdict(list)
        self._questions: set[str] = set()
        for name, module in list(sys.modules.items()):
            scope = getattr(module, "__dict__", {})
            file = Path(scope.get("__file__") or "")
            is_own = name.partition(".")[0] in ("rubric", "assignments", "solutions", "reference")
            if file.suffix == ".py" and (is_own or file.parent in folders):
                self._add(file, scope)
        self._uses = graph({s: stored(s) for s in chain(*self._files.values())})

    def fingerprint(self, origin: str) -> str:
        """A hash of the statement at "file:line", and of the code and data that it uses.

        Questions are left out, so that editing a reference draws nothing again.
        """
        file, _, line = origin.rpartition(":")
        parts = []
        if above := [s for s in self._files.get(file, ()) if _first_line(s) <= int(line)]:
            start = above[-1]
            names = reach(self._uses, start.mentions, stop=self._questions) - self._questions
            parts = [
                repr(_normalised(start.node)),
                *chain(*(self._made_by[name] for name in names)),
            ]
        return content_hash("".join(sorted(parts)).encode())[:16]

    def _add(self, file: Path, scope: dict[str, Any]) -> None:
        found = statements(Cell(None, read_source(file)))
        # An import counts only where it gives something another name.
        self._files[str(file)] = [s for s in found if s.role != "import" or " as " in s.text]
        self._questions |= {name for name, value in scope.items() if type(value) is QuestionSpec}
        for statement in self._files[str(file)]:
            for name in stored(statement):
                self._made_by[name] += [
                    repr(_normalised(statement.node)),
                    _data_hash(scope.get(name)),
                ]


def _first_line(statement: Statement) -> int:
    decorators = getattr(statement.node, "decorator_list", ())
    return min((statement.node.lineno, *(decorator.lineno for decorator in decorators)))


def _normalised(node: object) -> object:
    """The tree without docstrings, decorators and annotations, the same in any Python."""
    if isinstance(node, list):
        is_prose = [type(n) is ast.Expr and type(n.value) is ast.Constant for n in node]
        return [_normalised(item) for item, skip in zip(node, is_prose, strict=True) if not skip]
    if not isinstance(node, ast.AST):
        return node
    ignored = ("decorator_list", "annotation", "returns")
    fields = ((f, _normalised(v)) for f, v in ast.iter_fields(node) if f not in ignored)
    return type(node).__name__, sorted((f, v) for f, v in fields if v not in (None, []))


def _data_hash(value: object) -> str:
    """Data counts because it may come from a file. An absolute path differs between machines."""
    with contextlib.suppress(TypeError):
        if not (isinstance(value, str) and Path(value).is_absolute()):
            return content_hash(codec.encode(value))
    return ""
