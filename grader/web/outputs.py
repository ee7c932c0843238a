"""Keeping grades.csv, the report and the feedback pages up to date while people mark.

Writing a large class takes seconds, so a process of its own does it, and no marker waits.
"""

import os
import subprocess
import sys
import threading
from pathlib import Path

from grader.errors import GraderError
from grader.gradebook.store import open_gradebook
from grader.reports import folder

_GATHER_SECONDS = 1  # saves that come close together are written together


class OutputWriter:
    def __init__(self, results: Path) -> None:
        self.problem = ""  # why the last attempt failed
        self._results = results
        self._wanted, self._closed = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def request(self) -> None:
        self._wanted.set()

    def close(self) -> None:
        """Write whatever is still waiting."""
        self._closed.set()
        self._wanted.set()
        self._thread.join()
        if self.problem:
            raise GraderError(f"Every mark is saved, but the files are behind: {self.problem}")

    def _work(self) -> None:
        is_last = False
        while not is_last:
            self._wanted.wait()
            self._closed.wait(_GATHER_SECONDS)
            self._wanted.clear()
            is_last = self._closed.is_set()
            # -P keeps the working folder, which may hold students' files, off the import path.
            command = [sys.executable, "-P", "-m", __name__, str(self._results)]
            done = subprocess.run(command, capture_output=True, text=True, start_new_session=True)
            self.problem = (done.stderr.strip() or "it was stopped") if done.returncode else ""


if __name__ == "__main__":
    os.nice(10)
    try:
        with open_gradebook(Path(sys.argv[1])) as book:
            folder.refresh(book)
    except (GraderError, OSError) as error:
        sys.exit(str(error))
