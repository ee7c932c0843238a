"""Turning an otter or nbgrader assignment into a suite."""

import importlib.metadata
import importlib.util
import re
import sys
from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from grader.authoring.cache import Draw
from grader.authoring.course import Assignment
from grader.authoring.rubric_errors import RubricError
from grader.authoring.sources import nbgrader, otter
from grader.authoring.sources.added_rubric import with_rubric
from grader.authoring.sources.master import (
    MEMORY_MB,
    Imported,
    Master,
    MasterQuestion,
    read_notebook,
)
from grader.authoring.sources.notebook_tests import NotebookTests
from grader.authoring.sources.solution_run import check_solution
from grader.authoring.sources.written_answers import written_answer
from grader.records.imported import ImportedNotebook
from grader.records.suite import Question, Suite
from grader.runtime.cells import IGNORED, Cell
from grader.runtime.probe import Probe

_DISTRIBUTIONS = {  # what to install, where that differs from the name imported
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "nose": "pynose",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
}
# A line for pip that holds on every machine: not conda's `zlib=1.2`, nor one with a `;` marker.
_REQUIREMENT = re.compile(r"(\w[\w.-]*)\s*(([\[<>!~]|==)[^;]*)?")
_ONLY_FOR_JUPYTER = re.compile(r"(otter|jupyter|notebook|nb|ipykernel|pip$).*", re.IGNORECASE)


def draw(assignment: Assignment, seed: int, for_verify: bool) -> Draw:
    assert assignment.source
    course = read(assignment.source)
    files = course.files | course.grading_files
    questions: list[Question] = []
    notebooks, modules = [], set()
    for master in course.masters:
        tests = NotebookTests(master, course)
        questions += [_question(q, master, tests, course.seconds) for q in master.questions]
        notebooks.append(_notebook(master, course))
        modules |= tests.modules
    names = [question.name for question in questions]
    if not names:
        raise RubricError(assignment.source.name, "it has no question with tests or points")
    if twice := [name for name in names if names.count(name) > 1]:
        raise RubricError(assignment.source.name, f"two questions are named {twice[0]}")
    handout = [cell for master in course.masters for cell in master.cells if cell.handout]
    code = tuple(Cell(cell.number, cell.handout or "") for cell in handout if cell.kind == "code")
    suite = Suite(
        assignment.name,
        assignment.name,
        seed,
        tuple(questions),
        packages=_packages(modules, course, assignment.source),
        memory_mb=MEMORY_MB,
        setup_seconds=course.seconds,
        stub="\n".join(cell.source for cell in code),
        stub_cells=code,
        handout_prose=tuple(cell.handout or "" for cell in handout if cell.kind != "code"),
        data=files,
        locked=tuple(files),
        notebooks=tuple(notebooks),
    )
    drawn = with_rubric(suite, course, assignment, for_verify)
    if drawn.problems:
        return drawn
    suite, problems = check_solution(drawn.suite, course)
    return replace(drawn, suite=suite, problems=tuple(problems))


def read(path: Path) -> Imported:
    if path.suffix.lower() == ".zip":
        return otter.read_autograder(path)
    paths = sorted(path.glob("*.ipynb")) if path.is_dir() else [path]
    notebooks = {each: read_notebook(each) for each in paths}
    masters = [each for each, cells in notebooks.items() if otter.is_master(cells)]
    # A course that moved to otter keeps nbgrader's metadata.
    if not masters and any(map(nbgrader.is_source, notebooks.values())):
        return nbgrader.read_source(notebooks)
    if len(masters) == 1:
        return otter.read_master(masters[0], notebooks[masters[0]])
    if masters:
        raise RubricError(
            path.name, f"it holds several assignments; name one, such as {masters[0]}"
        )
    raise RubricError(
        path.name,
        "it has no otter or nbgrader question; name the notebook that has the solutions",
    )


def _question(
    question: MasterQuestion, master: Master, tests: NotebookTests, seconds: float
) -> Question:
    if not question.tests:
        written = written_answer(question, master)
        return Question(question.name, Probe("", ()), points=question.points, written=written)
    return Question(
        question.name,
        Probe(tests.imports, tests.needs(question), in_place=True),  # imports get preloaded
        points=question.points,
        seconds=seconds,
        tests=tuple(tests.split(question, test) for test in question.tests),
        all_or_nothing=question.all_or_nothing,
    )


def _notebook(master: Master, course: Imported) -> ImportedNotebook:
    names = tuple(question.name for question in master.questions)
    if course.tool == "otter":
        tags = {name: name for name in names}
        return ImportedNotebook(
            "otter", master.file, names, tags, {}, {IGNORED: ""}, **course.settings
        )
    at = {question.cell: question.name for question in master.questions}
    tests = [(cell, (cell.handout or "").strip()) for cell in master.cells if cell.role == "test"]
    uses = Counter(text for _, text in tests)
    locked = (cell for cell in master.cells if (cell.role, cell.kind) == ("locked", "code"))
    return ImportedNotebook(
        "nbgrader",
        master.file,
        names,
        {cell.tag: at[cell.number] for cell, _ in tests},
        {text: at[cell.number] for cell, text in tests if text and uses[text] == 1},
        {cell.tag: cell.solution for cell in locked if cell.tag},
    )


def _packages(modules: set[str], course: Imported, source: Path) -> tuple[str, ...]:
    """The third-party packages among these modules. Raises an error if any is not installed."""
    paths = (*course.files, *course.grading_files, *(path.name for path in source.parent.iterdir()))
    own = {part.removesuffix(".py") for path in paths for part in path.split("/")}
    packages = sorted(modules - own - sys.stdlib_module_names - {"otter"})
    missing = [_DISTRIBUTIONS.get(p, p) for p in packages if not importlib.util.find_spec(p)]
    for line in course.requirements:
        found = _REQUIREMENT.fullmatch(line.partition("#")[0].strip())
        if found and not _ONLY_FOR_JUPYTER.match(found[1]):
            name = _DISTRIBUTIONS.get(found[1], found[1])  # pip no longer installs `sklearn`
            is_here = any(any(importlib.metadata.distributions(name=n)) for n in (name, found[1]))
            missing += [] if is_here else [name]
    if missing:
        command = f"{sys.executable} -m pip install {' '.join(dict.fromkeys(missing))}"
        raise RubricError(source.name, f"it needs what is not installed here; run `{command}`")
    return tuple(packages)
