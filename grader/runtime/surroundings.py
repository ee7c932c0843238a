"""Making this process look like the one that the student had at home."""

import builtins
import os
import re
import site
import sys
from collections.abc import Iterator
from importlib.machinery import FrozenImporter, ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

OUR_FRAMES = 50  # at most this many lie under the student's code

_RELATIVE_IMPORT = re.compile(r"^\s*from \.", re.M)
_MAGIC = re.compile(r"^[%!].*", re.M)


class _LeftOut(ModuleType):
    """Stands for otter and the handout's own checks. Whatever is asked of it does nothing."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *_: object, **__: object) -> "_LeftOut":
        return self


class SourceText:
    """A module's `__loader__`, from which the helper `run` takes the program to run again."""

    def __init__(self, source: str, is_notebook: bool) -> None:
        self._source, self._is_notebook = source, is_notebook

    def get_source(self, name: str) -> str:
        return _MAGIC.sub("", self._source) if self._is_notebook else self._source


def main_module(file: str, source: str, *, is_notebook: bool) -> ModuleType:
    """An empty `__main__` for the project's `file`, whose folder is the working folder."""
    module = sys.modules["__main__"] = ModuleType("__main__")
    here, (*folders, name) = os.getcwd(), file.split("/")  # noqa: PTH109 - this is the hot path
    above = [str(folder) for folder in Path(here).parents[: len(folders)]] if folders else []
    if is_notebook:
        sys.argv, first = ["ipykernel_launcher.py"], ""
    else:
        sys.argv, first, module.__file__ = [name], here, f"{here}/{name}"
        if depth := _package_depth([here, *above], source):  # as `python -m package.module`
            first, module.__package__ = above[depth - 1], ".".join(folders[-depth:])
    # Editors also put the project's top on the path. Here it comes last, so that it hides nothing.
    sys.path[:] = [first, *sys.path, here, *above]
    _forget_hidden_modules(first or here)
    # Jupyter's completer raises Python's limit to 3,000.
    sys.setrecursionlimit(OUR_FRAMES + (3000 if is_notebook else 1000))
    vars(module).update(__builtins__=builtins, __loader__=SourceText(source, is_notebook))
    return module


def add_conveniences(assignment: str) -> None:
    """What Jupyter and the `site` module supply, and stand-ins for the handout's checks."""
    site.setquit()
    site.sethelper()
    sys.breakpointhook = lambda *_, **__: None
    vars(builtins).setdefault("display", lambda *shown, **_: print(*shown))
    left_out = _LeftOut("otter")
    left_out.__spec__ = ModuleSpec("otter", None)
    for name in ("otter", examples_module(assignment)):
        sys.modules[name] = vars(builtins)[name] = left_out
    vars(builtins)["grader"] = left_out


def examples_module(assignment: str) -> str:
    """The name of the handout's module that holds the public tests."""
    return f"examples_{module_name(assignment)}"


def module_name(assignment: str) -> str:
    """The assignment's name as it stands in the names of the handout's modules."""
    return re.sub(r"\W", "_", assignment)


def _package_depth(folders: list[str], source: str) -> int:
    """How many of the folders, from the inside out, are the package that a script is in."""
    depth = 0
    while depth + 1 < len(folders) and Path(folders[depth], "__init__.py").exists():
        depth += 1
    is_relative = len(folders) > 1 and _RELATIVE_IMPORT.search(source)
    return depth or (len(folders) - 1 if is_relative else 0)


def _forget_hidden_modules(folder: str) -> None:
    """The student's `statistics.py` wins over the one that was imported before their code ran."""
    if hidden := sys.modules.keys() & set(_modules_in(folder)):
        for name in list(sys.modules):
            if name.partition(".")[0] in hidden:
                del sys.modules[name]


def _modules_in(folder: str) -> Iterator[str]:
    for entry in os.scandir(folder):
        name = entry.name.removesuffix(".py")
        if name != entry.name or (entry.is_dir() and Path(entry, "__init__.py").exists()):
            is_pythons_own = name in sys.builtin_module_names or FrozenImporter.find_spec(name)
            if not is_pythons_own and name != "__main__":
                yield name
