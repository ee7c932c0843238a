"""What a student does with a handout, and the synthetic answers that they give."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import nbformat

from grader.authoring.course import Course

KINDS = Course(Path(__file__).resolve().with_name("course"))
SOLUTION = KINDS.assignment("kinds").solution.read_text()

# Each is appended to the solution. With it go the questions whose public test then fails.
VARIATIONS = {
    "right in other ways": (
        "def t_test(numbers): return 2.34\n"
        "def parse(text):\n    print(text)\n    return float(int(text))\n"
        "def pairs(table):\n"
        "    found = {frozenset(key): value for key, value in table.items()}\n"
        "    table.clear()\n"
        "    return found",
        set(),
    ),
    "wrong only in secret": ("def parse(text): return abs(int(text))\nlucky = 7", set()),
    "wrong": (
        "import numpy as np\nfrom numpy import mean as average\n"
        "def parse(text): return int(text) if text.isdigit() else 0\n"
        "def colour(index): print('green')\n"
        "def t_test(numbers): return average(numbers)\n"
        "def pairs(table): return table\n"
        "def roll(rng): return rng.integers(1, 6)",
        {"parse", "colour", "t_test", "pairs", "roll"},
    ),
    "broken": (
        "def parse(text):\n    while True:\n        pass\n"
        "def colour(index): raise SystemExit\n"
        "def t_test(numbers): return 2.4\n"
        "def pairs(): return {}\n"
        "def roll(rng): return 4",
        {"parse", "colour", "t_test", "pairs", "roll"},
    ),
}


def fill_in(notebook, source):
    """Put the source's definitions in place of the stubs, and the rest of it in a first cell."""
    definitions, rest = {}, ["from __future__ import annotations"]  # helpers come before classes
    for node in ast.parse(source).body:
        name = getattr(node, "name", None) or getattr(node, "targets", [node])[0]
        if name := getattr(name, "id", name if isinstance(name, str) else None):
            definitions[name] = ast.unparse(node)
        else:
            rest.append(ast.unparse(node))
    book = nbformat.read(notebook, 4)
    for cell in book.cells:
        names = re.findall(r"^(?:def |class )?(\w+)(?:[(:]| = )", cell.source, re.MULTILINE)
        if cell.cell_type == "code" and names and all(name in definitions for name in names):
            cell.source = "\n".join(definitions.pop(name) for name in names)
    book.cells.insert(0, nbformat.v4.new_code_cell("\n".join([*rest, *definitions.values()])))
    nbformat.write(book, notebook)


def run_pytest(folder, python=sys.executable):
    """The output, and whether each question passed."""
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONUTF8": "1"}
    command = [python, "-m", "pytest"]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    outcomes = re.findall(r"test_examples\[(\w+) in .*\] (PASSED|FAILED)", done.stdout)
    assert outcomes, done.stdout + done.stderr
    passed = {name: outcome == "PASSED" for name, outcome in outcomes}
    assert done.returncode == (not all(passed.values()))
    return done.stdout, passed


def failing(passed):
    return {name for name, is_passed in passed.items() if not is_passed}
