"""Replacing a student's earlier answers with the solution's, for follow-through marks."""

import sys
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.runtime.statements import Statement


class EarlierAnswers:
    def __init__(self, sources: Mapping[str, str], project: str) -> None:
        self._project = f"{project}/"
        self._right: dict[str, Any] = {}
        sys.path.append(str(Path.cwd()))  # for the handout's modules
        for name, source in sources.items():
            # In a module of its own, where no name of the student's can spoil it.
            module = sys.modules[f"earlier_{name}"] = ModuleType(f"earlier_{name}")
            module.__file__ = str(Path("solution.py").absolute())  # it finds its data beside it
            exec(compile(source, "<earlier answer>", "exec"), vars(module))
            self._right[name] = vars(module)[name]

    def put_in(self, main: ModuleType, after: Statement) -> None:
        """Called after every statement, so that aliases and subclasses get the right code too."""
        vars(main).update(self._right)
        for module in list(sys.modules.values()) if after.imports else ():
            names = getattr(module, "__dict__", {})
            if str(names.get("__file__")).startswith(self._project):
                names.update({name: self._right[name] for name in self._right.keys() & names})
