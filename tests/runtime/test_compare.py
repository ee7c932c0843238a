import math
from collections import Counter, OrderedDict, deque, namedtuple
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from grader.runtime.calling import Observation
from grader.runtime.diagnosis import diagnose_call
from grader.runtime.values import show
from grader.runtime.values.compare import Tolerance, compare
from grader.runtime.values.grids import view
from grader.runtime.values.plain import Opaque, Raised, plain
from tests.runtime.values import comparable_values, plain_values


def stage(expected, returned, **tolerance):
    difference = compare(plain(expected), plain(returned), Tolerance(**tolerance))
    return difference and difference.stage


class Agreeable:
    def __eq__(self, other):
        return True


class AgreeableFloat(Agreeable, float):
    pass


class AgreeableList(Agreeable, list):
    pass


@pytest.mark.parametrize(
    ("expected", "returned"),
    [
        *((0.5, r) for r in (Fraction(1, 2), Decimal("0.5"), np.float32(0.5), np.array(0.5))),
        (0.5, np.longdouble(0.5)),
        *(([1.0, 2.0], r) for r in ((1, 2), np.array([1, 2]), range(1, 3), deque([1, 2]))),
        ([1.0, 2.0], pd.Series([1, 2])),
        ([[1.0, 2.0]], pd.DataFrame([[1, 2]])),
        ([1, 2], {"a": 1, "b": 2}.values()),
        ((1, 2), namedtuple("Pair", "a b")(1, 2)),
        ([[1, 2], [3, 4]], [np.array([1.0, 2.0]), (3, 4)]),
        ({"a": 1, "b": 2}, OrderedDict(b=2, a=1)),
        ({"a": 2}, Counter("aa")),
        ({("T",): 0.5}, {(np.str_("T"),): np.float64(0.5)}),
        ({1, 2}, frozenset({2.0, 1})),
        ({0.3}, {0.1 + 0.2}),
        (0.0, 1 - sum([0.1] * 10)),
        (3, 3.0),
        (True, np.True_),
        (10**30, Fraction(10**30)),
        (math.nan, math.nan),
        (-math.inf, -math.inf),
        (Raised(("LookupError",)), Raised.of(KeyError())),
    ],
)
def test_the_same_value_in_another_form_is_right(expected, returned):
    assert stage(expected, returned) is None


@pytest.mark.parametrize(
    ("expected", "returned", "first"),
    [
        (0.5, None, "presence"),
        (0.5, Raised.of(ValueError()), "presence"),
        (Raised(("ValueError",)), Raised.of(KeyError()), "presence"),
        (Raised(("ValueError",)), ValueError(), "presence"),
        (0.5, "0.5", "kind"),
        ([1], {1}, "kind"),
        ([1], iter([1]), "kind"),
        ([0.5, 0.5], 0.5, "shape"),
        (0.5, np.array([0.5]), "shape"),
        ([[1, 2]], [1, 2], "shape"),
        ({"a": 1}, {"a": 1, "b": 0}, "keys"),
        ({("T",): 1}, {"T": 1}, "keys"),
        ({}, {"a": 1}, "keys"),
        ({1}, {1, 2}, "keys"),
        (1e-60, 0.0, "value"),
        (2e-9, 1e-9, "value"),
        (10**9, 10**9 + 1, "value"),
        (10**9, 1e9 + 1, "value"),
        (1.0, 10**400, "value"),
        (0.5, math.nan, "value"),
        (1e308, math.inf, "value"),
        (0.5, Agreeable(), "kind"),
        (0.5, AgreeableFloat(7), "value"),
        ([1], AgreeableList([2]), "value"),
    ],
)
def test_a_wrong_value_fails_at_its_first_stage(expected, returned, first):
    assert stage(expected, returned) == first


def test_a_question_can_set_its_own_tolerance():
    assert stage(1.0, 1.005, relative=0.01) is None
    assert stage(1e-12, 0.0, absolute=1e-9) is None
    assert stage(1.0, 1.02, relative=0.01) == "value"


def test_a_difference_says_where_it_is():
    assert compare({"a": [1, 2]}, {"a": [1, 3]}, Tolerance()).path == ("a", 1)


def test_a_list_that_holds_itself_is_opaque():
    loop = []
    loop.append(loop)
    assert isinstance(plain(loop), Opaque)


@given(comparable_values)
def test_every_value_equals_itself_once_written_out_and_pasted(value):
    assert stage(value, eval(show.literal(value))) is None


@given(plain_values, plain_values)
def test_any_two_values_can_be_compared_and_the_difference_told(expected, returned):
    if difference := compare(expected, returned, Tolerance()):
        assert diagnose_call(difference, Observation(returned)).hint
    assert len(show.short(returned)) <= 2 * show.SHORT + 1


def test_a_long_argument_is_shortened_and_says_how_long_it_was():
    text = show.call("f", [np.arange(5000), 0.5])
    assert text.startswith("f(np.array([0, 1, 2,")
    assert text.endswith("… (5,000 in all)]), 0.5)")


def test_a_table_reads_as_a_table():
    table = view({("T",): {"T": 0.6, "F": 0.4}}, (("T",), "F")).grid
    assert table == ((("", "'T'", "'F'"), ("('T',)", "0.6", "0.4")), (1, 2))
