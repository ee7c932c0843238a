"""A right method that is slightly off, or fails only on large cases, loses only a share."""

import pytest
from msgspec.structs import replace

from grader.grading.answer_key import AnswerKey
from grader.grading.credit import assess
from grader.records import codec
from grader.records.suite import Case, Misconception, Question
from grader.runtime.probe import calling
from grader.runtime.values.compare import Tolerance
from tests.support import GUARD

THIRDS = [n + 1 / 3 for n in range(12)]
OFF = [x * 1.0005 for x in THIRDS]


def share(expected, values, large=0, **options):
    """The last `large` cases are large ones."""
    sources = ["random"] * (len(expected) - large) + ["large"] * large
    cases = (Case(b"", codec.encode(x), s, None, 1) for x, s in zip(expected, sources, strict=True))
    question = replace(Question("f", calling("f"), cases=tuple(cases)), **options)
    return assess(AnswerKey(question), values).share


@pytest.mark.parametrize(
    ("expected", "values", "options", "earned"),
    [
        (THIRDS, OFF, {}, 0.75),
        ([1 / 3], [0.333], {}, 0.75),
        ([0.0, *THIRDS], [1e-8, *THIRDS], {}, 0.75),
        (THIRDS, OFF, {"slip_penalty": 0.5}, 0.5),
        (THIRDS, OFF, {"tolerance": Tolerance(absolute=1e-9)}, 0.75),
        (THIRDS, [*THIRDS[:-1], 0], {"large": 1}, 0.75),
        (THIRDS, [*OFF[:-1], 0], {"large": 1}, 0.75),
        (THIRDS, [x * 1.003 for x in THIRDS], {}, 0),
        (THIRDS, [*OFF[:-1], 0], {}, 0),
        ([604800], [604801], {}, 0),
        ([604800.0], [604801.0], {}, 0),
        ([(604800, 0.5)], [(604801, 0.5)], {}, 0),
        ([x * 1e-30 for x in THIRDS], [0.0] * 12, {}, 0),
        (THIRDS, OFF, {"tolerance": Tolerance(1e-12)}, 0),
        (THIRDS, OFF, {"tolerance": Tolerance(1e-4)}, 0),
        (THIRDS, OFF, {"tolerance": Tolerance(absolute=0.001)}, 0),
        (THIRDS[:4], [*THIRDS[:3], 0], {"large": 1}, 0),
        ([False] * 11 + [True], [False] * 12, {"large": 1}, 0),
    ],
)
def test_what_counts_as_a_slip(expected, values, options, earned):
    assert share(expected, values, **options) == earned


def test_a_named_misconception_goes_before_a_slip():
    named = Misconception("rough", "Too rough.", 0.1, codec.encode(OFF))
    assert share(THIRDS, OFF, misconceptions=(named,)) == 0.1


@pytest.mark.parametrize("on_large", ["return 0", "10.0**999", "mean(numbers)", "time.sleep(99)"])
@pytest.mark.parametrize(("head", "score"), [(GUARD, 3), ("def mean(numbers):\n    ", 2)])
def test_failing_only_when_large_costs_a_quarter_beside_any_edge(mean, on_large, head, score):
    body = f"if len(numbers) > 99: {on_large}\n    return sum(numbers) / len(numbers)"
    mark = mean(body, head, "import time")
    assert (mark.score, mark.verdict) == (score, "nearly right")
    assert mark.hint.startswith("It is right on small cases, but fails on large ones.")
    assert ("no numbers" in mark.hint) == (score == 2)


def test_a_time_out_on_a_large_case_hides_no_other_mistake(mean):
    mark = mean("len(numbers) > 99 and time.sleep(99)\n    return numbers[0]", top="import time")
    assert (mark.score, mark.verdict) == (0, "wrong")


def test_an_answer_that_is_slightly_off_is_told_exactly_that(mean):
    mark = mean("return sum(numbers) / (len(numbers) + 1e-4)")
    assert (mark.score, mark.hint) == (3, "It is off by no more than about a thousandth.")
