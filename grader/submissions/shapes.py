"""Signs that a folder is not what the rules take it for. They stop a run, or flag a row."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import permutations
from pathlib import PurePath

from grader.runtime.cells import Cell, answered
from grader.runtime.project import original
from grader.submissions.entries import Entry
from grader.submissions.filenames import is_code
from grader.submissions.limits import TooMuch
from grader.submissions.submission import File, Reader

_IMPORT = re.compile(r"^(?:import|from) +(?:\w+\.)*(\w+)", re.MULTILINE)
_MOST_COMPARED = 100  # a project has fewer entries at its top


def sign_of_class(entries: Sequence[Entry], names: Sequence[str]) -> str:
    """Which two files answer the same question, as classmates' do; "" if none do.

    A copy such as "Copy of hw.py" has its original's name inside its own, and does not count.
    """
    if len(entries) == 1 and not entries[0].is_container:  # nearly every student's folder
        return ""
    last: dict[str, str] = {}
    for path, cells in _code(entries):
        for name in sorted(answered(cells, names)):
            other, last[name] = last.get(name, path), path
            shorter, longer = sorted(map(original, (other, path)), key=len)
            if shorter.rpartition(".")[0] not in longer:
                return f"{other} and {path} both answer {name}"
    return ""


def sign_of_project(entries: Sequence[Entry], names: Sequence[str]) -> str:
    """Which two entries work together, as the parts of a project do; "" if none do."""
    if not 1 < len(entries) <= _MOST_COMPARED or sign_of_class(entries, names):
        return ""
    parts = []
    for entry in entries:
        code = dict(_code([entry]))
        cells = [cell for file in code.values() for cell in file]
        modules = {PurePath(path).stem for path in code}
        imports = {name for cell in cells for name in _IMPORT.findall(cell.source)} - modules
        parts.append((entry.name, modules, imports, answered(cells, names)))
    for (one, _, imports, answers), (other, modules, _, others) in permutations(parts, 2):
        if imports & modules:
            return f"{one} imports from {other}"
        if answers and others and answers.isdisjoint(others):
            return f"{one} and {other} answer different questions"
    return ""


def _code(entries: Sequence[Entry]) -> Iterator[tuple[str, tuple[Cell, ...]]]:
    for entry in entries:
        with ExitStack() as zips, suppress(TooMuch):
            reader = Reader(zips)
            for file in reader.walk(File(entry.name, entry)):
                if is_code(file.path):
                    yield file.path, reader.code(file)
