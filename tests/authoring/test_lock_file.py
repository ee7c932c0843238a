"""A class's cases change when the code that makes them does, and at no other time."""

import shutil

import pytest

from grader.authoring import cache
from grader.authoring.course import Assignment
from tests.support import edit

RUBRIC = '''
from hypothesis import strategies as st
from grader.rubric import question
from solutions.shared import up_to

WORDS = open("words.txt").read().split()

def add_cases(spec, most):
    spec.random(up_to(most), draws=9)

@question(points=1)
def double(x): return 2 * x
add_cases(double, 9000)

@double.misconception(credit=0.5)
def squared(x):
    """Not times itself."""
    return x * x

@question(points=1)
def shout(word): return word.upper()
shout.random(st.lists(st.sampled_from(WORDS), min_size=3).map(" ".join), draws=9)

@question(points=1)
def size(data): return len(data)
size.large(lambda rng: (rng.bytes(9),), lambda rng: (rng.bytes(200_000),))
'''
# As another release of each library would, it makes the same seed draw other cases.
UPGRADE = """exec('''
import hypothesis, numpy.random as r
hypothesis.seed = lambda seed, real=hypothesis.seed: real("another")
r.default_rng = lambda seed, real=r.default_rng: real(7)
''', {})"""


def cases(course, seed=0):
    drawn = cache.draw(Assignment(course, "hw"), seed)
    assert drawn.problems == ()
    return {q.name: [case.arguments for case in q.cases] for q in drawn.suite.questions}


def changed(before, after):
    return {name for name in before if before[name] != after[name]}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    for name, text in {
        "assignments/hw/hw.py": "",
        "assignments/hw/words.txt": "a b c",
        "solutions/hw/rubric.py": RUBRIC,
        "solutions/shared.py": "import hypothesis.strategies as s\n"
        "def up_to(n): return s.integers(3, n)",
    }.items():
        (course / name).parent.mkdir(parents=True, exist_ok=True)
        (course / name).write_text(text)
    return course, cases(course)


@pytest.fixture
def copy(original, tmp_path):
    """The course as a colleague checks it out, on a machine with other libraries."""
    course = shutil.copytree(original[0], tmp_path / "course")
    edit(course / "solutions/hw/rubric.py", "WORDS = ", f"{UPGRADE}\nWORDS = ")
    return course


def test_upgrades_and_other_edits_change_only_what_is_too_large_to_commit(original, copy):
    rubric, lock = copy / "solutions/hw/rubric.py", copy / "solutions/hw/cases-0.lock"
    edits = {"Not times": "Never times", "0.5": "0.25", "points=1": "points=77", "2 * x": "x + x"}
    for old, new in edits.items():
        edit(rubric, old, new)
    kept, before, after = lock.read_bytes(), original[1], cases(copy)
    assert changed(before, after) == {"size"}
    assert after["size"][0] == before["size"][0]
    assert lock.read_bytes() == kept
    assert len(kept) < 1000


@pytest.mark.parametrize(
    ("file", "old", "new", "question"),
    [
        ("solutions/hw/rubric.py", "9000", "8000", "double"),
        ("solutions/shared.py", "(3,", "(4,", "double"),
        ("assignments/hw/words.txt", "c", "d", "shout"),
    ],
)
def test_an_edited_strategy_is_drawn_again_and_no_other(original, copy, file, old, new, question):
    edit(copy / file, old, new)
    assert changed(original[1], cases(copy)) - {"size"} == {question}


def test_a_course_that_cannot_be_written_keeps_its_cases_on_this_machine(original, tmp_path):
    course = shutil.copytree(original[0], tmp_path / "course")
    rubric = course / "solutions/hw/rubric.py"
    # File modes would not stop root.
    refuse = (
        "import os\ndef no(a, b, real=os.replace): real(a, b if 'cases-' not in str(b) else '')\n"
    )
    rubric.write_text(f"{refuse}os.replace = no\n{RUBRIC}")
    before = cases(course, seed=1)
    assert changed(original[1], before) == {"double", "shout", "size"}
    assert {path.name for path in rubric.parent.iterdir()} == {"rubric.py", "cases-0.lock"}
    edit(rubric, "WORDS = ", f"{UPGRADE}\nWORDS = ")
    assert cases(course, seed=1) == before


def test_a_damaged_lock_file_is_named_and_left_alone(copy):
    (lock := copy / "solutions/hw/cases-0.lock").write_text("<<<<<<< HEAD")
    [problem] = cache.draw(Assignment(copy, "hw"), 0).problems
    assert problem.startswith("solutions/hw/cases-0.lock: it is damaged")
    assert lock.read_text() == "<<<<<<< HEAD"
