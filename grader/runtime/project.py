"""Which of a student's files answers which question. Grading and the self-check both ask here."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .cells import Cell, answered, defined, unfinished

Code = Mapping[str, Sequence[Cell]]  # each script and notebook, by its path in the project

_COPY_MARK = re.compile(r"(?:-\d{1,2}|-[0-9a-f-]{36}| ?\(\d{1,2}\))(?=\.\w+\Z)")
_FROM_IMPORT = re.compile(r"^[ \t]*from +([\w.]+) +import *(\([\w\s,]*|.*)", re.MULTILINE)
_RUN = re.compile(r"^%run .*?(\w{1,99})\.(?:py|ipynb)", re.MULTILINE)


class Choice(NamedTuple):
    files: dict[str, tuple[str, ...]]  # the answers to take from each; the main file comes first
    doubts: tuple[str, ...]  # sentences about the files that were passed over


def choose(code: Code, assignment: str, names: Sequence[str]) -> Choice:
    """The file that answers most, and further files for the names that it does not define.

    If two files define the same name, they are two versions of one piece of work, and only one is
    used. A question that no file answers goes to the main file. `code` must not be empty.
    """
    own = {path: answered(cells, names) for path, cells in code.items()}
    defines = {path: defined(cells).intersection(names) for path, cells in code.items()}
    everyones = set().union(*own.values())
    offers = dict(own)
    for path, cells in code.items():
        # A test or a demonstration imports the answers too, but has none of its own.
        if own[path] or is_named(path, assignment):
            offers[path] = own[path] | (_imported(cells, own) & everyones - defines[path])

    # The assignment's own file comes before a module from which it imports all the answers, since
    # a probe may need the other names that it brings together.
    merit = {
        path: (
            len(offers[path]),
            is_named(path, assignment) and offers[path] > own[path],
            len(own[path]),
            len(own[path] - unfinished(cells)),
        )
        for path, cells in code.items()
    }
    main, *others = sorted(
        code,
        key=lambda path: (merit[path], bool(defines[path]), _preference(path, code, assignment)),
        reverse=True,
    )
    chosen = dict.fromkeys(defines[main] | offers[main], main)  # by name, the file that has it
    answers = set(offers[main])
    doubts = []
    for path in filter(own.get, others):
        rival = min((chosen[name] for name in defines[path] & chosen.keys()), default=None)
        if rival is None:
            chosen |= dict.fromkeys((defines[path] | offers[path]) - chosen.keys(), path)
            answers |= offers[path]
        elif more := [name for name in names if name in own[path] - answers]:
            doubts.append(f"{rival} was graded, but {path} also answers {', '.join(more)}.")
        elif merit[path] == merit[rival] and _lines(code[path]) != _lines(code[rival]):
            doubts.append(f"{rival} was graded, but as many questions are answered in {path}.")

    files: dict[str, tuple[str, ...]] = {main: ()}
    for name in names:
        path = chosen.get(name, main)
        files[path] = (*files.get(path, ()), name)
    return Choice(files, tuple(doubts))


def original(path: str) -> str:
    """The name before a browser or Canvas changed it: "helper-1.py.txt" was "helper.py"."""
    return _COPY_MARK.sub("", re.sub(r"(?<=\.py)\.txt\Z", "", path))


def is_named(path: str, assignment: str) -> bool:
    """Whether the file has the assignment's own name, as `coin.py` and `Coin (1).ipynb` do."""
    return original(path.rpartition("/")[2]).lower().startswith(f"{assignment.lower()}.")


def _imported(cells: Sequence[Cell], answers: Mapping[str, set[str]]) -> set[str]:
    """The names that the code takes from elsewhere, by `from ... import` or `%run`."""
    source = "\n".join(cell.source for cell in cells)
    names: set[str] = set()
    whole = set(_RUN.findall(source))  # the modules of which it takes everything
    for module, listed in _FROM_IMPORT.findall(source):
        names.update(re.findall(r"\w+", listed.partition("#")[0]))
        if listed.startswith("*"):
            whole.add(module.rpartition(".")[2])
    for path in answers if whole else ():
        if whole.intersection(original(path).rpartition(".")[0].split("/")):
            names |= answers[path]
    return names


def _preference(path: str, code: Code, assignment: str) -> tuple[object, ...]:
    """Among equals: the assignment's own name, a notebook before its export, the highest number.

    Times of files play no part, since copying and unpacking change them.
    """
    is_notebook = any(cell.number for cell in code[path])
    numbers = [int(digits) for digits in re.findall(r"[0-9]{1,18}", path)]
    return is_named(path, assignment), is_notebook, numbers, -path.count("/"), -len(path), path


def _lines(cells: Sequence[Cell]) -> list[str]:
    """The code without blank lines and comments, in which a notebook and its export agree."""
    lines = (line.rstrip() for cell in cells for line in cell.source.split("\n"))
    return [line for line in lines if line and not line.lstrip().startswith("#")]
