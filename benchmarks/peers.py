"""otter-grader and nbgrader on our cases. Their grades are checked, so no failure is timed."""

import csv
import json
import subprocess
import sys
import time
import zipfile
from pathlib import Path

from benchmarks.classes import Student
from grader.portable.plain import Raised
from grader.portable.show import literal
from grader.records.suite import Suite
from grader.scoring.key import Key, keys

BIN = Path(sys.executable).parent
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


def _assertions(key: Key) -> str:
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


def otter_api(autograder: Path, sample: list[Student], folder: Path) -> float:
    """Seconds a submission, with otter imported and its first call not counted."""
    from otter.api import grade_submission

    notebook, times = folder / "otter.ipynb", []
    for student in [sample[0], *sample]:
        notebook.write_text(student.notebook())
        started = time.perf_counter()
        result = grade_submission(str(notebook), str(autograder), quiet=True)
        times.append(time.perf_counter() - started)
        assert (result.total == result.possible > 0) == student.is_right
    return sum(times[1:]) / len(sample)


def otter_run(autograder: Path, notebook: Path, folder: Path) -> list[str | Path]:
    return [BIN / "otter", "run", "--no-logo", "-a", autograder, "-o", folder, notebook]


def nbgrader(suite: Suite, sample: list[Student], folder: Path) -> float:
    """Seconds a submission, all in one `nbgrader autograde`."""

    def run(*arguments: str) -> None:
        subprocess.run([BIN / "nbgrader", *arguments], cwd=folder, check=True, capture_output=True)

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
    run("generate_assignment", "work")
    released = json.loads((folder / "release/work/work.ipynb").read_text())["cells"][-len(tests) :]
    for number, student in enumerate(sample):
        write(folder / f"submitted/{number:05}/work/work.ipynb", student, released)
    started = time.perf_counter()
    run("autograde", "work")
    seconds = time.perf_counter() - started
    run("export")
    with (folder / "grades.csv").open() as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["student_id"])
    assert [float(row["score"]) == len(tests) for row in rows] == [s.is_right for s in sample]
    return seconds / len(sample)
