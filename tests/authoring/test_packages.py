"""The package that docs/authoring.md builds, from `verify` to its marks."""

import sys
from pathlib import Path
from types import ModuleType

import pytest

from grader.authoring.cache import load_suite
from grader.authoring.course import Course
from grader.authoring.earlier_answers import with_earlier_answers
from grader.authoring.verify import prove
from grader.errors import GraderError
from grader.grading.submission import SubmissionGrader
from grader.operations.gradescope.export import autograder
from grader.operations.release import handout
from grader.records.suite import Question
from grader.records.work import Student
from grader.runtime.probe import calling
from grader.submissions.entries import OnDisk
from grader.submissions.reading import read_work
from grader.submissions.submission import Submission, as_project
from tests.authoring.test_guide import FILES
from tests.handout.student import failing, run_pytest
from tests.handout.test_gradescope import Container
from tests.handout.test_notebook import execute
from tests.support import marks, scores

STUB, RIGHT = (
    {path.removeprefix(folder): text for path, text in FILES.items() if path.startswith(folder)}
    for folder in ("assignments/nets/", "solutions/nets/")
)
del RIGHT["rubric.py"]
WRONG_RELU = RIGHT | {"tiny/layers.py": RIGHT["tiny/layers.py"].replace("maximum", "minimum")}
LOOSE = {Path(path).name: text for path, text in RIGHT.items()}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


@pytest.fixture(scope="module")
def nets(tmp_path_factory):
    return Course(write(tmp_path_factory.mktemp("course"), FILES)).assignment("nets")


@pytest.fixture(scope="module")
def suite(nets):
    return load_suite(Course(nets.course), "nets")


@pytest.fixture(scope="module")
def grade(suite):
    def grade(folder):
        submission = Submission(Student("ann"), as_project(OnDisk.named([folder], frozenset())))
        return grader.grade(read_work(submission, "nets", suite.answer_names))

    with SubmissionGrader(suite) as grader:
        yield grade


def test_it_verifies_with_mutants_of_its_modules(nets):
    proof = prove(nets, seed=0)
    assert (proof.misses, proof.notes) == ([], [])
    assert proof.rows["relu"].mutants.good == 2


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (STUB | RIGHT, [1, 2]),
        (RIGHT, [1, 2]),
        ({f"hw/{path}": text for path, text in RIGHT.items()}, [1, 2]),
        (LOOSE, [1, 2]),
        ({"nets.py": STUB["nets.py"], "layers-1.py": LOOSE["layers.py"]}, [1, 0]),
        (STUB, [0, 0]),
    ],
    ids=["whole", "modules", "in a folder", "loose", "uploaded again", "untouched"],
)
def test_it_is_graded_however_it_is_handed_in(grade, tmp_path, files, expected):
    assert scores(grade(write(tmp_path, files))) == expected


def test_a_mistake_in_one_module_costs_once(grade, tmp_path):
    result = grade(write(tmp_path, STUB | WRONG_RELU))
    assert scores(result) == [0, 2]
    assert "`relu`" in marks(result)["net"].hint


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("from .tools import *", "twice"),
        ("from . import tools", "tools.twice"),
        ("import p.tools", "p.tools.twice"),
        ("import p.tools as t", "t.twice"),
        ("from p.tools import twice as double", "double"),
    ],
)
def test_an_earlier_answer_needs_none_of_the_students_modules(line, call):
    solution = {
        "hw.py": "from p.first import f\ndef g(x): return f(x) + 1",
        "p/first.py": f"{line}\ndef f(x): return {call}(x)",
        "p/tools.py": "def twice(x): return 2 * x",
    }
    questions = [Question(name, calling(name)) for name in "fg"]
    earlier = with_earlier_answers(questions, solution, {})[1].earlier["f"]
    module = sys.modules["earlier_f"] = ModuleType("earlier_f")
    exec(earlier, vars(module))
    assert (module.f(4), hasattr(module, "g")) == (8, False)

    solution["p/other.py"] = "def twice(x): return x + x"
    assert with_earlier_answers(questions, solution, {})[1].earlier == {"f": ""}


def test_the_handout_checks_the_modules_and_packs_them(nets, suite, grade, tmp_path):
    home = write(tmp_path / "home", handout(nets, suite))
    assert "`tiny/layers.py`, `tiny/models/net.py`" in (home / "README.md").read_text()
    assert failing(run_pytest(home)[1]) == {"relu", "net"}
    assert not failing(run_pytest(write(home, RIGHT))[1])

    assert "net results: All test cases passed!" in execute(home / "nets.ipynb", home)
    [exported] = home.glob("*.zip")
    assert scores(grade(write(tmp_path / "in", {"ann.zip": exported.read_bytes()}))) == [1, 2]


def test_a_solved_module_is_not_released(suite, tmp_path):
    leaked = {"assignments/nets/tiny/models/net.py": RIGHT["tiny/models/net.py"]}
    course = Course(write(tmp_path, FILES | leaked))
    with pytest.raises(GraderError, match=r"tiny/models/net\.py holds the solution of Net"):
        handout(course.assignment("nets"), load_suite(course, "nets"))


def test_gradescope_gives_the_same_marks(suite):
    container = Container(autograder(suite, "after_published"))
    write(container.root / "submission", WRONG_RELU)
    assert container.run({})["score"] == 2
