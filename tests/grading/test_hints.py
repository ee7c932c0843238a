"""Every hint is true of the mistake that it is given for."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from grader.authoring.cache import load_suite
from grader.authoring.course import Course
from grader.grading.submission import SubmissionGrader
from tests.support import RIGHT, marks, script

HERE = Path(__file__).parent
BUGS = (HERE / "beginners.txt").read_text(encoding="utf-8").split("\n## ")[1:]


@pytest.fixture(scope="module")
def basics(own_cache):
    with SubmissionGrader(load_suite(Course(HERE / "course"), "basics")) as grader:
        yield grader


@pytest.mark.parametrize("bug", BUGS, ids=lambda bug: bug.partition("\n")[0])
def test_a_beginners_bug_gets_a_hint_that_fits_its_cause(basics, bug):
    heading, _, rest = bug.partition("\n")
    question, _cause, score = heading.split(" | ")
    source, _, hint = rest.partition("\n=>")
    [mark] = basics.grade(script(source), only=[question]).marks
    assert (mark.score, " ".join(mark.hint.split())) == (float(score), hint.strip())


@pytest.mark.parametrize(
    "body",
    [
        "for n in numbers:\n        if n < 0: continue\n        return n\n    return 0",
        "for n in numbers:\n        if n >= 0: return n\n    return 0",
        "for n in numbers:\n        break\n    n += 0\n    for m in numbers: n = m\n    return n",
    ],
)
def test_a_loop_is_not_blamed_if_it_can_repeat_or_the_call_ended_elsewhere(mean, body):
    assert mean(body).hint.startswith("Work this call out")


def test_printing_on_the_way_is_not_blamed_for_a_missing_return(mean):
    mark = mean("print('debug')\n    result = sum(numbers) / len(numbers)")
    assert mark.diagnosis == "returns nothing"
    assert mark.failure.problem.endswith("`result = sum(numbers) / len(numbers)`.")


def test_a_wrong_recursive_call_is_not_blamed_on_renamed_parameters(mean):
    assert mean("return mean(xs, 1)", "def mean(xs):\n    ").diagnosis is None


def test_a_samplers_time_out_is_for_all_of_its_calls(toy_suite):
    double = toy_suite.questions[0]
    sampler = replace(double, probe=double.probe._replace(repeat=40))
    with SubmissionGrader(replace(toy_suite, questions=(sampler,))) as grader:
        result = grader.grade(script(RIGHT, "import time\ndef double(x): time.sleep(0.1)"))
    assert marks(result)["double"].failure.problem.endswith("for 40 such calls together.")
