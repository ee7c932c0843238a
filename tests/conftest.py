import shutil
from types import SimpleNamespace

import pytest
from hypothesis import settings

from grader.authoring.cache import load_suite
from grader.authoring.course import Course
from grader.cli import main
from grader.grading.submission import SubmissionGrader
from grader.sandbox.policy import Policy, confinement
from tests.support import TOY, needs

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def landlock():
    found = confinement(Policy())
    needs(found.files == "landlock" and found.seccomp, "Landlock and libseccomp")


@pytest.fixture(scope="session")
def toy_suite(own_cache):
    return load_suite(Course(TOY), "toy")


@pytest.fixture(scope="session")
def toy_grader(toy_suite):
    with SubmissionGrader(toy_suite) as grader:
        yield grader


@pytest.fixture
def own_toy(tmp_path):
    """A copy of the toy course that a test may edit."""
    return shutil.copytree(TOY, tmp_path / "course")


@pytest.fixture
def grader(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        capsys.readouterr()
        actual = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert actual == status, out + err
        assert err.count("\n") <= 1, "an error is one line"
        return SimpleNamespace(out=out, err=err)

    return run
