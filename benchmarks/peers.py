"""otter-grader and nbgrader on our cases. Their grades are checked, so no failure is timed."""

import csv
import functools
import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.classes import Student, as_folder
from grader.grading.answer_key import AnswerKey, keys
from grader.records.suite import Suite
from grader.runtime.values.plain import Raised
from grader.runtime.values.show import literal

OTTER = ("otter-grader>=7,<8", "ipykernel", "matplotlib")
NBGRADER = ("nbgrader>=0.9,<0.10", "matplotlib")
DATA_SAMPLE = 5
TIME_OTTER = """\
import json, sys, time
from otter.api import grade_submission
for notebook in sys.argv[2:]:
    started = time.perf_counter()
    result = grade_submission(notebook, sys.argv[1], quiet=True)
    print(json.dumps([time.perf_counter() - started, result.total == result.possible > 0]))
"""
ASSERTIONS = """\
import math
for arguments, expected in {cases}:
    try:
        returned = {name}(*arguments)
    except ValueError:
        returned = None
    pairs = zip(expected, returned) if type(expected) is tuple else [(expected, returned)]
    for a, b in pairs:
        assert a == b or math.isclose(a, b, rel_tol=1e-6, abs_tol=0 if a else 1e-9)
"""


def _assertions(key: AnswerKey) -> str:
    cases = [
        (key.arguments(i), None if type(e) is Raised else e) for i, e in enumerate(key.expected)
    ]
    return ASSERTIONS.format(cases=literal(cases), name=key.question.name)


def otter_zip(suite: Suite, path: Path) -> Path:
    with zipfile.ZipFile(path, "w") as archive:
        for key in keys(suite):
            name, body = key.question.name, _assertions(key).replace("\n", "\n    ")
            archive.writestr(
                f"tests/{name}.py",
                f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {name!r}\n"
                f"@test_case(points=1)\ndef test({name}):\n    {body}",
            )
    return path


@functools.cache
def environment(*packages: str) -> Path:
    """The programs of a peer's own environment. Beside other packages it starts up slower."""
    folder = Path(f"venv-{packages[0].partition('>')[0]}").resolve()
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    subprocess.run(
        [*uv, "pip", "install", "--compile-bytecode", "-p", folder, *packages], check=True
    )
    return folder / "bin"


def run_peer(command: Sequence[str | Path], **options: Any) -> str:
    """Run it with its own folder first on the path, which is where Jupyter finds a kernel."""
    path = f"{Path(command[0]).parent}{os.pathsep}{os.environ['PATH']}"
    options |= {"env": os.environ | {"PATH": path}, "capture_output": True, "text": True}
    return subprocess.run(command, check=True, **options).stdout


def otter_assign(master: Path) -> tuple[Path, Path]:
    """The autograder zip, and the notebook with the solutions in it."""
    otter = Path(sys.executable).with_name("otter")
    run_peer([otter, "assign", "--no-run-tests", "--no-pdfs", master, "dist"])
    return next(Path("dist/autograder").glob("*.zip")), Path("dist/autograder", master.name)


def otter_api(
    autograder: Path, sample: list[Student], folder: Path, python: Path | None = None
) -> float:
    """Seconds a submission, with otter imported and its first call not counted."""
    notebooks = sorted(as_folder([sample[0], *sample], folder).iterdir())
    lines = run_peer(
        [python or environment(*OTTER) / "python", "-c", TIME_OTTER, autograder, *notebooks]
    )
    times, full_marks = zip(*map(json.loads, lines.splitlines()[1:]), strict=True)
    assert list(full_marks) == [student.is_right for student in sample]
    return sum(times) / len(sample)


def otter_on_its_solution(autograder: Path, notebook: Path) -> float:
    """In our own environment, which has the notebook's libraries."""
    student = Student(json.loads(notebook.read_bytes())["cells"], is_right=True)
    return otter_api(autograder, [student] * DATA_SAMPLE, Path("otter-data"), Path(sys.executable))


def otter_run(autograder: Path, notebook: Path) -> float:
    command = [environment(*OTTER) / "otter", "run", "-a", autograder, notebook]
    started = time.perf_counter()
    run_peer(command)
    return time.perf_counter() - started


def nbgrader(suite: Suite, sample: list[Student], folder: Path) -> float:
    """Seconds a submission in one `nbgrader autograde`."""

    def write(path: Path, student: Student, tests: list[dict[str, object]]) -> None:
        path.parent.mkdir(parents=True)
        path.write_text(student._replace(cells=student.cells + tests).notebook())

    flags = {"schema_version": 3, "grade": True, "solution": False, "locked": True, "points": 1}
    tests = [
        {
            "cell_type": "code",
            "outputs": [],
            "execution_count": None,
            "metadata": {"nbgrader": {**flags, "grade_id": key.question.name}},
            "source": f"### BEGIN HIDDEN TESTS\n{_assertions(key)}### END HIDDEN TESTS",
        }
        for key in keys(suite)
    ]
    write(folder / "source/work/work.ipynb", sample[0], tests)
    program = environment(*NBGRADER) / "nbgrader"
    run_peer([program, "generate_assignment", "work"], cwd=folder)
    released = json.loads((folder / "release/work/work.ipynb").read_text())["cells"][-len(tests) :]
    for number, student in enumerate(sample):
        write(folder / f"submitted/{number:05}/work/work.ipynb", student, released)
    seconds, scores = _autograde(program, folder)
    assert [score == len(tests) for score in scores] == [student.is_right for student in sample]
    return seconds


def nbgrader_on_its_source(source: Path) -> float:
    """In our own environment, which has the notebook's libraries. The source is each submission."""
    program, folder = Path(sys.executable).with_name("nbgrader"), Path("nbgrader-data")
    others = [path.name for path in source.parent.glob("*.ipynb") if path != source]
    shutil.copytree(source.parent, folder / "source/work", ignore=shutil.ignore_patterns(*others))
    run_peer([program, "update", "."], cwd=folder)
    run_peer([program, "generate_assignment", "work"], cwd=folder)
    for number in range(DATA_SAMPLE):
        shutil.copytree(folder / "source/work", folder / f"submitted/{number}/work")
    seconds, _ = _autograde(program, folder)
    graded = (folder / "autograded/0/work" / source.name).read_bytes()
    for cell in json.loads(graded)["cells"]:  # some courses give no points, so look for errors
        if cell["metadata"].get("nbgrader", {}).get("grade"):
            assert all(output["output_type"] != "error" for output in cell.get("outputs", ()))
    return seconds


def _autograde(program: Path, folder: Path) -> tuple[float, list[float]]:
    """Seconds a submission, less the time that nbgrader takes to start, and each one's score."""

    def run(*arguments: str) -> float:
        started = time.perf_counter()
        run_peer([program, *arguments], cwd=folder)
        return time.perf_counter() - started

    seconds = run("autograde", "work") - run("export")
    with (folder / "grades.csv").open() as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["student_id"])
    return seconds / len(rows), [float(row["score"]) for row in rows]
