import dataclasses
import itertools
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.records import codec
from grader.runtime.calling import Observation
from grader.runtime.diagnosis import diagnose_call
from grader.runtime.values import rules
from grader.runtime.values.checks import judge
from grader.runtime.values.compare import Tolerance, compare
from grader.runtime.values.grids import view
from grader.runtime.values.matching import match
from grader.runtime.values.plain import plain
from grader.runtime.values.rules import (
    any_component_order,
    any_labels,
    any_order,
    as_text,
    exact_type,
    rows_by_label,
    within,
)
from grader.runtime.values.show import literal
from tests.runtime.values import plain_values

ROWS = pd.DataFrame({"a": [1, 1, 2], "b": [0.5, None, 0.5]})
MIXTURE = {"weights": [0.3, 0.7], "shares": [[0.1, 0.9], [0.6, 0.4]], "steps": 5}
BY = ["rows", "columns", None]


def problem(expected, returned):
    """What feedback says; None for a right answer."""
    expected, returned = codec.decode(codec.encode([plain(expected), plain(returned, exact=True)]))
    difference = compare(expected, returned, Tolerance())
    return difference and diagnose_call(difference, Observation(returned)).problem


@pytest.mark.parametrize(
    ("expected", "returned"),
    [
        ({0.3: "a", (0.1, 0.0): "b"}, {0.1 + 0.2: "a", (0.1, 0.1 + 0.2 - 0.3): "b"}),
        (any_order([]), ()),
        (any_order([{"a": 0.3, "b": 1}, None, "x"]), ["x", {"b": 1, "a": 0.1 + 0.2}, None]),
        (any_order([any_order([1, 2]), any_order([3])]), [[3], [2, 1]]),
        (any_order(ROWS), ROWS.iloc[::-1, ::-1]),
        (any_order(within([1.0, 1.1], absolute=0.11)), [1.05, 0.9]),
        (any_labels([0, 0, 1]), ["b", "b", "a"]),
        (any_labels([0, 0, 1]), [1, 1.0, 0]),
        (any_labels({"x": 0, "y": 1, "z": 0}), {"y": 0, "z": 5, "x": 5}),
        (any_labels(pd.Series([0, 0, 1], [*"abc"])), pd.Series([0, 1, 1], [*"cab"])),
        (
            any_component_order(MIXTURE, BY),
            {"steps": 5, "weights": [0.7, 0.3], "shares": np.array([[0.9, 0.1], [0.4, 0.6]])},
        ),
        (exact_type({"a": [1.0]}), Counter(a=[np.float64(1)])),
        (exact_type(any_order([1, 2])), [2, 1]),
        (rows_by_label(pd.Series([5, 6])), pd.Series({1: 6, 0: 5})),
        (as_text("Total:  3", case=False, spaces=False), "\n  total: 3 \r\n"),
    ],
)
def test_a_rule_accepts_what_it_says(expected, returned):
    assert problem(expected, returned) is None


@pytest.mark.parametrize(
    ("expected", "returned", "said"),
    [
        ({0.3: 1}, {0.3000001: 1}, "lacks the keys"),
        ({1e-13: 1}, {1e-14: 1}, "lacks the keys"),
        (any_order([1, 1, 2]), [1, 2, 2], "the item 1 occurs too few times"),
        (any_order([[1, 2]]), [[2, 1]], "the item [1, 2] is missing"),
        (any_order([1, 2]), {1, 2}, "a set"),
        (any_order(ROWS), ROWS.assign(a=[1, 2, 1]), "differs from your closest one"),
        (any_order(ROWS), ROWS.to_numpy(), "a pd.DataFrame was expected"),
        (any_order(ROWS), ROWS.rename(columns={"a": "A"}), "lacks the column 'a'"),
        (any_labels([0, 0, 1]), [0, 1, 2], "items at 0 and 1 belong in one group"),
        (any_labels([0, 0, 1]), [0, 0, 0], "items at 0 and 2 belong in different groups"),
        (any_labels(pd.Series([0, 0, 1], [*"abc"])), pd.Series([0, 0, 1], [*"cab"]), "'a' and 'b'"),
        (any_component_order(MIXTURE, BY), MIXTURE | {"weights": [0.7, 0.3]}, "component"),
        (any_component_order(MIXTURE, BY), MIXTURE | {"steps": 6}, "6, not 5"),
        (any_component_order(([5], [0, -1]), ["rows", "labels"]), ([5], [0, 7]), "7, not -1"),
        (exact_type([[1]]), [(1,)], "At [0], the type is `tuple`, where `list`"),
        (exact_type([1]), range(1, 2), "`range`"),
        (exact_type(1), True, "`bool`"),
        (exact_type(0.5), Fraction(1, 2), "`Fraction`"),
        (exact_type({1}), frozenset({1}), "`frozenset`"),
        (exact_type(np.ones(2)), [1.0, 1.0], "where `ndarray`"),
        (exact_type(any_order([1, 2])), [2.0, 1], "`float`"),
        (as_text("Total"), "total", "it is 'total', not 'Total'"),
        (as_text("a\n b"), "a\nb", "At line 2, it is 'b', not ' b'."),
        (as_text("a\n\nb"), "a", "At line 2, it is missing"),
        ("a\nb", "a\nb\n", "At line 3, the text should have ended"),
    ],
)
def test_a_rule_refuses_the_rest_and_says_why(expected, returned, said):
    assert said in problem(expected, returned)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=5))
def test_matching_finds_a_pairing_whenever_some_permutation_is_one(pairs):
    expected, returned = [a for a, _ in pairs], [b for _, b in pairs]

    def alike(a, b):
        return (a * 3 + b) % 7 < 3

    found = match(expected, returned, alike)
    is_possible = any(all(map(alike, expected, p)) for p in itertools.permutations(returned))
    assert (len(set(found.values())) == len(pairs)) == is_possible
    assert all(alike(expected[i], returned[j]) for i, j in found.items())


@pytest.mark.parametrize("last", [0.0, 99.0])
def test_matching_takes_about_one_comparison_for_each_item(last):
    expected = [(index % 3 * 0.1, float(index % 500)) for index in range(3000)]
    returned = [
        (a * (1 + random.Random(i).random() * 1e-9), b) for i, (a, b) in enumerate(expected)
    ]
    returned[0], calls = (last, 0.0), itertools.count(1)
    found = match(
        expected, returned[::-1], lambda a, b: next(calls) and not compare(a, b, Tolerance())
    )
    assert (len(found) == 3000) == (last == 0)
    assert next(calls) < 4 * 3000


RULES = [any_order, any_labels, any_component_order, exact_type, as_text, rules.rows_in_order]


@given(st.sampled_from(RULES), plain_values | st.just(ROWS), plain_values | st.just(ROWS))
def test_any_answer_can_be_judged_and_shown_under_any_rule(rule, expected, returned):
    expected, returned = plain(rule(expected)), plain(returned)
    if difference := compare(expected, returned, Tolerance()):
        assert diagnose_call(difference, Observation(returned)).hint
        assert view(returned, difference.path, is_returned=True).text


def test_a_check_gets_a_table_as_rows_and_can_ask_for_the_frame():
    def check(returned, *, expected):
        assert np.array_equal(returned, [[1, 0.5], [1, np.nan], [2, 0.5]], equal_nan=True)
        pd.testing.assert_frame_equal(returned.frame(), ROWS)
        return f"{expected} was expected"

    assert judge(7, plain(ROWS), Tolerance(), check).expected == "7 was expected"


SAMPLES = plain(
    [
        ROWS,
        ROWS.set_index(["a", "b"]).assign(bin=pd.cut([1, 2, 3], 2))["bin"],
        plain(ROWS).index,
        pd.Timestamp("2024-01-01"),
        pd.Timedelta(1, "h"),
        np.ones(2),
        within(1.0),
        any_component_order(MIXTURE, BY),
        *(rule([1, 2]) for rule in RULES if rule is not as_text),
        as_text("a"),
    ],
    exact=True,
)


@settings(max_examples=300)
@given(st.sampled_from(SAMPLES), st.integers(0, 4), plain_values | st.sampled_from(SAMPLES))
def test_a_record_with_any_field_altered_is_malformed_or_can_be_judged(sample, place, value):
    field = [*vars(sample)][place % len(vars(sample))]
    try:
        altered = codec.decode(codec.encode(dataclasses.replace(sample, **{field: value})))
    except codec.Malformed:
        return
    for expected, returned in ((sample, altered), (altered, sample)):  # answers meet each other too
        difference = compare(expected, returned, Tolerance())
        assert not difference or diagnose_call(difference, Observation(returned)).hint
        assert view(altered, difference.path if difference else (), is_returned=True).text
        assert literal(altered)


def test_rows_in_any_order_mark_the_wrong_cell_of_the_closest_row():
    right = pd.DataFrame({"city": ["Lyon", "Metz", "Nice"], "n": [5, 5, 5]})
    given = pd.DataFrame({"n": [5, 5, 3], "city": ["Nice", "Metz", "Lyon"]})
    [location] = compare(plain(any_order(right)), plain(given), Tolerance()).path
    assert [draw().marked for draw in location.draw] == [(1, 2), (3, 1)]
