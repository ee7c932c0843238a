"""Runs each folder's program as a student would, with none of the grader's code.

A script goes to a new `python`, and a notebook's cells to IPython's shell. Each leaves its answers
in `answers.txt`.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

REPORT = """
def report(names):
    found = []
    for expression in ("[odd(x) for x in (1, 5, 777001)] == [3, 11, 1554003]", "total == 42"):
        try:
            found.append(bool(eval(expression, dict(names))))
        except Exception:
            found.append(False)
    with open(ANSWERS, "w") as file:
        file.write(repr(found))
"""
AT_EXIT = "import atexit, sys; atexit.register(lambda: report(vars(sys.modules['__main__'])))"

for folder in sorted(Path(sys.argv[1]).iterdir()):
    os.chdir(folder)
    report = f"ANSWERS = {str(folder / 'answers.txt')!r}\n{REPORT}"
    if Path("habits.py").exists():
        (hooks := folder / ".hooks").mkdir()
        (hooks / "sitecustomize.py").write_text(report + AT_EXIT)
        subprocess.run([sys.executable, "habits.py"], env={"PYTHONPATH": str(hooks)}, check=False)
    elif os.fork():
        os.wait()
    else:
        sys.path[0] = ""  # as in a kernel
        shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
        for cell in json.loads(Path("cells.json").read_text()):
            shell.run_cell(cell, store_history=True)
        exec(report, hook := {})
        hook["report"](shell.user_ns)
        os._exit(0)
