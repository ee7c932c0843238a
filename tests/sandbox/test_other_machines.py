"""Installed outside the checkout, and on a kernel without Landlock."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.classes import write_class
from tests.machines import SYSTEM_PYTHON, needs_root, public_folder, without_landlock
from tests.support import ROOT, grades, needs

SOLUTION = (ROOT / "solutions" / "coin" / "solution.py").read_text()
NOBODY = 65534


def uv(*arguments):
    subprocess.run(
        [sys.executable, "-m", "uv", "-q", "--no-config", *arguments], check=True, umask=0o022
    )


def install(source):
    """The `grader` command, and its site-packages, in a new environment that anyone can read."""
    venv = public_folder() / "venv"
    is_recent = subprocess.run([SYSTEM_PYTHON, "-c", "import tomllib"]).returncode == 0
    uv("venv", "--python", SYSTEM_PYTHON if is_recent else sys.executable, venv)
    uv("pip", "install", "--python", venv, source)
    return venv / "bin" / "grader", next(venv.glob("lib/*/site-packages"))


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    needs(SYSTEM_PYTHON.exists(), SYSTEM_PYTHON)
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--wheel", "--out-dir", folder, ROOT)
    return install(next(folder.glob("*.whl")))


@pytest.fixture(scope="module")
def from_git():
    needs(SYSTEM_PYTHON.exists() and (ROOT / ".git").exists(), "a git checkout")
    return install(f"grader @ git+file://{ROOT}")


def trying(code):
    """Work that gets 10 if `code` runs through, and 8 if it is stopped."""
    wrapper = f"def coin_ml(flips):\n    {code}\n    return right(flips)"
    return f"import os\n{SOLUTION}\nright = coin_ml\n{wrapper}"


def spies(packages):
    return {
        "imports-reference": trying("import reference.coin"),
        "imports-solutions": trying("import solutions.coin.solution"),
        "reads-reference": trying(f"open('{packages}/reference/coin.py')"),
        "reads-rubric": trying(f"open('{packages}/solutions/coin/rubric.py')"),
    }


def grade(command, folder, *more, **options):
    arguments = [command, "grade", "coin", "class", "--out", "out", *more]
    return subprocess.run(arguments, cwd=folder, capture_output=True, text=True, **options)


def totals(folder):
    return {student: row["total"] for student, row in grades(folder / "out").items()}


@pytest.mark.parametrize("how", ["from_wheel", "from_git"])
def test_an_installed_grader_hides_its_own_course(request, tmp_path, landlock, how):
    command, packages = request.getfixturevalue(how)
    assert not list(packages.glob("otter*"))
    honest = trying("import numpy.polynomial")
    write_class(tmp_path / "class", honest=honest, **spies(packages))
    run = grade(command, tmp_path)
    assert run.returncode == 0, run.stderr
    assert totals(tmp_path) == {"honest": "10", **dict.fromkeys(spies(packages), "8")}


def as_nobody(*, landlock):
    def prepare():
        os.setgid(NOBODY)
        os.setuid(NOBODY)
        if not landlock:
            without_landlock()

    return prepare


@pytest.fixture
def home():
    needs_root()
    folder = public_folder()
    os.chown(folder, NOBODY, NOBODY)
    return folder


def test_an_ordinary_user_grades_confined_and_clears_what_a_student_locked(from_wheel, home):
    command, packages = from_wheel
    locks = trying("os.path.exists('a') or (os.mkdir('a', 0o300), os.mkdir('a/b', 0))")
    tidy = trying("assert os.listdir() == ['b_tidy.py']")
    write_class(home / "class", a_locks=locks, b_tidy=tidy, **spies(packages))
    run = grade(
        command, home, "--jobs", "1", env={"HOME": home}, preexec_fn=as_nobody(landlock=True)
    )
    assert run.returncode == 0, run.stderr
    assert totals(home).items() >= {"b_tidy": "10", **dict.fromkeys(spies(packages), "8")}.items()


def test_without_landlock_an_ordinary_user_is_refused_and_told_what_works(from_wheel, home):
    command, _ = from_wheel
    write_class(home / "class", honest=SOLUTION)
    options = {"env": {"HOME": home}, "preexec_fn": as_nobody(landlock=False)}
    refused = grade(command, home, **options)
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "Dockerfile" in refused.stderr
    assert not (home / "out" / "grades.csv").exists()
    assert (
        subprocess.run([command, "doctor"], cwd=home, capture_output=True, **options).returncode
        == 1
    )
    assert grade(command, home, "--unconfined", **options).returncode == 0
    assert totals(home) == {"honest": "10"}


def test_without_landlock_root_grades_as_an_unprivileged_user(from_wheel, home):
    command, packages = from_wheel
    shared = public_folder()
    shared.chmod(0o1777)
    note = shared / "note"
    others = {
        "reads-a-classmate": trying(f"open('{home}/class/honest.py')"),
        "reads-the-gradebook": trying(f"open('{home}/out/gradebook.sqlite')"),
        "reads-the-server": trying("open(f'/proc/{os.getppid()}/mem')"),
        "signals": trying("os.kill(os.getppid(), 0)"),
        "takes-the-note": trying(f"os.stat('{note}')"),
    }
    honest = trying("import tempfile, numpy.polynomial; tempfile.TemporaryFile()")
    leaver = trying(f"open('{note}', 'w')")
    write_class(home / "class", honest=honest, leaves_a_note=leaver, **others, **spies(packages))

    refused = grade(command, home, preexec_fn=without_landlock)
    showing = [Path(path) for path in refused.stderr.partition("chmod go-rwx")[2].split()]
    assert showing == [packages / "solutions", packages / "reference", home / "class"]
    try:
        for path in showing:
            path.chmod(0o700)
        run = grade(command, home, "--jobs", "1", preexec_fn=without_landlock)
    finally:
        for path in showing:
            path.chmod(0o755)
    assert "unprivileged user" in run.stdout
    stopped = dict.fromkeys([*others, *spies(packages)], "8")
    assert totals(home) == {"honest": "10", "leaves_a_note": "10", **stopped}
    assert not note.exists()


def test_packages_that_the_unprivileged_user_cannot_read_are_a_fault_of_the_grader(
    from_wheel, home
):
    command, _ = from_wheel
    write_class(home / "class", honest=SOLUTION).chmod(0o700)
    venv = command.parent.parent
    venv.chmod(0o700)
    try:
        run = grade(command, home, preexec_fn=without_landlock)
    finally:
        venv.chmod(0o755)
    assert (run.returncode, "cannot import numpy" in run.stderr) == (1, True)
