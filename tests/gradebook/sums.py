"""A synthetic class for the `sums` assignment.

`python -m tests.gradebook.sums GRADER` plays a week with that `grader` command and keeps the
gradebook and grades.csv in format_1/. Those files were written by the release ba2b09a.
"""

import csv
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

COURSE = Path(__file__).with_name("course")
FORMAT_1 = Path(__file__).with_name("format_1")
RIGHT, SKIPS, ZERO = "sum(numbers)", "sum(numbers[1:])", "0"


def source(total=RIGHT, why="It changes nothing."):
    return f"def total(numbers):\n    return {total}\n\nbase = 10\nwhy = {why!r}\n"


def write_download(folder, helper=f"def add(numbers):\n    return {SKIPS}\n"):
    """As Blackboard names it. `cy` is two days late, and `dee` hands in a project."""

    def path(user, day, name):
        return folder / f"Sums_{user}_attempt_2030-02-0{day}-12-00-00_{name}"

    folder.mkdir(exist_ok=True)
    path("ann", 1, "sums.py").write_text(source())
    path("bo", 1, "sums.py").write_text(source(SKIPS))
    path("cy", 3, "sums.py").write_text(source(why="Nothing to add."))
    path("eve", 3, "sums.py").write_text(source(ZERO, "No idea."))
    path("fay", 1, "sums.pdf").write_text("%PDF-1.4")
    path("tester", 1, "sums.py").write_text(source(ZERO))
    with zipfile.ZipFile(path("dee", 1, "project.zip"), "w") as project:
        main = "from lib.adding import add\n" + source("add(numbers)", "Identity.")
        project.writestr("homework/src/sums.py", main)
        project.writestr("homework/src/lib/adding.py", helper)
        project.writestr("homework/src/numbers.csv", "1,2\n")
        project.writestr("homework/README.md", "Mine.\n")
    return folder


def write_folders(root):
    """A class with a folder of late work, mailed work, and a section with another `ann`."""
    paths = ("s1/ann.py", "s1/bo.py", "s1/late/dan.py", "mail/eve/hw1.py", "s2/ann.py", "s2/cy.py")
    for path in (*paths, "fay/src/sums.py"):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(source(ZERO if path == "s2/ann.py" else RIGHT, why=path))


def read_sheet(path):
    with path.open(encoding="utf-16", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def fill_sheet(path, out=None, **marks):
    """Give each named student a (score, comment)."""
    rows = read_sheet(path)
    for row in rows:
        row["score"], row["comment"] = marks.get(row["student"], (row["score"], row["comment"]))
    with (out or path).open("w", encoding="utf-16", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter="\t")
        writer.writeheader()
        writer.writerows(rows)


def play_week(command, folder):
    def grader(line, *more):
        subprocess.run([command, *line.split(), *more], cwd=folder, check=True)

    write_download(folder / "download")
    grader("grade sums download --out out --course", COURSE)
    grader("export written out --out marking.csv")
    marks = {"ann": (2, "Yes."), "bo": (1, "Say more."), "cy": (2, ""), "dee": (1.5, "Terse.")}
    fill_sheet(folder / "marking.csv", **marks)
    grader("mark out marking.csv")
    grader("override out dee 3 --question total --reason Appeal")
    grader("override out fay 0 --reason PDF")
    grader("override out ann 1 --reason Mistake")
    grader("override out ann auto --reason Undone")
    grader("drop out tester")
    grader("late out --due 2030-02-01T23:59 --zone UTC --download-zone UTC --per-day 10")
    grader("late out --extend cy 2030-02-02T23:59")
    FORMAT_1.mkdir(exist_ok=True)
    for name in ("out/gradebook.sqlite", "out/grades.csv", "marking.csv"):
        shutil.copy(folder / name, FORMAT_1)

    write_folders(folder)
    for path in ("s1", "mail/eve/hw1.py", "fay"):
        grader(f"grade sums {path} --out folders --course", COURSE)
    grader("override folders dan 3 --question total --reason Appeal")
    shutil.copy(folder / "folders/gradebook.sqlite", FORMAT_1 / "folders.sqlite")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        play_week(sys.argv[1], Path(scratch))
