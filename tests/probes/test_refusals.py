"""A rubric that cannot work as written is refused with its file and line."""

import re

import pytest

from grader.authoring.cache import draw
from grader.authoring.verify import prove
from tests.probes.recipes import write_course

SOLUTION = (
    "def mean(xs):\n    return sum(xs) / len(xs)\nlog = [open('answers.txt', 'w').write('4')]"
)
STUB = "def mean(xs):\n    raise NotImplementedError\n"
IMPORTS = "from grader.rubric import *\n"
MEAN = "@question(points=1)\ndef mean(xs): return sum(xs) / len(xs)\nmean.example([1])\n"


def problems(folder, rubric):
    """Each by the source line that it names."""
    course = write_course(folder, "hw", STUB, SOLUTION, IMPORTS + rubric)
    lines = (IMPORTS + rubric).split("\n")
    found = (
        re.fullmatch(r"solutions/hw/rubric.py:(\d+): (.*)", problem)
        for problem in draw(course.assignment("hw"), 0).problems
    )
    return [(lines[int(each[1]) - 1].strip(), each[2]) for each in found]


@pytest.mark.parametrize(
    ("rubric", "line", "says"),
    [
        (MEAN + MEAN.replace("(xs):", "(xs) :"), "def mean(xs) :", "declared twice"),
        (MEAN + "@mean.misconception()\ndef mean(x): 'Hint.'", "def mean(x)", "would hide"),
        (MEAN + "first = mean\n" + MEAN.replace("=1", "=2"), "@question", "twice"),
        ("@probe(points=1)\ndef p(xs): return 1", "@probe", "first parameter"),
    ],
)
def test_no_question_is_lost_to_a_name(tmp_path, rubric, line, says):
    [(named, message)] = problems(tmp_path, rubric)
    assert named.startswith(line) and says in message


def test_a_probe_takes_along_only_what_is_public_and_can_travel(tmp_path):
    rubric = f"""{MEAN}
import threading, scipy
from solutions.hw.solution import mean as right
LOCK = threading.Lock()
@probe(points=1)
def a(student):
    return student.mean([1]) - mean([1])
@probe(points=1)
def b(student):
    return student.mean([2]) - right([2])
@probe(points=1)
def c(student):
    with LOCK: return student.mean([3])
@probe(points=2)
def d(student): return student.mean([scipy.__name__ > ""])
@probe(points=3)
def e(student): return student.median
@probe(points=1)
def f(student, xs): return student.mean(xs)
f.example(LOCK)
@written(points=4)
def g(): "Why?"
@probe(points=5)
def h(student): return student.log.pop()
"""
    expected = [
        ("return student.mean([1]) - mean([1])", "write `student.mean`"),
        ("return student.mean([2]) - right([2])", "from solutions/"),
        ("with LOCK: return student.mean([3])", "cannot be taken along"),
        ("@probe(points=2)", "needs scipy, so declare"),
        ("@probe(points=3)", "the solution has no `median`"),
        ("f.example(LOCK)", "cannot be sent"),
        ("@written(points=4)", "no room for g"),
        ("@probe(points=5)", "it changes `log`"),
    ]
    for (named, message), (line, says) in zip(problems(tmp_path, rubric), expected, strict=True):
        assert named == line and says in message
    assert not list(tmp_path.rglob("answers.txt")), "the solution ran in a copy"


def test_a_probe_takes_along_helpers_classes_constants_and_closures(tmp_path):
    rubric = """
import functools, numpy as np
from math import pi as half_turn
GRID = np.arange(3)
class Box:
    size = 2
    def __iter__(self): return iter(GRID * self.size)
@functools.cache
def twice(x): return 2 * x
def make(offset):
    @probe(points=1)
    def p(student):
        "A title."  # the answer is 42
        return student.mean([twice(x) + offset + half_turn * 0 for x in Box()])
    p.example(expect=9)
    return p
asked = make(5)
"""
    drawn = draw(write_course(tmp_path, "hw", STUB, SOLUTION, IMPORTS + rubric).assignment("hw"), 0)
    assert drawn.problems == ()
    assert "42" not in drawn.suite.questions[0].probe.source


def test_verify_refuses_what_doing_nothing_passes_and_names_a_verdict(tmp_path):
    body = "def tidy(xs):\n    xs.sort()\n"
    rubric = f"""{IMPORTS}@question(points=1)\n{body}tidy.example([2, 1])
@probe(points=1)
def p(student):
    yield student.tidy(xs := [2, 1])
    yield xs == [1, 2]
"""
    course = write_course(tmp_path, "hw", STUB.replace("mean", "tidy"), body, rubric)
    proof = prove(course.assignment("hw"), 0)
    [miss], [note] = proof.misses, proof.notes
    assert miss.startswith("tidy: an answer that does nothing earns marks")
    assert note.startswith("p: its value number 2 is True on every case")
