"""The records that both formats are read into. A master is a notebook that has the solutions."""

import ast
import contextlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from IPython.core.inputtransformer2 import TransformerManager

from grader.authoring.course import files_in
from grader.authoring.rubric_errors import RubricError
from grader.runtime.cells import Cell, cell_tag, cell_text, numbered_cells
from grader.text import decode

SECONDS = 30  # nbgrader's limit for a cell; otter has none
MEMORY_MB = 2048

Role = Literal["given", "locked", "answer", "test"]
Cells = list[tuple[int, dict[str, Any]]]  # each with its number


class MasterCell(NamedTuple):
    number: int
    kind: str  # "code", "markdown" or "raw"
    solution: str
    handout: str | None  # None if students do not get it
    role: Role = "given"
    metadata: Mapping[str, Any] = {}
    attachments: Mapping[str, Any] = {}

    @property
    def tag(self) -> str:
        return cell_tag({"metadata": self.metadata})


class MasterTest(NamedTuple):
    where: str  # its file and cell
    code: list[ast.stmt]
    public: list[ast.stmt] | None  # what students may see of it: all, some or nothing
    text: str  # that part, as it was written
    points: float
    message: str = ""  # for a student who fails it


@dataclass
class MasterQuestion:
    name: str
    cell: int  # where it is asked
    points: float = 0
    tests: list[MasterTest] = field(default_factory=list)  # none if a person marks it
    all_or_nothing: bool = False
    answer: list[int] = field(default_factory=list)  # the cells that a person reads


class Master(NamedTuple):
    """One notebook. An autograder zip has questions, but no cells."""

    file: str
    cells: list[MasterCell]
    questions: list[MasterQuestion]

    @property
    def solution(self) -> tuple[Cell, ...]:
        return tuple(Cell(c.number, c.solution, c.tag) for c in self.cells if c.kind == "code")


@dataclass
class Imported:
    tool: Literal["otter", "nbgrader"]
    masters: list[Master]
    files: dict[str, bytes] = field(default_factory=dict)  # for students and for grading
    grading_files: dict[str, bytes] = field(default_factory=dict)
    solution_files: dict[str, bytes] = field(default_factory=dict)  # students write their own
    requirements: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)  # further fields of ImportedNotebook
    seconds: float = SECONDS
    ungraded: list[Master] = field(default_factory=list)  # these are only handed out


def read_notebook(path: Path) -> Cells:
    """The cells, each with every optional field present and its source as one string."""
    data = path.read_bytes()
    try:
        cells = numbered_cells(data)
    except ValueError as error:
        raise RubricError(path.name, str(error)) from error
    match json.loads(data, strict=False):
        case {"metadata": {"kernelspec": {"language": str(language)}}}:
            if not language.lower().startswith("python"):
                raise RubricError(path.name, f"its kernel runs {language}; only Python is graded")
    blank: dict[str, Any] = {"metadata": {}, "outputs": [], "attachments": {}}
    return [(n, blank | cell | {"source": cell_text(cell.get("source"))}) for n, cell in cells]


def parse(source: str, where: str) -> list[ast.stmt]:
    """A cell's statements, with its magics as the calls that IPython makes of them."""
    try:
        return ast.parse(TransformerManager().transform_cell(source)).body  # type: ignore[no-untyped-call]
    except (SyntaxError, ValueError) as error:
        raise RubricError(where, f"this is not valid Python: {error}") from error


def statements_of(source: str) -> list[ast.stmt]:
    """A cell that Python cannot read does nothing, as in Jupyter."""
    with contextlib.suppress(RubricError):
        return parse(source, "")
    return []


def read_text(path: Path, where: str) -> str:
    try:
        return decode(path.read_bytes()).text
    except OSError as error:
        raise RubricError(where, f"it names {path.name}, which cannot be read") from error


def read_files(folder: Path, names: Iterable[str], where: str) -> dict[str, bytes]:
    """These files, and all that is in these folders, by their paths from `folder`."""
    files: dict[str, bytes] = {}
    for name in map(Path, names):
        if name.is_absolute() or ".." in name.parts or not (folder / name).exists():
            raise RubricError(where, f"it lists {name}, which is not in the notebook's folder")
        for path in files_in(folder / name):
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files
