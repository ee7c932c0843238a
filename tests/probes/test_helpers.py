"""What the helpers see is the same however the student's code is written."""

import functools
from datetime import date

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from grader.runtime.helpers import calls, figure
from grader.runtime.values.compare import Tolerance, compare
from grader.runtime.values.plain import plain

COUNTS = pd.Series({"b": 1, "a": 5})
YEARS = pd.Series({2023: 1, 2024: 5})
MONTHS = pd.Series([1, 2, 4], pd.date_range("2024-01-01", periods=3, freq="MS"))
FIRSTS = [date(2024, month, 1) for month in (1, 2, 3)]


@pytest.mark.parametrize(
    ("part", "expected", "right", "wrong"),
    [
        (
            "bars",
            [[["b", 1], ["a", 5]]],
            [
                lambda: plt.bar(["b", "a"], [1, 5]),
                lambda: plt.bar([0, 1], [1, 5], tick_label=["b", "a"], align="edge", width=0.3),
                COUNTS.plot.barh,
            ],
            lambda: plt.bar(["a", "b"], [1, 5]),
        ),
        (
            "bars",
            [[[2023, 1], [2024, 5]]],
            [YEARS.plot.bar, lambda: plt.bar(YEARS.index, YEARS)],
            lambda: plt.bar([0, 1], YEARS),
        ),
        (
            "bars",
            [[[1, 2], [3, 1]]],
            [lambda: (plt.hist([0, 1, 4], 2), plt.xticks([0, 2, 4]))],
            lambda: plt.hist([5, 6, 9], 2),
        ),
        (
            "lines",
            [list(zip(FIRSTS, MONTHS, strict=True))],
            [MONTHS.plot, lambda: plt.plot(MONTHS), lambda: plt.plot(FIRSTS, MONTHS)],
            lambda: plt.plot(MONTHS.index + pd.Timedelta(minutes=1), MONTHS),
        ),
        (
            "points",
            [["a", 5], ["b", 1]],
            [
                lambda: plt.scatter(["a", "b", "c"], [5, 1, np.nan]),
                lambda: plt.plot(["b", "c", "a"], [1, np.nan, 5], "o"),
            ],
            lambda: plt.scatter(["b", "a"], [5, 1]),
        ),
    ],
)
def test_a_figure_keeps_its_names_and_dates_whatever_drew_it(part, expected, right, wrong):
    def difference(drawing):
        return compare(plain(expected), plain(figure(drawing)[0][part]), Tolerance())

    assert [difference(drawing) for drawing in right] == [None] * len(right)
    assert difference(wrong)


def test_a_helper_is_replaced_under_every_name_and_then_restored():
    power = 2

    @functools.cache
    def square(number, *, times=1):
        return times * number**power

    def total(items, f=square):
        return sum(f(number=item) for item in items)

    assert total([2, 3]) == 13
    assert calls(total, [2, 3], helper=square, replaced_by=lambda x: x**4) == 97
    assert total([2, 3]) == 13
    with pytest.raises(TypeError, match="define yourself"):
        calls(total, [2], helper=np.square, replaced_by=abs)
