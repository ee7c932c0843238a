import math
from math import pi

import numpy as np
import pandas as pd
import pytest

from grader.authoring.noise import MayBeNoise, without_noise
from grader.records import codec
from grader.runtime.values.plain import plain
from grader.runtime.values.rules import within


def expected(function, *arguments):
    encoded = codec.encode(list(arguments))
    return without_noise(
        lambda given: plain(function(*given)), encoded, globals(), raise_if_unsure=True
    )


def last_height(v):
    t = np.linspace(0, 2 * v / 9.81, 11)
    return (v * t - 9.81 * t * t / 2)[-1]


def test_noise_is_zero_with_whole_number_arguments():
    speeds = [v for v in range(1, 200) if last_height(v)]
    assert len(speeds) > 20
    assert {expected(last_height, v) for v in speeds} == {0}


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (lambda xs: sum(x - sum(xs) / len(xs) for x in xs), ([1, 2, 8],)),
        (lambda a, b, c: a + b - c, (0.1, 0.2, 0.3)),
        (lambda n, size: [size * math.sin(2 * pi * i / n) for i in range(n)][2], (4, 2.5)),
        (lambda degrees: np.cos(np.radians(degrees)), (90,)),
        (lambda frame: (frame.x - frame.x.mean()).sum(), (pd.DataFrame({"x": [0.1, 0.2, 0.7]}),)),
        (lambda: sum([0.1] * 3) - 0.3, ()),
    ],
)
def test_what_would_be_zero_in_exact_arithmetic_is_zero(function, arguments):
    assert function(*arguments) != 0
    assert expected(function, *arguments) == 0


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (lambda p, n: p**n, (0.3, 25)),
        (lambda n: math.prod([1 / 6] * n), (20,)),
        (lambda n: math.comb(n, 2) / 2**n, (200,)),
        (lambda n: 0.5**n, (50,)),
        (lambda n: 1 / math.comb(52, n), (13,)),
        (lambda: 6.626e-34, ()),
    ],
)
def test_a_tiny_real_value_is_kept(function, arguments):
    assert expected(function, *arguments) == function(*arguments)


def test_the_rubric_must_say_which_where_nothing_moves_the_value():
    with pytest.raises(MayBeNoise, match=r"5\.55e-17.*Say which"):
        expected(lambda: 0.1 + 0.2 - 0.3)
    assert expected(lambda: within(5.55e-17, absolute=1e-30)).contents == 5.55e-17


def test_arithmetic_is_left_as_it_was():
    assert expected(lambda n: 0.5**n, 50), "a tiny value that never moves gets every trial"
    one, tiny = 1.0, 1e-30
    assert one + tiny == one - tiny == 1
    assert math.pi == np.pi == pi == 3.141592653589793
