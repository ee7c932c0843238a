"""An otter master notebook, in the current form or the older one, or an autograder zip."""

import ast
import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from grader.authoring.rubric_errors import RubricError
from grader.authoring.sources import otter_tests
from grader.authoring.sources.master import (
    Cells,
    Imported,
    Master,
    MasterCell,
    MasterQuestion,
    Role,
    read_files,
    read_text,
    statements_of,
)
from grader.authoring.sources.otter_tests import OtterCase, load_yaml
from grader.runtime.cells import IGNORED
from grader.text import decode

RESPONSE = "_Type your answer here, replacing this text._"
ANSWER_END = "<!-- END QUESTION -->"  # otter's own handout has this below each answer too
HARMLESS_PLUGINS = ("GmailNotifications", "RateLimiting")

_BOUNDARY = re.compile(
    r"#\s+(begin|end|assignment)\s+(question|prompt|solution|tests|config)", re.I
)
_FENCE = re.compile(r"^ *```otter *\n(.*?)\n *``` *$", re.M | re.S)
_OLD_FENCE = re.compile(
    r"^ *```[\w ]*\n *BEGIN (QUESTION|ASSIGNMENT) *\n(.*?)^ *``` *$", re.M | re.S
)
_OLD_TEST = re.compile(r"##?\s*(hidden\s*)?test", re.I)
_OLD_SOLUTION = re.compile(r"^(<strong>|\*\*)solution:?(</strong>|\*\*)", re.I | re.M)
_IGNORED_LINES = re.compile(
    r"^[ \t]*(?i:# *BEGIN *IGNORE)(?s:.*?)(# END IGNORE[ \t]*$\n?|\Z)|^.*# IGNORE[ \t]*$\n?", re.M
)


class _Grading(msgspec.Struct):
    """The settings of otter's autograder that matter here."""

    lang: str = "python"
    grade_from_log: bool = False
    plugins: list[str | dict[str, Any]] = []
    seed: int | None = None
    seed_variable: str = ""
    show_hidden: bool = False
    points_possible: float | None = None
    score_threshold: float | None = None


def is_master(cells: Cells) -> bool:
    return any(_boundary(cell) for _, cell in _with_boundary_cells(cells))


def read_master(path: Path, cells: Cells) -> Imported:
    reader = _Reader(path)
    for number, cell in _with_boundary_cells(cells):
        reader.read(number, cell)
    master, config, where = reader.finish(), reader.config, reader.config_at
    seed = config.get("seed") if isinstance(config.get("seed"), dict) else {}
    grading = dict(config["generate"]) if isinstance(config.get("generate"), dict) else {}
    if seed and seed.get("variable"):
        grading |= {"seed": seed.get("autograder_value"), "seed_variable": seed["variable"]}
        _give_students_seed(master, seed["variable"], seed.get("student_value"))
    grading["plugins"] = [*(grading.get("plugins") or ()), *(config.get("plugins") or ())]
    requirements = config.get("requirements") or []
    if isinstance(requirements, str):
        requirements = read_text(path.parent / requirements, where).splitlines()
    files, grading_files, solution_files = (
        read_files(path.parent, config.get(key) or (), where)
        for key in ("files", "autograder_files", "student_files")
    )
    settings = _grading_settings(grading, where)
    return Imported("otter", [master], files, grading_files, solution_files, requirements, settings)


def read_autograder(path: Path) -> Imported:
    try:
        with zipfile.ZipFile(path) as archive:
            files = {n: archive.read(n) for n in sorted(archive.namelist()) if n[-1] != "/"}
        config = json.loads(files.get("otter_config.json", b"{}"))
    except (zipfile.BadZipFile, ValueError) as error:
        raise RubricError(path.name, f"it cannot be read as an autograder zip: {error}") from error
    settings = _grading_settings(config, path.name)
    questions = [
        otter_tests.question_in_file(data, f"{path.name}, {name}")
        for name, data in files.items()
        if re.fullmatch(r"tests/(?!__)[^/]+\.py", name)
    ]
    requirements = decode(files.get("requirements.txt", b"")).text.splitlines()
    environment = load_yaml(decode(files.get("environment.yml", b"")).text, path.name)
    for entry in environment.get("dependencies", ()):
        requirements += entry.get("pip", []) if isinstance(entry, dict) else []
    support = {
        name.removeprefix("files/"): data
        for name, data in files.items()
        if name.startswith("files/") and ".." not in name.split("/") and "//" not in name
    }
    masters = [Master(path.name, [], questions)]
    return Imported("otter", masters, {}, support, {}, requirements, settings)


def _grading_settings(config: dict[str, Any], where: str) -> dict[str, Any]:
    """otter's settings as fields of `ImportedNotebook`. One that we cannot follow is an error."""
    stated = {name: value for name, value in config.items() if value is not None}
    try:
        own = msgspec.convert(stated, _Grading, strict=False)  # so "10" and "false" may be quoted
    except msgspec.ValidationError as error:
        raise RubricError(where, f"a setting has the wrong form: {error}") from error
    if own.lang != "python":
        raise RubricError(where, f"it is for {own.lang}; only Python is graded")
    if own.grade_from_log:
        raise RubricError(where, "`grade_from_log` grades pickles from students, which is unsafe")
    for plugin in own.plugins:
        name = plugin if isinstance(plugin, str) else next(iter(plugin))
        if not name.endswith(HARMLESS_PLUGINS):
            raise RubricError(where, f"the plugin {name} may change scores, and cannot run here")
    seed, variable = own.seed, own.seed_variable
    seeding = f"__import__('numpy').random.seed({seed}); __import__('random').seed({seed})"
    return {
        "seed": "" if seed is None else f"{variable} = {seed}" if variable else seeding,
        "show_hidden": own.show_hidden,
        "scaled_total": own.points_possible,
        "pass_mark": own.score_threshold,
    }


def _give_students_seed(master: Master, variable: str, seed: object) -> None:
    line = re.compile(rf"^([ \t]*{re.escape(variable)})[ \t]*=.*", re.M)
    for index, cell in enumerate(master.cells):
        if cell.handout:
            master.cells[index] = cell._replace(handout=line.sub(rf"\1 = {seed}", cell.handout))


class _Reader:
    """Reads a master cell by cell, and keeps track of which BEGIN and END blocks are open."""

    def __init__(self, path: Path) -> None:
        self._path, self.config_at = path, path.name
        self.config: dict[str, Any] = {}
        self._master = Master(path.name, [], [])
        self._blocks: list[str] = []
        self._settings: dict[str, Any] = {}  # of the question that we are in
        self._begun_at = ""
        self._cases: list[OtterCase] = []
        self._answer: list[MasterCell] = []

    def read(self, number: int, cell: dict[str, Any]) -> None:
        where = f"{self._path.name}, cell {number}"
        match _boundary(cell):
            case ("assignment", _):
                own = load_yaml(cell["source"], where)
                if file := own.get("config_file"):
                    self._configure(load_yaml(read_text(self._path.parent / file, where), where))
                self._configure(own)
                self.config_at = where
            case ("begin", "question") if not self._blocks:
                self._blocks.append("question")
                self._settings, self._begun_at = load_yaml(cell["source"], where), where
            case ("begin", block) if self._blocks == ["question"] and block != "question":
                self._blocks.append(block)
            case ("end", block) if self._blocks[-1:] == [block]:
                if self._blocks.pop() == "question":
                    self._end_question(number)
            case (edge, block):
                raise RubricError(where, f"`# {edge.upper()} {block.upper()}` is out of place")
            case None if self._blocks[-1:] == ["tests"]:
                ok_format = (self.config.get("tests") or {}).get("ok_format", True)
                self._cases.append(otter_tests.case_in_cell(cell, where, ok_format=ok_format))
            case None:
                self._add(number, cell)

    def finish(self) -> Master:
        if self._blocks:
            raise RubricError(self._begun_at, f"its {self._blocks[-1]} block has no end")
        return self._master

    def _configure(self, settings: dict[str, Any]) -> None:
        for key, value in settings.items():
            is_nested = isinstance(value, dict) and isinstance(self.config.get(key), dict)
            self.config[key] = self.config[key] | value if is_nested else value

    def _add(self, number: int, cell: dict[str, Any]) -> None:
        kind, source = cell["cell_type"], _IGNORED_LINES.sub("", cell["source"])
        is_answer = self._blocks[-1:] in (["prompt"], ["solution"])
        handout: str | None = source
        if kind == "code":  # solution lines are removed even outside a solution block
            handout = _without_solutions(source, f"{self._path.name}, cell {number}")
        elif "solution" in self._blocks and "otter_include" not in cell["metadata"].get("tags", ()):
            has_room = any(c.handout is not None and c.kind == kind for c in self._answer)
            handout = RESPONSE if self._settings.get("manual") and not has_room else None
        role: Role = "answer" if is_answer or handout != source else "given"
        metadata = {"tags": [IGNORED]} if IGNORED in cell["metadata"].get("tags", ()) else {}
        added = MasterCell(number, kind, source, handout, role, metadata, cell["attachments"])
        self._master.cells.append(added)
        if is_answer:
            self._answer.append(added)

    def _end_question(self, number: int) -> None:
        settings, where = self._settings, self._begun_at
        if "name" not in settings:
            raise RubricError(where, "the question has no name")
        name, cells, questions = str(settings["name"]), self._master.cells, self._master.questions
        if self._cases:
            questions.append(otter_tests.question(settings, self._cases, number, where))
            check = f"grader.check({json.dumps(name)})"
            if settings.get("check_cell", True):
                cells.append(MasterCell(number, "code", check, check, "test"))
            elif cells:  # as in otter, the question's last cell is tagged instead
                cells[-1] = cells[-1]._replace(metadata={"otter": {"tests": [name]}})
        elif settings.get("manual") and (points := settings.get("points")):
            if not otter_tests.is_points(points):
                raise RubricError(where, "points must be a number, 0 or more")
            answer = [cell.number for cell in self._answer]
            questions.append(MasterQuestion(name, number, points, answer=answer))
            cells.append(MasterCell(number + 1, "markdown", ANSWER_END, ANSWER_END))
        self._cases, self._answer = [], []


def _without_solutions(source: str, where: str) -> str:
    lines = []
    is_inside = False
    for line in source.split("\n"):
        end = line.rstrip()
        if end.endswith(("# SOLUTION NO PROMPT", "# BEGIN PROMPT", "# END PROMPT", "# SEED")):
            continue
        if is_inside:
            is_inside = not end.endswith("# END SOLUTION")
        elif end.endswith("# END SOLUTION"):  # a mistyped beginning would hand the solution out
            raise RubricError(where, "`# END SOLUTION` has no `# BEGIN SOLUTION`")
        elif begin := re.match(r"(\s*)# BEGIN SOLUTION( NO PROMPT)?", line):
            is_inside = True
            lines += [] if begin[2] else [f"{begin[1]}..."]
        elif solution := re.match(r"(\s*)(.*)# ?SOLUTION", line):
            lines.append(solution[1] + _placeholder(solution[2]))
        else:
            lines.append(line)
    return "\n".join(lines)


def _placeholder(code: str) -> str:
    """`x = ...` for `x = 1`, and `...` for a line that is no assignment."""
    for sign in re.finditer("=(?!=)", code):
        blank = f"{code[: sign.end()]} ..."
        match statements_of(blank):
            case [ast.Assign()]:
                return blank
    return "..."


def _boundary(cell: dict[str, Any]) -> tuple[str, str] | None:
    found = _BOUNDARY.match(cell["source"]) if cell["cell_type"] == "raw" else None
    return found and (found[1].lower(), found[2].lower())


def _with_boundary_cells(cells: Cells) -> Iterator[tuple[int, dict[str, Any]]]:
    """The notebook in the current form, where each `# BEGIN` and `# END` is a raw cell.

    The older form has no ends. There a question is a prompt, one answer and the tests after it.
    """
    state = ""  # "asked" and then "answered", inside a question of the older form
    number, is_in_question = 0, False
    for number, cell in cells:
        source, is_prose = cell["source"], cell["cell_type"] == "markdown"
        if re.match(r"##\s*ignore\s*##|#\s*ignore", source, re.I):
            continue
        old = _OLD_FENCE.search(source) if is_prose else None
        is_test = not is_prose and (
            _OLD_TEST.match(source) or otter_tests.TEST_CONFIG.match(source)
        )
        is_solution = is_prose and _OLD_SOLUTION.search(source)
        if (state == "answered" and not is_test and not is_solution) or (state and old):
            yield number - 1, _raw("# END QUESTION")
            state, is_in_question = "", False
        pieces = [cell]
        if old and old[1] == "ASSIGNMENT":
            pieces = [_raw(f"# ASSIGNMENT CONFIG\n{old[2]}")]
        elif old:
            text = cell | {"source": _OLD_FENCE.sub("", source).strip()}
            pieces, state = [_raw(f"# BEGIN QUESTION\n{old[2]}"), text], "asked"
        elif state:
            block = "TESTS" if is_test else "PROMPT" if is_prose and not is_solution else "SOLUTION"
            pieces = [_raw(f"# BEGIN {block}"), cell, _raw(f"# END {block}")]
            state = "asked" if block == "PROMPT" else "answered"
        elif is_solution and not is_in_question:
            pieces = []
        elif is_prose and len(parts := _FENCE.split(source)) > 1:
            pieces = [
                _raw(part) if index % 2 else cell | {"source": part.strip()}  # odd ones were fenced
                for index, part in enumerate(parts)
                if part.strip()
            ]
        yield from ((number, piece) for piece in pieces)
        for edge, block in filter(None, map(_boundary, pieces)):
            is_in_question = edge == "begin" if block == "question" else is_in_question
    if state:
        yield number, _raw("# END QUESTION")


def _raw(source: str) -> dict[str, Any]:
    return {"cell_type": "raw", "source": source, "metadata": {}, "attachments": {}}
