"""Where a course keeps its files."""

import importlib.util
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.errors import UsageError
from grader.records.folders import SHIPPED, secret_folders
from grader.records.work import Work
from grader.runtime.cells import Cell


def read_source(path: Path) -> str:
    """One of a course's Python files, decoded as Python itself would."""
    return importlib.util.decode_source(path.read_bytes())


def read_sources(files: Mapping[str, Path]) -> dict[str, str]:
    return {name: read_source(path) for name, path in files.items()}


def as_work(sources: Mapping[str, str]) -> Work:
    """The stub's or the solution's files, as if a student had handed them in."""
    (main, source), *modules = sources.items()
    return Work(main, (Cell(None, source),), {path: text.encode() for path, text in modules})


def files_in(
    path: Path, secrets: Sequence[Path] = (), above: Sequence[Path] = ()
) -> Iterator[Path]:
    """The file, or those within the folder. Hidden files and caches are left out.

    A link to a folder is followed, unless it leads into `secrets` or back up to where we came from.
    """
    if path.is_file():
        yield path
    for child in sorted(path.iterdir()) if path.is_dir() else ():
        if child.is_symlink() and child.is_dir():
            target = child.resolve()
            is_secret = any(target.is_relative_to(folder.resolve()) for folder in secrets)
            if is_secret or any(f.resolve().is_relative_to(target) for f in (*above, path)):
                continue
        if not child.name.startswith((".", "__pycache__")):
            yield from files_in(child, secrets, (*above, path))


class Assignment(NamedTuple):
    course: Path
    name: str
    source: Path | None = None  # an otter or nbgrader notebook, zip or folder, inside `course`

    @classmethod
    def at(cls, path: Path) -> "Assignment":
        """The assignment that an otter or nbgrader course keeps at this path."""
        if not path.exists():
            raise UsageError(f"There is no file {path}.")
        path = path.resolve()
        if path.is_dir():
            return cls(path, path.name, path)
        return cls(path.parent, path.stem.partition("-autograder_")[0], path)

    @property
    def stub(self) -> Path:
        return self.course / "assignments" / self.name / f"{self.name}.py"

    @property
    def checks(self) -> Path:
        return self.stub.with_name("checks.py")

    @property
    def rubric(self) -> Path:
        if not self.source:
            return self.course / "solutions" / self.name / "rubric.py"
        own = self.course / f"{self.name}.rubric.py"
        return own if own.exists() else self.course / "rubric.py"

    @property
    def solution(self) -> Path:
        return self.rubric.with_name("solution.py")

    @property
    def stub_files(self) -> dict[str, Path]:
        """The code that students get, by its path in the handout. The stub itself comes first."""
        modules = {name: path for name, path in self._beside_stub().items() if path.suffix == ".py"}
        return {self.stub.name: self.stub, **modules}

    @property
    def solution_files(self) -> dict[str, Path]:
        """The stub's files, each replaced by the solution's file of that path if there is one."""
        own = {name: self.solution.parent / name for name in self.stub_files}
        own[self.stub.name] = self.solution
        present = {*self.solution.parent.rglob("*.py")} - {self.rubric}
        return self.stub_files | {name: path for name, path in own.items() if path in present}

    @property
    def has_solution(self) -> bool:
        return self.solution_files != self.stub_files

    def data(self) -> dict[str, bytes]:
        """Every other file beside the stub. Students get these."""
        return {name: path.read_bytes() for name, path in self._beside_stub().items()}

    def relative(self, path: Path) -> Path:
        """The path as messages give it."""
        return path.relative_to(self.course)

    def _beside_stub(self) -> dict[str, Path]:
        folder = self.stub.parent
        others = (self.stub, self.checks, self.stub.with_suffix(".ipynb"), folder / "__init__.py")
        paths = files_in(folder, Course(self.course).secrets)
        return {path.relative_to(folder).as_posix(): path for path in paths if path not in others}


class Course(NamedTuple):
    root: Path

    @classmethod
    def find(cls, folder: Path | None = None) -> "Course":
        """The given folder; else the current one if it is a course; else the shipped course."""
        root = (folder or Path.cwd()).resolve()
        if (root / "assignments").is_dir() and (root / "solutions").is_dir():
            return cls(root)
        if folder is None:
            return cls(SHIPPED)
        raise UsageError(
            f"{folder} is not a course; name a folder with assignments/ and solutions/."
        )

    @property
    def names(self) -> list[str]:
        files = (*self.root.glob("solutions/*/rubric.py"), *self.root.glob("assignments/*/*.py"))
        return sorted({f.parent.name for f in files if f.stem in ("rubric", f.parent.name)})

    def assignment(self, name: str) -> Assignment:
        """By its name in this course, or else by its path in an otter or nbgrader course."""
        if name not in self.names:
            if Path(name).suffix.lower() in (".ipynb", ".zip") or any(Path(name).glob("*.ipynb")):
                return Assignment.at(Path(name))
            choice = f"choose from {', '.join(self.names)}" if self.names else "try `grader new`"
            raise UsageError(f"There is no assignment {name!r} in {self.root}; {choice}.")
        return Assignment(self.root, name)

    @property
    def secrets(self) -> list[Path]:
        """Includes the shipped course's, since it is installed where students' code can read."""
        roots = dict.fromkeys((self.root, SHIPPED))
        return [folder for root in roots for folder in secret_folders(root)]
