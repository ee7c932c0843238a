"""The floor for a notebook: a bare fork, with its libraries loaded, that runs its plain cells.

It is not confined, and it runs no test.
"""

import ast
import contextlib
import gc
import io
import os
import sys
import time
from pathlib import Path

from grader.runtime.cells import notebook_cells
from grader.runtime.statements import statements

RUNS = 10


def main(notebook: Path) -> None:
    os.chdir(notebook.parent)
    os.environ.update(MPLBACKEND="Agg", OPENBLAS_NUM_THREADS="1")
    cells = [c for c in notebook_cells(notebook.read_bytes()) if "grader" not in c.source]
    found = [s for cell in cells for s in statements(cell) if isinstance(s.node, ast.stmt)]

    def run() -> None:
        namespace = {}
        with contextlib.redirect_stdout(io.StringIO()):
            for statement in found:
                with contextlib.suppress(Exception):
                    eval(statement.code(0), namespace)

    run()  # so that every import and cache is in place
    gc.freeze()
    started = time.perf_counter()
    for _ in range(RUNS):
        if os.fork() == 0:
            run()
            os._exit(0)
        os.wait()
    print((time.perf_counter() - started) / RUNS)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
