"""The instructor's checks, ready to run wherever grading does, with the course's data at hand."""

import contextlib
import functools
import linecache
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from grader import runtime
from grader.records.suite import Suite
from grader.runtime.values.checks import Check

_ONE_AT_A_TIME = threading.RLock()  # all threads share one working folder


def load_checks(suite: Suite, temporary: Path | None) -> dict[str, Check]:
    """The check of each question that has one."""
    checked = [question for question in suite.questions if question.check]
    needs_data = checked and suite.data
    beside_data: Any = _DataFolder(suite.data, temporary).entered() if needs_data else lambda f: f
    run = functools.cache(beside_data(_run))
    return {q.name: beside_data(run(q.secret_check or suite.checks)[q.check]) for q in checked}


def _run(source: str) -> dict[str, Any]:
    file = f"<check {hash(source)}>"
    # So that a check's own error can be reported with its line.
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    names = {"__name__": "checks", "__package__": runtime.__name__}
    exec(compile(source, file, "exec"), names)  # the instructor's own code
    return names


class _DataFolder:
    """A copy of the course's data, so that a check opens it by the same names as the rubric."""

    def __init__(self, data: Mapping[str, bytes], parent: Path | None) -> None:
        self._path = Path(tempfile.mkdtemp(prefix="grader-checks-", dir=parent))
        weakref.finalize(self, shutil.rmtree, self._path, ignore_errors=True)
        for name, content in data.items():
            (self._path / name).parent.mkdir(parents=True, exist_ok=True)
            (self._path / name).write_bytes(content)

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        """As a decorator, this makes each call of a function run in the folder."""
        with _ONE_AT_A_TIME, contextlib.chdir(self._path):
            yield
