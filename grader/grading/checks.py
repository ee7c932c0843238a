"""The instructor's checks, ready to run wherever grading does, with the course's data at hand."""

import contextlib
import functools
import linecache
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Mapping
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any

from grader import runtime
from grader.records.suite import Suite
from grader.runtime.values.checks import Check

Function = Callable[..., Any]

_ONE_AT_A_TIME = threading.RLock()  # all threads share one working folder


def load_checks(suite: Suite) -> dict[str, Check]:
    """The check of each question that has one."""
    checked = [question for question in suite.questions if question.check]
    beside_data = _DataFolder(suite.data).around if checked and suite.data else lambda same: same
    run = functools.cache(beside_data(_run))
    return {q.name: beside_data(run(q.secret_check or suite.checks)[q.check]) for q in checked}


def _run(source: str) -> dict[str, Any]:
    file = f"<check {hash(source)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    names = {"__name__": "checks", "__package__": runtime.__name__}
    exec(compile(source, file, "exec"), names)  # the instructor's own code
    return names


class _DataFolder:
    """A copy of the course's data, so that a check opens it by the same names as the rubric."""

    def __init__(self, data: Mapping[str, bytes]) -> None:
        self._path = Path(tempfile.mkdtemp(prefix="grader-checks-"))
        # Unlike `weakref.finalize`, this also runs when a worker process ends.
        Finalize(self, shutil.rmtree, (self._path, True), exitpriority=0)
        for name, content in data.items():
            (self._path / name).parent.mkdir(parents=True, exist_ok=True)
            (self._path / name).write_bytes(content)

    def around(self, function: Function) -> Function:
        @functools.wraps(function)
        def in_folder(*arguments: Any, **keywords: Any) -> Any:
            with _ONE_AT_A_TIME, contextlib.ExitStack() as afterwards:
                afterwards.callback(os.chdir, Path.cwd())
                os.chdir(self._path)
                return function(*arguments, **keywords)

        return in_folder
