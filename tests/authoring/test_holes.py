"""`verify` reports what a student could get away with, and nothing else."""

import textwrap

import pytest

from grader.authoring.cache import draw
from grader.authoring.course import Assignment
from grader.authoring.verify import prove

IMPORTS = "from hypothesis import strategies as st\nfrom grader.rubric import *\n"


def assignment(folder, solution, rubric, stub="def f(x): ..."):
    hw = Assignment(folder, "hw")
    texts = {hw.stub: stub, hw.solution: solution, hw.rubric: IMPORTS + textwrap.dedent(rubric)}
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
    return hw


SOLUTION = """
def double(x): return 2 * x
def keep(items): return [item for item in items if item < 100]
def more(x): return x > 0
class Box:
    def __init__(self): self.size = 0
    def add(self, n): self.size += n
"""
LAZY = """
numbers = st.integers(1, 50)
def ask(spec, *strategies):
    spec.random(*strategies, draws=20)

@question(points=1)
def in_place(items): items.sort()
ask(in_place, st.lists(numbers))

@question(points=1)
def only_an_edge(x): return None if x else 1 / x
only_an_edge.edge("zero", lambda x: x == 0, example=(0,), raises=ZeroDivisionError)
ask(only_an_edge, numbers)

@question(points=1)
def narrow(x): return "small" if x < 100 else "large"
ask(narrow, numbers)

@question(points=1)
def larger(a, b): return max(a, b)
ask(larger, numbers, st.integers(60, 99))

@question(points=1)
def all_public(x): return x * x
all_public.example(3)
all_public.example(4)

@question(points=1)
def nearly_public(x): return x * x
nearly_public.example(3)
nearly_public.hidden(0)

@question(points=1, check=lambda y, x: None if y % x == 0 else "No multiple.")
def multiple(x): return 2 * x
ask(multiple, numbers)

@question(points=1, check=lambda y, x: "Not the root." if abs(y * y - x) > 1e-6 else None)
def root(x): return x**0.5
ask(root, numbers)

@probe(points=1)
def filtered(student, items): yield student.keep(items)
ask(filtered, st.lists(numbers))

@probe(points=1)
def echoed(student, x):
    yield x
    yield student.more(x)
ask(echoed, numbers)

@probe(points=1)
def unread(student, n):
    student.Box().add(n)
    yield n
ask(unread, numbers)

@probe(points=1)
def sound_class(student, n):
    box = student.Box()
    box.add(n)
    yield box.size
ask(sound_class, numbers)

@probe(points=1, seconds=0.05)
def sound_loop(student, x):
    while student.double(x) != 2 * x:
        pass
    yield x
ask(sound_loop, numbers)

@question(points=1, check=lambda y, x: None if abs(y * y - x) < 1e-6 else "Not the root.")
def sound_check(x): return x**0.5
ask(sound_check, numbers)

@question(points=1)
def sound_secret(file): return 77
sound_secret.hidden("data.csv")

@variable(points=1)
def sound_zero(): return 0
"""


def test_each_lazy_answer_that_earns_marks_is_named_and_no_sound_question_is_accused(tmp_path):
    drawn = draw(assignment(tmp_path, SOLUTION, LAZY), 0, for_verify=True)
    assert drawn.problems == ()
    found = {name: p.lazy_answer.partition(" earns")[0] for name, p in drawn.to_verify.items()}
    assert {name: text.removeprefix("an answer that ") for name, text in found.items() if text} == {
        "in_place": "does nothing",
        "only_an_edge": "does nothing",
        "narrow": "always gives 'small'",
        "larger": "always gives its argument number 2",
        "all_public": "a table of the public examples",
        "nearly_public": "a table of the public examples, with 0 for any other case,",
        "multiple": "always gives 0",
        "root": "always gives float('nan')",
        "filtered": "always gives its argument number 1",
        "echoed": "always gives 1",
        "unread": "does nothing",
    }


ROOT = """
def f(x):
    guess = x
    for _ in range(300):
        guess = (guess + x / guess) / 2
    return guess
"""
ROOT_RUBRIC = """
@question(points=1)
def f(x): return x**0.5
f.example(9)
f.hidden(2)
"""


def test_a_harmless_mutant_is_listed_and_unused_or_given_code_is_left_alone(tmp_path):
    unused = "def demo(): return f(2) + 1\nif __name__ == '__main__':\n    print(demo() * 2)"
    rubric = f"{ROOT_RUBRIC}f.random(st.integers(1, 10**6), draws=5)"
    given = "def half(y, digits=12): return round(y / 2, digits)\n"
    solution = ROOT.replace("(guess + x / guess) / 2", "half(guess + x / guess)") + given + unused
    proof = prove(assignment(tmp_path, solution, rubric, f"{given}def f(x): ..."), 0)
    assert proof.misses == []
    assert [note.rpartition(": ")[2] for note in proof.notes] == [
        "for _ in range(301):",
        "for _ in range(299):",
    ]
    assert all("solution.py:4: probably equivalent" in note for note in proof.notes)


def test_without_random_cases_a_survivor_needs_a_waiver_and_a_stale_one_does_no_harm(tmp_path):
    waivers = "f.waive('for _ in range(301):', reason='converged')\nf.waive('gone', reason='old')"
    proof = prove(assignment(tmp_path, ROOT, ROOT_RUBRIC + waivers), 0)
    [miss], [note] = proof.misses, proof.notes
    assert "Add random cases" in miss
    assert miss.endswith("- for _ in range(300):\n+ for _ in range(299):")
    assert "`gone`; remove the waiver" in note
    assert proof.rows["f"].waived == 1


@pytest.mark.parametrize("is_mended", [False, True])
def test_a_wrong_survivor_is_reported_with_the_case_that_shows_it(tmp_path, is_mended):
    rubric = (
        """
        @question(points=1)
        def f(x): return x >= 18
        f.example(3)
        f.hidden(17)
        f.hidden(19)
        f.random(st.integers(0, 99), draws=1)
        """
        + "f.hidden(18)" * is_mended
    )
    misses = prove(assignment(tmp_path, "def f(x): return x >= 18", rubric), 0).misses
    assert len(misses) == (0 if is_mended else 2)
    assert all("For f(18) it gives False, where True is right." in miss for miss in misses)
