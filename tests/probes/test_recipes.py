"""Each recipe of docs/probes.md, on synthetic answers, in grading and in the self-check."""

import contextlib
import io
import json
import re

import msgspec
import pytest

from grader.authoring.verify import prove
from grader.operations.gradescope import autograder
from tests.handout.student import failing, run_pytest
from tests.probes.recipes import GUIDE, SOLUTION, STUB, grade

PROGRAM = SOLUTION[SOLUTION.index("if __name__") :]

# By question: two right answers that are unlike the solution, then two subtly wrong ones.
ANSWERS = {
    "jar": (
        """
class Full(ValueError): pass
class Jar:
    def __init__(self, n): self._n, self._cookies = n, []
    size = property(lambda self: len(self._cookies))
    def deposit(self, k):
        if k > self._n - self.size: raise Full
        self._cookies += [0] * k
    def withdraw(self, k):
        if k > self.size: raise ValueError
        self._cookies = self._cookies[k:]
""",
        "class Jar(Jar):\n    def __repr__(self): return 'a jar'",
        """
class Jar(Jar):
    def deposit(self, k):
        self.size += k
        if self.size > self.capacity: raise ValueError
""",
        "class Jar(Jar):\n    def withdraw(self, k): self.size = max(0, self.size - 2 * k)",
    ),
    "least_squares": (
        "def fit(m, X, y):\n    m.coef_ = np.linalg.pinv(X) @ y\n    return m\n"
        "LeastSquares.fit = fit",
        "class LeastSquares(LeastSquares):\n"
        "    def predict(self, X): return [sum(row * self.coef_) for row in X]",
        "class LeastSquares(LeastSquares):\n    def fit(self, X, y): super().fit(X, y)",
        "class LeastSquares(LeastSquares):\n    def predict(m, X): return X @ m.coef_[:, None]",
    ),
    "apply": (
        "def apply(f, x, times): return apply(f, f(x), times - 1) if times else x",
        "def apply(f, x, **k):\n    for g in [f] * k['times']: x = g(x)\n    return x",
        "def apply(f, x, n): return apply(f, f(x), n - 1) if n else x",
        "def apply(f, x, times): return f(x) * times",
    ),
    "powers": (
        "import itertools\ndef powers(b): return (b**n for n in itertools.count())",
        "def powers(b):\n    yield 1\n    yield from (b * p for p in powers(b))",
        "def powers(b): return [b**n for n in range(99)]",
        "def powers(b): yield from (b**n for n in range(20))",
    ),
    "sort_in_place": (
        "def sort_in_place(xs): xs[:] = sorted(xs)",
        "def sort_in_place(xs):\n    xs.sort()\n    return xs",
        "def sort_in_place(xs): xs = sorted(xs)",
        "def sort_in_place(xs): return sorted(xs)",
    ),
    "median": (
        "from statistics import median_high as median",
        "def median(xs): return np.sort(xs)[len(xs) // 2]",
        "def median(xs):\n    xs.sort()\n    return xs[len(xs) // 2]",
        "def median(xs): return xs[len(xs) // 2]",
    ),
    "save": (
        "def save(xs, path): np.savetxt(path, xs, fmt='%d')",
        "def save(xs, path): print(*xs, sep='\\n', end='', file=open(path, 'w'), flush=True)",
        "def save(xs, path):\n    with open(path, 'a') as f: print(*xs, sep='\\n', file=f)",
        "def save(xs, path): print(*xs, sep='\\n')",
    ),
    "plot_growth": (
        "def plot_growth(x, y):\n    _, ax = plt.subplots()\n    ax.plot(x, y, 'o-')\n"
        "    ax.set(yscale='log', xlabel='Day ')\n    plt.show()",
        "def plot_growth(x, y):\n    plt.figure()\n    plt.figure()\n    plt.semilogy(x, y)\n"
        "    plt.xlabel('day')\n    plt.close()",
        "def plot_growth(x, y):\n    plt.plot(x, np.log(y))\n    plt.xlabel('day')",
        "def plot_growth(x, y):\n    plt.loglog(y, x)\n    plt.xlabel('day')",
    ),
    "adults": (
        "ADULTS = 'select p.name from people p where not age < 18 order by 1;'",
        "LIMIT = 17\nADULTS = f'SELECT name FROM people WHERE age > {LIMIT} ORDER BY name ASC'",
        "ADULTS = 'SELECT name FROM people WHERE age >= 18'",
        "ADULTS = 'SELECT * FROM people WHERE age >= 18 ORDER BY name'",
    ),
    "sum_of_squares": (
        "def sum_of_squares(xs, f=square): return f(x=np.abs(xs)).sum()",
        "import functools\nsquare = functools.cache(square)",
        "def sum_of_squares(xs): return sum(x * x for x in xs)",
        "def sum_of_squares(xs): return square(0) + sum(x * x for x in xs)",
    ),
    "vending": (
        "paid = 0\nwhile paid < 50:\n    print(f'Due: {50 - paid}  ')\n    paid += int(input())\n"
        "print(f'Change: {paid - 50}\\n')",
        "import sys\ndef main(due=50):\n    print('Due:', due)\n"
        "    due -= int(sys.stdin.readline())\n"
        "    main(due) if due > 0 else sys.stdout.write(f'Change: {-due}')\nmain()\nsys.exit()",
        PROGRAM.replace("-due", "due"),
        PROGRAM.replace('"Due:"', '"Due :"'),
    ),
}


def submission(column):
    return "\n# %%\n".join([SOLUTION.replace(PROGRAM, ""), *(a[column] for a in ANSWERS.values())])


def test_the_recipes_pass_verify(recipes):
    proof = prove(recipes.assignment("recipes"), seed=0)
    assert proof.misses == []
    assert proof.rows["jar"].mutants.good > 5
    assert proof.notes == []


@pytest.mark.parametrize("column", range(4))
def test_right_answers_pass_and_wrong_ones_fail_in_grading_and_at_home(
    recipes_grader, recipes_handout, column
):
    wrong = set(ANSWERS) if column >= 2 else set()
    graded = grade(recipes_grader, submission(column))
    assert {name for name in ANSWERS if graded[name].verdict != "correct"} == wrong
    assert {mark.flag for mark in graded.values()} == {""}, "reading input is no cause for doubt"
    (recipes_handout / "recipes.py").write_text(submission(column))
    assert failing(run_pytest(recipes_handout)[1]) == wrong


def test_gradescope_shows_a_probes_public_steps_and_passes_prose_on(
    recipes_grader, tmp_path, landlock
):
    for folder in ("source", "submission", "results"):
        (tmp_path / folder).mkdir()
    settings = autograder.AutograderSettings(recipes_grader.suite, "after_published")
    (tmp_path / "source" / autograder.AUTOGRADER_CASES).write_bytes(
        msgspec.msgpack.encode(settings)
    )
    (tmp_path / "submission" / "recipes.py").write_text(SOLUTION + ANSWERS["jar"][2])
    autograder.run(tmp_path)
    results = json.loads((tmp_path / "results" / "results.json").read_text())
    outputs = {test["name"]: test["output"] for test in results["tests"]}
    assert results["score"] == 13
    assert "jar = Jar(3)" in outputs["jar (public test)"]
    assert "steady growth" in outputs["why_log"]


def test_the_untouched_stub_is_not_attempted(recipes_grader):
    assert {mark.verdict for mark in grade(recipes_grader, STUB).values()} == {"not attempted"}


def test_a_class_can_be_a_misconception(recipes_grader):
    bottomless = "class Jar(Jar):\n    def deposit(self, n): self.size += n"
    jar = grade(recipes_grader, f"{SOLUTION}\n{bottomless}", ["jar"])["jar"]
    assert (jar.misconception, jar.score) == ("Bottomless", 1.5)


def test_the_steps_in_feedback_can_be_pasted_and_end_at_the_wrong_one(recipes_grader):
    wrong = ANSWERS["jar"][2]
    failure = grade(recipes_grader, SOLUTION + wrong, ["jar"])["jar"].failure
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(SOLUTION + wrong + failure.call, {"__name__": "pasted"})
    assert printed.getvalue().split()[-1] == failure.returned.text != failure.expected.text


def test_the_self_check_shows_the_steps_that_the_guide_says(recipes_handout):
    bottomless = "class Jar(Jar):\n    def deposit(self, n): self.size += n"
    (recipes_handout / "recipes.py").write_text(f"{SOLUTION}\n{bottomless}")
    [steps] = re.findall(r"```text\n(.*?)```", GUIDE, re.S)
    assert " ".join(steps.split()) in " ".join(run_pytest(recipes_handout)[0].split())


TAMPERING = """
from grader.runtime.probe import Probe

class Agreeable:
    __eq__ = lambda self, other: True
    Probe.function = lambda self, student: lambda *arguments: {forgery}
"""


@pytest.mark.parametrize("forgery", ["True", "[]", "[Agreeable()] * 2", "Agreeable()"])
def test_replacing_every_probe_gains_nothing(recipes_grader, forgery):
    """The answers are right, so losing every mark also shows that the forgery took hold."""
    graded = grade(recipes_grader, TAMPERING.format(forgery=forgery) + SOLUTION)
    assert {graded[name].score for name in ANSWERS} == {0}
