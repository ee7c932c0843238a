"""Keeping grades.csv, the report and the feedback pages up to date while people mark.

That takes seconds for a large class, so a separate process does it and no marker has to wait.
"""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from grader.errors import GraderError
from grader.gradebook.store import open_gradebook
from grader.reports import folder

_GATHER_SECONDS = 1  # saves that come close together are written together


class OutputWriter:
    def __init__(self, results: Path) -> None:
        self.problem = ""  # why the last attempt failed
        self._results = results
        self._is_waiting, self._closing = threading.Event(), threading.Event()
        self._worker = ThreadPoolExecutor(1)

    def request(self) -> None:
        if not self._is_waiting.is_set():
            self._is_waiting.set()
            self._worker.submit(self._write)

    def close(self) -> None:
        """Write whatever is still waiting."""
        self._closing.set()
        if self.problem:
            self.request()
        self._worker.shutdown()
        if self.problem:
            raise GraderError(f"Every mark is saved, but the files are behind: {self.problem}")

    def _write(self) -> None:
        self._closing.wait(_GATHER_SECONDS)
        self._is_waiting.clear()
        done = subprocess.run(
            [sys.executable, "-m", __name__, self._results.resolve()],
            cwd=Path(__file__).parents[2],  # -m imports from here, never from a student's folder
            capture_output=True,
            text=True,
            start_new_session=True,  # so that Ctrl-C does not reach it
        )
        self.problem = (done.stderr.strip() or "it was stopped") if done.returncode else ""


if __name__ == "__main__":
    os.nice(10)
    try:
        with open_gradebook(Path(sys.argv[1])) as book:
            folder.refresh(book)
    except (GraderError, OSError) as error:
        sys.exit(str(error))
