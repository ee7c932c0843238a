"""Honest uses of files and libraries work confined, and what they are allowed harms nobody."""

import inspect
import os
import re
import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from grader.grading.submission import SubmissionGrader
from grader.records import codec
from grader.records.suite import Case, Question, Suite
from grader.runtime.imports import imported_modules
from grader.runtime.probe import calling
from grader.sandbox.host import Sandbox
from grader.sandbox.inside.files import MAX_COPIED
from grader.sandbox.policy import Policy
from tests.sandbox import library_uses
from tests.support import RIGHT, marks, scores, script

pytestmark = pytest.mark.usefixtures("landlock")

USES = [use for name, use in vars(library_uses).items() if name.startswith("use_")]


def database(size):
    connection = sqlite3.connect(":memory:")
    connection.execute(f"create table t as select zeroblob({size}) as x")
    return connection.serialize()


DATA = {
    "notes.txt": b"notes",
    "small.db": database(1),
    "large.db": database(MAX_COPIED),
    "large.csv": b"x,y\n" + b"1,2\n" * (MAX_COPIED // 4),
}


@pytest.fixture(scope="module")
def grading(toy_suite):
    question = replace(toy_suite.questions[0], seconds=20)
    packages = ("numpy", "polars")
    suite = replace(toy_suite, questions=(question,), memory_mb=512, data=DATA, packages=packages)
    with SubmissionGrader(suite, Policy()) as grading:
        yield grading


def mark_for(grading, code, call):
    """The mark for an answer that is right if `call` runs through."""
    answer = f"def double(x):\n    if x == 21:\n        {call}\n    return 2 * x"
    imports = "import ctypes, os, shutil\nfrom pathlib import Path"
    return marks(grading.grade(script(imports, RIGHT, code, answer)))["double"]


@pytest.mark.parametrize("use", USES, ids=lambda use: use.__name__)
def test_an_ordinary_use_works_and_leaves_the_courses_data_as_it_was(grading, use):
    mark = mark_for(grading, inspect.getsource(use), f"{use.__name__}()")
    assert mark.score == 1, mark.failure
    stored = grading.sandbox.scratch.data
    assert {name: Path(path).read_bytes() for name, path in stored.items()} == DATA


def test_large_data_is_not_copied_for_reading_and_cannot_be_written_in_place(grading):
    reads = "open('large.csv').read(); assert os.lstat('large.csv').st_size < 1000"
    assert mark_for(grading, "", reads).score == 1
    writes = "open(os.readlink('large.csv'), 'a')"
    assert "PermissionError" in mark_for(grading, "", writes).failure.traceback


@pytest.mark.parametrize(
    "path",
    [f"/proc/{os.getpid()}/cmdline", "/proc/{os.getppid()}/maps", "/proc/self/mountinfo"],
    ids=["the grader", "the server", "itself"],
)
def test_a_child_that_may_read_its_own_memory_map_reads_no_more_of_proc(grading, path):
    call = f"assert sklearn.__version__ and open('/proc/self/maps').read(); open(f'{path}')"
    traceback = mark_for(grading, "import sklearn", call).failure.traceback
    assert re.search(rf"Permission denied: '/proc/\w+/{Path(path).name}'", traceback)
    assert "denied: '/proc/self/maps'" not in traceback


@pytest.mark.parametrize(
    ("argument", "library"),
    [
        ({"rows": (pd.DataFrame({"x": [1]}),)}, "pandas"),
        (pd.Timestamp("2024-01-31"), "pandas"),
        ([np.zeros(2)], "numpy"),
        (np.random.default_rng(0), "numpy.random"),
    ],
)
def test_the_library_of_an_argument_is_not_imported_on_the_students_time(argument, library):
    case = Case(codec.encode([argument]), codec.encode(True), "fixed", None, 0)
    suite = Suite("toy", questions=(Question("f", calling("f"), points=1, cases=(case,)),))
    # The name is reversed, since a library that the work mentions is loaded for that reason.
    is_loaded = f"{library[::-1]!r}[::-1] in sys.modules"
    work = script(f"import sys\ndef f(x, was_loaded={is_loaded}): return was_loaded")
    with SubmissionGrader(suite) as grading:
        assert scores(grading.grade(work)) == [1]


@pytest.mark.parametrize(
    ("code", "modules"),
    [
        ("def f(x):\n    return np.mean(x)", {"numpy"}),
        ("def f(x): return np.mean(x)", {"numpy"}),
        ("f = lambda x: np.mean(x)", {"numpy"}),
        ("print(np.mean([1]))", set()),
    ],
)
def test_the_first_attempt_preloads_what_definitions_use(code, modules):
    assert imported_modules(f"import numpy as np\n{code}", whole=False) == modules


@pytest.mark.parametrize("code", ["%pylab inline", "from pylab import *"])
def test_pylab_is_not_imported_on_the_students_time(code):
    assert "matplotlib" in imported_modules(code, whole=True)


def test_a_student_cannot_choose_what_a_server_imports(grading):
    server_for = grading.sandbox.server_for
    assert server_for({"pytest", "antigravity", "numpy.f2py"}) is server_for({"numpy"})
    assert server_for({"sklearn.tests"}) is server_for({"sklearn.cluster", "scipy"})


def test_a_server_that_starts_beside_a_students_files_reads_no_settings_from_them(grading):
    grading.sandbox.stop_servers()
    (grading.sandbox.scratch.folder / "matplotlibrc").write_text("lines.linewidth: 77")
    call = "import matplotlib; assert matplotlib.rcParams['lines.linewidth'] != 77"
    assert mark_for(grading, "import matplotlib", call).score == 1


def test_the_workers_of_a_run_share_its_data_until_the_last_one_ends(toy_suite):
    policy = Policy(run=os.urandom(16).hex())
    first, second = Sandbox(toy_suite, policy), Sandbox(toy_suite, policy)
    [stored] = {*first.scratch.data.values(), *second.scratch.data.values()}
    first.close()
    assert Path(stored).read_bytes() == toy_suite.data["notes.txt"]
    second.close()
    assert not Path(stored).parent.exists()


def test_a_helper_that_cannot_be_written_whole_is_a_fault_of_the_grader(toy_suite, monkeypatch):
    monkeypatch.setattr("grader.sandbox.scratch.MAX_FILE_SIZE", 10_000)
    with SubmissionGrader(toy_suite) as grading:
        result = grading.grade(script("from helper import *", helper="#" * 20_000 + "\n" + RIGHT))
    assert (result.marks, "File too large" in result.fault) == ((), True)


def test_a_disk_that_is_nearly_full_is_a_fault_of_the_grader(toy_grader, monkeypatch):
    monkeypatch.setattr("grader.sandbox.scratch.MIN_FREE_BYTES", 1 << 70)
    result = toy_grader.grade(script(RIGHT))
    assert (result.marks, "nearly full" in result.fault) == ((), True)
