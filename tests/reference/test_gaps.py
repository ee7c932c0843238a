"""Checked against the complete-data estimators, enumeration and numerical optimisation."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special

from reference import gaps, lecture, network

FULL = pd.DataFrame(lecture.PATIENTS).astype(pd.CategoricalDtype(["T", "F"]))
HOLED = FULL.mask(np.random.default_rng(0).random(FULL.shape) < 0.3)
TABLES = gaps.em(HOLED, lecture.STRUCTURE)


def as_dicts(tables):
    nested = {variable: {} for variable in tables}
    for variable, table in tables.items():
        for *key, state, p in table.reset_index().itertuples(index=False):
            nested[variable].setdefault(tuple(key), {})[state] = p
    return nested


def fillings(row, tables):
    """Each full row that agrees with this one, and its probability."""
    options = [["T", "F"] if pd.isna(state) else [state] for state in row.values()]
    rows = (dict(zip(row, states, strict=True)) for states in itertools.product(*options))
    return [(full, network.joint_probability(tables, lecture.STRUCTURE, full)) for full in rows]


def enumerated_log_likelihood(tables):
    rows = HOLED.to_dict("records")
    return sum(math.log(sum(p for _, p in fillings(row, tables))) for row in rows)


def test_without_gaps_one_step_gives_the_map_network():
    learnt = as_dicts(gaps.em(FULL, lecture.STRUCTURE, steps=1))
    direct = network.learn_network(lecture.PATIENTS, lecture.STRUCTURE, lecture.STATES, 2)
    for variable, table in direct.items():
        for key, distribution in table.items():
            assert learnt[variable][key] == pytest.approx(distribution)


def test_the_likelihood_and_the_completions_agree_with_enumeration():
    tables, enumerated = as_dicts(TABLES), []
    assert gaps.log_likelihood(HOLED, TABLES) == pytest.approx(enumerated_log_likelihood(tables))
    for row in HOLED.to_dict("records"):
        ways = fillings(row, tables)
        enumerated += [full | {"weight": p / sum(q for _, q in ways)} for full, p in ways]
    rows = gaps.completions(HOLED, TABLES).to_dict("records")
    assert rows == [pytest.approx(row) for row in enumerated]


def test_em_ends_where_completing_and_counting_changes_nothing():
    rows = gaps.completions(HOLED, TABLES)
    for variable, parents in lecture.STRUCTURE.items():
        again = gaps.weighted_table(rows, variable, parents)
        pd.testing.assert_series_equal(again, TABLES[variable])


def test_em_finds_the_mode_that_an_optimiser_finds():
    lines = [(variable, key) for variable, table in as_dicts(TABLES).items() for key in table]

    def cost(logits):
        tables, theta = {variable: {} for variable in TABLES}, special.expit(logits)
        for (variable, key), p in zip(lines, theta, strict=True):
            tables[variable][key] = {"T": p, "F": 1 - p}
        return -enumerated_log_likelihood(tables) - np.log(theta * (1 - theta)).sum()

    best = special.expit(optimize.minimize(cost, np.zeros(len(lines))).x)
    assert [as_dicts(TABLES)[v][key]["T"] for v, key in lines] == pytest.approx(best, abs=1e-4)


def test_the_penalty_prefers_no_edges_for_12_patients_and_the_true_edges_for_120():
    structures = {"apart": {v: [] for v in FULL}, "lecture": lecture.STRUCTURE}
    for copies, best in ((1, "apart"), (10, "lecture")):
        data = pd.concat([FULL] * copies)
        scores = gaps.ranking(data, {name: gaps.em(data, s) for name, s in structures.items()})
        assert scores.index[0] == best
        assert scores["parameters"].to_dict() == {"apart": 5, "lecture": 9}
        penalty = (scores["log_likelihood"] - scores["score"])["lecture"]
        assert penalty == pytest.approx(4.5 * math.log(12 * copies))


def test_input_outside_the_domain_is_refused():
    with pytest.raises(ValueError, match="gaps"):
        gaps.weighted_table(HOLED.assign(weight=1), "Fever", ["Pneumonia"])
    with pytest.raises(ValueError, match="unknown variable"):
        gaps.em(HOLED, {"Fever": ["Flu"]})
    with pytest.raises(ValueError, match="impossible"):
        gaps.log_likelihood(HOLED, TABLES | {"Pneumonia": TABLES["Pneumonia"] * 0})
