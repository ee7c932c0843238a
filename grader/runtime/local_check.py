"""The public tests on a student's own machine: of the saved files, or of a running notebook."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from . import written
from .cells import Cell, notebook_cells
from .definitions import definitions
from .dependencies import built_from, points_to
from .loaded import Answer, Loaded
from .local_run import LocalRun, observe
from .positions import END, check_positions
from .program import describe, libraries
from .project import choose
from .public_tests import PublicTest, objection, objections
from .statements import statements
from .surroundings import SourceText, examples_module

_NOT_THE_WORK = (".*", "__pycache__", "venv", "site-packages", "node_modules")
_START = """import importlib, json, sys
folder, module, arguments = json.loads(sys.argv[1])
sys.path[0] = folder
importlib.import_module(module).ASSIGNMENT.run_here(*arguments)"""


class NotYet(AssertionError):
    """A public test failed. Otter shows this name, then the message."""


class SavedReport(NamedTuple):
    files: dict[str, str]  # by question, the file that was tested
    failures: dict[str, str]
    warnings: list[str]  # reasons why grading may disagree with these tests


class _RunReport(NamedTuple):
    """What one run of a file found. It comes back from that run's process as JSON."""

    failures: dict[str, str]
    notes: Sequence[str] = ()
    obstacles: Sequence[str] = ()
    packages: Sequence[str] = ()


class Handout(NamedTuple):
    """An assignment as a student has it. The handout's test module defines one, as ASSIGNMENT."""

    name: str
    folder: Path
    packages: Sequence[str]
    setup_seconds: float
    locked: Mapping[str, int]  # the checksum of each file that grading takes from the course
    added_cells: Sequence[int]  # the checksums of the notebook's own set-up and checks
    questions: Sequence[PublicTest]

    @property
    def names(self) -> list[str]:
        return [question.name for question in self.questions]

    def check_saved(self, only: str | None = None) -> SavedReport:
        """Test the files that grading would choose from this folder, or `only` one of them."""
        code, problems = {}, []
        for path in [only] if only else self._code_files():
            try:
                code[path] = _cells(self.folder / path)
            except (OSError, ValueError, SyntaxError) as error:
                problems.append(f"{path} cannot be read: {getattr(error, 'strerror', error)}.")
        if not code:
            failure = " ".join(problems) or "There is no script or notebook in this folder."
            return SavedReport(
                dict.fromkeys(self.names, "?"), dict.fromkeys(self.names, failure), []
            )

        subjects = {test.name: test.subject for test in self.questions}
        choice = choose(code, self.name, list(dict.fromkeys(subjects.values())))
        homes = {name: path for path, names in choice.files.items() for name in names}
        files = {name: homes[subject] for name, subject in subjects.items()}
        doubts = [doubt.replace("was graded", "was tested") for doubt in choice.doubts]
        report = SavedReport(files, {}, [*problems, *doubts, *self._edited_files()])
        for path in choice.files:
            self._check_file(path, [t for t in self.questions if files[t.name] == path], report)
        uses = built_from((cell for cells in code.values() for cell in cells), self._needs())
        for test in self.questions:
            failing = [t.subject for t in self._used_by(test, uses) if t.name in report.failures]
            if failing and test.name in report.failures:
                report.failures[test.name] += f"\n{points_to(failing)}"
        return report._replace(warnings=list(dict.fromkeys(report.warnings)))

    def report(self, notebook: str) -> None:
        """Print the results for the saved notebook, which may differ from the one in memory."""
        _, failures, warnings = self.check_saved(notebook)
        passed = len(self.names) - len(failures)
        print(f"As last saved, {notebook} passes {passed} of {len(self.names)} public tests.")
        for name, text in failures.items():
            print(f"\n--- {name} ---\n{text}")
        for warning in warnings:
            print(f"\nWarning: {warning}")

    def check_live(self, name: str, namespace: Mapping[str, Any]) -> None:
        """Raise NotYet if the answer that a notebook holds in memory fails."""
        test = self.questions[self.names.index(name)]
        cells = [Cell(None, text) for text in namespace.get("In", ()) if ".check(" not in text]
        if test.place:  # a Markdown cell cannot be seen from here
            if not test.place.heading and not written.read(test.subject, test.place, cells, ()):
                raise NotYet(written.BLANK)
            return
        history = [statement for cell in cells for statement in statements(cell)]
        imports = {package for s in definitions(history, test.probe.needs) for package in s.imports}
        for warning in self._undeclared(libraries(imports)):
            print(f"Warning: {warning} If you have removed it since, restart the kernel.")

        present = [need for need in test.probe.needs if need in namespace]
        if blank := [need for need in present if namespace[need] is Ellipsis]:
            raise NotYet(f"`{blank[0]}` is not filled in yet.")
        answers = dict.fromkeys(self._needs(), Answer())
        answers |= {need: describe(namespace[need]) for need in answers if need in namespace}
        student = ModuleType("student")
        vars(student).update(namespace)
        last_run = "".join(cell.source for cell in cells[-1:])  # a program's check follows its cell
        vars(student)["__loader__"] = SourceText(last_run, is_notebook=True)
        loaded = Loaded(answers, tuple(namespace))

        def failure(test: PublicTest) -> str | None:
            return objection(test, loaded, lambda index: observe(student, test, index))

        if text := failure(test):
            used = self._used_by(test, built_from(cells, self._needs()))
            if failing := [earlier.subject for earlier in used if failure(earlier)]:
                text += f"\n{points_to(failing)}"
            # Otter puts the message into a page unescaped, where `a<b` would open a tag.
            raise NotYet("\n" + re.sub(r"<(?=[A-Za-z/!?])", "< ", text))

    def run_here(self, path: str, names: Sequence[str], whole: bool, reply: str) -> None:
        """The other end of `_run`: test one file in this process, and report to `reply`."""
        given = _cells(Path(path))
        cells = [
            cell._replace(source="") if checksum(cell.source.encode()) in self.added_cells else cell
            for cell in given
        ]
        os.chdir(Path(path).parent)
        run = LocalRun(self.name, path, cells, self._needs(), self.setup_seconds, whole=whole)
        tests = [test for test in self.questions if test.name in names]
        failures = objections(tests, run, check_positions(given) if whole else {})
        loaded = run.run_to(END)
        found = _RunReport(failures, loaded.notes, loaded.obstacles, loaded.packages)
        Path(reply).write_text(json.dumps(found))
        os._exit(0)  # a thread of the student's must not keep it alive

    def _used_by(self, test: PublicTest, uses: Mapping[str, Sequence[str]]) -> list[PublicTest]:
        """The earlier tests whose answers this one's is built from."""
        earlier = self.questions[: self.names.index(test.name)]
        return [t for t in earlier if not t.place and t.subject in uses.get(test.subject, ())]

    def _check_file(self, path: str, tests: Sequence[PublicTest], report: SavedReport) -> None:
        for test in tests:
            if test.place and not _typed(test, test.place, self.folder / path):
                report.failures[test.name] = written.BLANK
        tests = [test for test in tests if not test.place]
        called = [test.name for test in tests if not test.probe.in_place]
        in_place = [test.name for test in tests if test.probe.in_place]
        # As in grading, try the definitions alone first, and run the whole file for what is left.
        first = self._run(path, called, whole=False)
        report.warnings.extend(self._undeclared(first.packages))
        for test in tests:
            if test.probe.is_program and test.name in first.failures:  # it ran the whole file
                report.failures[test.name] = first.failures.pop(test.name)
        second = self._run(path, [*first.failures, *in_place], whole=True)
        report.warnings.extend(second.obstacles)
        report.warnings.extend(self._undeclared(second.packages if in_place else ()))
        for name, text in second.failures.items():
            notes = (f"Note: {note}" for note in second.notes if note not in text)
            report.failures[name] = "\n".join((text, *notes))

    def _run(self, path: str, names: Sequence[str], *, whole: bool) -> _RunReport:
        """Test in a new process and a copy of the folder: the code may crash or overwrite files."""
        if not names:
            return _RunReport({})
        with tempfile.TemporaryDirectory() as scratch:
            copy, reply = Path(scratch, "work"), Path(scratch, "reply.json")
            with suppress(shutil.Error):  # raised at the end, for a broken link or the like
                shutil.copytree(self.folder, copy, ignore=self._left_behind)
            module = examples_module(self.name)
            task = [str(self.folder / "tests" / "public"), module, [path, names, whole, str(reply)]]
            subprocess.run(
                [sys.executable, "-c", _START, json.dumps(task)],
                cwd=copy,
                env={**os.environ, "MPLBACKEND": "Agg", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                check=False,
            )
            if reply.exists():
                return _RunReport(*json.loads(reply.read_text()))
        if len(names) == 1:
            return _RunReport({names[0]: "The Python interpreter crashed or exited."})
        runs = [self._run(path, [name], whole=whole) for name in names]  # to find which crashed it
        failures = {name: text for run in runs for name, text in run.failures.items()}
        return runs[0]._replace(failures=failures)

    def _left_behind(self, folder: str, names: list[str]) -> set[str]:
        """Hidden files and virtual environments, which grading leaves out too."""
        environments = {name for name in names if Path(folder, name, "pyvenv.cfg").exists()}
        return shutil.ignore_patterns(*_NOT_THE_WORK)(folder, names) | environments

    def _code_files(self) -> Iterator[str]:
        for folder, folders, files in os.walk(self.folder):
            left = self._left_behind(folder, folders + files)
            ours = {"tests"} if Path(folder) == self.folder else set()
            folders[:] = sorted(set(folders) - left - ours)
            for name in sorted(set(files) - left):
                if name.lower().endswith((".py", ".ipynb")):
                    yield Path(folder, name).relative_to(self.folder).as_posix()

    def _edited_files(self) -> Iterator[str]:
        for name, expected in self.locked.items():
            if (path := self.folder / name).is_file() and checksum(path.read_bytes()) != expected:
                yield f"Your {name} differs from the course's, which grading uses instead."

    def _needs(self) -> list[str]:
        return list(dict.fromkeys(need for test in self.questions for need in test.probe.needs))

    def _undeclared(self, packages: Iterable[str]) -> list[str]:
        allowed = ", ".join(("the standard library", *self.packages))
        return [
            f"Your code imports {package}, which grading may not have. Use only {allowed}."
            for package in sorted(set(packages).difference(self.packages))
        ]


def _typed(test: PublicTest, place: written.Place, file: Path) -> written.TypedAnswer | None:
    is_notebook = file.suffix.lower() == ".ipynb"
    prose = notebook_cells(file.read_bytes(), ("markdown", "raw")) if is_notebook else []
    return written.read(test.subject, place, _cells(file), prose)


def _cells(file: Path) -> list[Cell]:
    if file.suffix.lower() == ".ipynb":
        return notebook_cells(file.read_bytes())
    return [Cell(None, importlib.util.decode_source(file.read_bytes()))]  # as Python reads it


def checksum(content: bytes) -> int:
    """The same whichever line ends the file was saved with."""
    return zlib.crc32(b"\n".join(content.splitlines()))
