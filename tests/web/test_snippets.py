import pytest

from grader.web.snippets import answer_code, misconception
from tests.reports.synthetic_class import question
from tests.support import edit, notebook, script

MEAN = question("mean", 4)
WORK = notebook(
    "import math, os\nimport numpy as np\n\ndef mean(numbers):\n    pass",
    "def half(x):\n    return x / 2\n\nplot = 1",
    '''def mean(
    numbers: list,
):
    """Mine.

Not indented.
    """
# at the margin
    if len(numbers) > 99:
        return mean(numbers[:99])

    return half(math.fsum(numbers))

print(mean([1]))''',
)


def test_an_answer_comes_with_what_it_uses_and_nothing_else():
    imports, helper, answer = answer_code(WORK, ["mean"])
    assert (imports, helper) == ("import math, os", "def half(x):\n    return x / 2")
    assert answer.startswith("def mean(\n") and answer.endswith("half(math.fsum(numbers))")
    assert answer_code(WORK, ["plot"]) == ["plot = 1"]
    assert answer_code(WORK, ["absent"]) == []


def test_the_text_of_a_misconception_works_when_pasted_into_the_rubric(own_toy, grader, tmp_path):
    hint = 'Half is not """the mean""".\\'
    text = misconception(MEAN, answer_code(WORK, ["mean"]), 1, hint)
    edit(own_toy / "solutions/toy/rubric.py", "@question(points=2", f"{text}\n@question(points=2")
    (tmp_path / "toy.py").write_text("def mean(xs):\n    return sum(xs[:99]) / 2\n")
    printed = grader("grade", "toy", "toy.py", "--course", own_toy).out
    assert "mean  1/4" in printed and hint in printed


@pytest.mark.parametrize("code", ["mean = 3", "def mean(:", "def mean(x): return " + "-" * 9000])
def test_code_that_is_no_readable_function_makes_no_misconception(code):
    assert misconception(MEAN, answer_code(script(code), ["mean"]), 0, "") == ""


def test_a_class_becomes_a_class():
    work = script("import math\nclass Jar:\n    def copy(self):\n        return Jar(math.pi)")
    text = misconception(question("jar", 4), answer_code(work, ["Jar"]), 2, "Hint.")
    assert " ".join(text.split()) == (
        'import math @jar.misconception(credit=0.5) class name_this_mistake: """Hint.""" '
        "def copy(self): return name_this_mistake(math.pi)"
    )
