"""An nbgrader source notebook, or a folder of them."""

import ast
import itertools
import re
from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from grader.authoring.rubric_errors import RubricError
from grader.authoring.sources.autotests import with_assertions
from grader.authoring.sources.master import (
    SECONDS,
    Cells,
    Imported,
    Master,
    MasterCell,
    MasterQuestion,
    MasterTest,
    Role,
    parse,
    read_files,
    read_notebook,
)
from grader.authoring.sources.nbgrader_config import Config, read_config
from grader.authoring.sources.otter_tests import is_points
from grader.records.folders import GRADEBOOK, MANIFEST
from grader.text import decode


def is_source(cells: Cells) -> bool:
    return any(_flags(cell).get("grade") or _flags(cell).get("task") for _, cell in cells)


def read_source(notebooks: Mapping[Path, Cells]) -> Imported:
    """A notebook with no graded cell is handed out too, but only from a folder in `source/`."""
    folder = next(iter(notebooks)).parent
    config = read_config(folder)
    notebooks = {
        path: _with_header_and_footer(cells, config)
        for path, cells in notebooks.items()
        if is_source(cells) or (_is_in_source(folder, config) and _is_handed_out(path.name, config))
    }
    text = "\n".join(cell["source"] for cells in notebooks.values() for _, cell in cells)
    found = read_files(folder, _support_files(folder, text, config), folder.name)
    files = {
        name: data
        for name, data in found.items()
        if _is_handed_out(name, config) and not name.endswith(".ipynb")
    }
    masters = [
        _master(p, with_assertions(p, cells, files), config) for p, cells in notebooks.items()
    ]
    names = [question.name for master in masters for question in master.questions]
    for master in masters:
        for question in master.questions:
            if len(masters) > 1 and names.count(question.name) > 1:
                question.name = f"{Path(master.file).stem}.{question.name}"
    seconds = config["timeout"] if (config["timeout"] or 0) > 0 else SECONDS
    graded = [master for master in masters if master.questions]
    ungraded = [master for master in masters if not master.questions]
    return Imported("nbgrader", graded, files, seconds=seconds, ungraded=ungraded)


def _with_header_and_footer(cells: Cells, config: Config) -> Cells:
    """The notebook's own cells keep their numbers, since messages send the instructor to them."""
    above, below = (read_notebook(config[e]) if config[e] else [] for e in ("header", "footer"))
    return list(enumerate((cell for _, cell in (*above, *cells, *below)), start=1 - len(above)))


def _is_handed_out(name: str, config: Config) -> bool:
    file = Path(name)
    is_ignored = any(fnmatch(part, glob) for part in file.parts for glob in config["ignore"])
    return any(fnmatch(file.name, glob) for glob in config["include"]) and not is_ignored


def _is_in_source(folder: Path, config: Config) -> bool:
    return bool(folder.parent.name == config["source_directory"])


def _support_files(folder: Path, text: str, config: Config) -> list[str]:
    """All of an assignment's folder in `source/`. Elsewhere, only what the notebooks name.

    Outside `source/`, submissions and grades may lie beside the notebook, and are secret.
    """
    paths = [
        path
        for path in folder.iterdir()
        if not path.name.startswith((".", "__pycache__")) and not path.name.endswith("rubric.py")
        if not any((path / own).exists() for own in (GRADEBOOK, MANIFEST))
    ]
    if _is_in_source(folder, config):
        return sorted(path.name for path in paths)
    found: set[Path] = set()
    while more := {path for path in paths if _is_named(path, text)} - found:
        found |= more
        text += "".join(decode(path.read_bytes()).text for path in more if path.suffix == ".py")
    return sorted(path.name for path in found)


def _is_named(path: Path, text: str) -> bool:
    """Whether the text imports it, or names it in a string, a link or a magic."""
    name, module = re.escape(path.name), re.escape(path.name.removesuffix(".py"))
    as_path = rf"""(["'(]|^[%!].* )(\./)?{name}(["'/)]|\s*$)"""
    return bool(re.search(rf"{as_path}|^\s*(import|from) {module}\b", text, re.M))


def _master(path: Path, cells: Cells, config: Config) -> Master:
    master = Master(path.name, [], [])
    for number, raw in cells:
        where, flags = f"{path.name}, cell {number}", _flags(raw)
        master.cells.append(cell := _cell(number, raw, config, where))
        if not (flags.get("grade") or flags.get("task")):
            continue
        name, points = str(flags.get("grade_id") or ""), flags.get("points") or 0
        if isinstance(points, str) and re.fullmatch(r"\d+(\.\d*)?", points):  # before schema 1
            points = float(points)
        if not name or not is_points(points):
            raise RubricError(where, "a graded cell needs a grade_id, and points of 0 or more")
        if cell.role == "test":
            text = cell.handout or ""
            test = MasterTest(where, _code(cell.solution, where), _code(text, where), text, points)
            master.questions.append(MasterQuestion(name, number, points, [test]))
        elif points:
            answer = _after_task(number, cells) if flags.get("task") else [number]
            master.questions.append(MasterQuestion(name, number, points, answer=answer))
    return master


def _cell(number: int, cell: dict[str, Any], config: Config, where: str) -> MasterCell:
    kind, source, flags = cell["cell_type"], cell["source"], _flags(cell)
    stub = config["code_stub" if kind == "code" else "text_stub"]
    stub = stub.get("python", "") if isinstance(stub, dict) else stub  # it may be by language
    handout = _replace_regions(source, "solution", stub, config, where)
    has_region = handout != source
    if flags.get("solution") and not has_region:
        handout = stub
    for region in ("test", "mark_scheme"):
        handout = _replace_regions(handout, region, "", config, where)
    role: Role = "locked" if flags.get("locked") else "given"
    if flags.get("grade") and kind == "code" and not flags.get("solution"):
        role = "test"
    elif flags.get("solution") or has_region:
        role = "answer"
    metadata = {"nbgrader": flags} if flags else {}
    return MasterCell(number, kind, source, handout, role, metadata, cell["attachments"])


def _after_task(task: int, cells: Cells) -> list[int]:
    """A task is answered in any of the cells up to the next task."""
    later = ((number, cell) for number, cell in cells if number > task)
    return [n for n, _ in itertools.takewhile(lambda pair: not _flags(pair[1]).get("task"), later)]


def _code(source: str, where: str) -> list[ast.stmt]:
    """A test cell's statements. The value that it ends with may be partial credit."""
    code = parse(source, where)
    is_silenced = re.search(r";\s*(#.*\s*)*\Z", source)  # a last `;` hides the value in Jupyter
    if code and isinstance(last := code[-1], ast.Expr) and not is_silenced:
        last.value = ast.Call(ast.Name("_number", ast.Load()), [last.value], [])
    return code


def _flags(cell: dict[str, Any]) -> dict[str, Any]:
    flags = cell["metadata"].get("nbgrader")
    return flags if isinstance(flags, dict) else {}


def _replace_regions(source: str, region: str, stub: str, config: Config, where: str) -> str:
    """Put the stub in place of each region, such as BEGIN SOLUTION to END SOLUTION."""
    begin, end = (config[f"{edge}_{region}_delimeter"] for edge in ("begin", "end"))
    lines = []
    is_inside = has_just_ended = False
    for line in source.split("\n"):
        if begin in line:
            is_inside = True
            indent = line.removesuffix(line.lstrip())
            lines += [indent + part for part in stub.split("\n")] if stub else []
        elif is_inside:
            has_just_ended = end in line
            is_inside = not has_just_ended
        elif end not in line:
            lines.append(line)
            has_just_ended &= not line.strip()
        elif not has_just_ended:  # a doubled end is harmless; a mistyped beginning leaks the region
            raise RubricError(where, f"`{end}` has no `{begin}`")
    if is_inside:
        raise RubricError(where, f"`{begin}` has no `{end}`")
    return "\n".join(lines)
