"""The public tests on a student's own machine: of a saved file, or of a running notebook."""

import json
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from .calling import Caller, Observation
from .cells import Cell, answered, notebook_cells
from .program import Loaded, Program
from .public_tests import PublicTest, Unfinished, objection
from .values.plain import Raised
from .watchdog import TookTooLong, watchdog

SLACK = 3  # times the limit in grading, which counts only CPU time and has libraries loaded


class NotYet(AssertionError):
    """A public test failed. Otter shows this name, then the message."""


class Handout(NamedTuple):
    name: str
    folder: Path
    packages: Sequence[str]
    setup_seconds: float
    questions: Sequence[PublicTest]

    @property
    def names(self) -> list[str]:
        return [question.name for question in self.questions]

    def worked_in(self) -> Path:
        """The script or notebook that answers most, chosen among equals as grading chooses."""

        def merit(file: Path) -> tuple[object, ...]:
            if count := len(self._answered(file)):
                return count, file.stem == self.name, file.suffix == ".ipynb", file.name
            return 0, file.stat().st_mtime, file.suffix == ".py"

        return max(self._candidates(), key=merit, default=self.folder / f"{self.name}.py")

    def check_saved(self, file: Path, name: str) -> str | None:
        """Why the file's answer fails, when loaded as grading loads it; None if it passes."""
        try:
            program = self._program(_cells(file), [name])
        except (OSError, ValueError) as error:
            return f"{file.name} cannot be read: {getattr(error, 'strerror', error)}."
        with _inside(self.folder):
            with watchdog(SLACK * self.setup_seconds) as restart:
                loaded = program.run(announce=restart)
            text = self._objection(name, program, loaded)
        notes = [f"Note: {note}" for note in loaded.notes if text and note not in text]
        return text and "\n".join((text, *notes))

    def check_live(self, name: str, namespace: Mapping[str, Any]) -> None:
        """Raise NotYet if the answer that a notebook holds in memory fails."""
        history = self._program([Cell(None, source) for source in namespace.get("In", ())], [name])
        for warning in self._undeclared(history):
            print(f"Warning: {warning} If you have removed it since, restart the kernel.")
        history.namespace.update(namespace)
        present = Program([], [name])  # runs nothing, and describes what it is given
        present.namespace.update(namespace)
        loaded = present.run()._replace(names=tuple(namespace))
        if namespace.get(name) is Ellipsis:
            raise NotYet(f"`{name}` is not filled in yet.")
        if text := self._objection(name, history, loaded):
            # Otter puts the message into a page unescaped, where `a<b` would open a tag.
            raise NotYet("\n" + re.sub(r"<(?=[A-Za-z/!?])", "< ", text))

    def warnings(self, file: Path) -> list[str]:
        """What could make grading go otherwise than the tests here."""
        prose = {q.name for q in self.questions if q.kind == "written"}  # even its stub is text
        found = [
            f"{other.name} has answers too, but {file.name} was tested. Hand in only one of them."
            for other in self._candidates()
            if other != file and self._answered(other) - prose
        ]
        with suppress(OSError, ValueError):  # every test says so
            found += self._undeclared(self._program(_cells(file), self.names))
        return found

    def report(self, file_name: str) -> None:
        """Print how a saved file does, which a notebook's own checks cannot see."""
        file = self.folder / file_name
        failures = {name: text for name in self.names if (text := self.check_saved(file, name))}
        passed = len(self.names) - len(failures)
        print(f"As last saved, {file_name} passes {passed} of {len(self.names)} public tests.")
        for name, text in failures.items():
            print(f"\n--- {name} ---\n{text}")
        for warning in self.warnings(file):
            print(f"\nWarning: {warning}")

    def _objection(self, name: str, program: Program, loaded: Loaded) -> str | None:
        question = self.questions[self.names.index(name)]
        answer: Any = program.namespace.get(name)
        function = answer if question.kind == "function" else lambda: answer
        caller = Caller(function, question.repeat, question.forbid)

        def observe(index: int) -> Observation:
            program.reseed()
            return _observe(caller, deepcopy(question.examples[index].arguments), question.seconds)

        return objection(question, loaded, observe, self.names)

    def _candidates(self) -> list[Path]:
        """Browsers and Colab name copies "coin (1).ipynb" and "Copy of coin.ipynb"."""
        files = sorted((*self.folder.glob("*.py"), *self.folder.glob("*.ipynb")))
        return [f for f in files if self.name in f.stem and not f.name.startswith(("test_", "."))]

    def _answered(self, file: Path) -> set[str]:
        try:
            return answered(_cells(file), self.names)
        except (OSError, ValueError):
            return set()

    def _own_modules(self) -> set[str]:
        modules = {file.stem for file in self.folder.glob("*.py")}
        return modules | {file.parent.name for file in self.folder.glob("*/*.py")}

    def _program(self, cells: Sequence[Cell], names: Sequence[str]) -> Program:
        return Program(cells, names, self._own_modules())

    def _undeclared(self, program: Program) -> list[str]:
        known = {*sys.stdlib_module_names, *self.packages, *self._own_modules(), "otter"}
        allowed = ", ".join(("the standard library", *self.packages))
        return [
            f"Your answers import {package}, which grading may not have. Use only {allowed}."
            for package in sorted(program.imports - known)
        ]


def _cells(file: Path) -> list[Cell]:
    data = file.read_bytes()
    text = data.decode(json.detect_encoding(data), errors="replace")
    if file.suffix == ".ipynb":
        return notebook_cells(text)
    return [Cell(None, text.replace("\r\n", "\n").replace("\r", "\n"))]


def _observe(caller: Caller, arguments: Sequence[Any], seconds: float) -> Observation:
    try:
        with watchdog(SLACK * seconds):
            seen = caller.observe(arguments)
    except MemoryError:
        raise Unfinished("It ran out of memory.") from None
    kind = seen.value.kinds[0] if type(seen.value) is Raised else None
    if kind == "KeyboardInterrupt":
        raise KeyboardInterrupt
    if kind == TookTooLong.__name__:
        raise Unfinished(
            f"It took too long: grading allows {seconds:g} s. Look for a loop that never ends.\n"
            + seen.traceback
        )
    return seen


@contextmanager
def _inside(folder: Path) -> Iterator[None]:
    """In grading, data files and helper modules lie in the working folder."""
    before = Path.cwd()
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        os.chdir(before)
