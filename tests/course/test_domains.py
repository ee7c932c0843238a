"""The cases stay inside the ranges that the stubs state, and reach both ends of each."""

import numpy as np
import pytest

from assignments.gaussian import checks
from grader.records import codec

# What can be measured of a case, given its arguments by name.
MEASURES = {
    "flips": lambda flips, **_: len(flips),
    "prior": lambda prior, **_: list(prior.values()),
    "rolls": lambda outcomes, **_: len(outcomes),
    "sides": lambda counts, **_: len(counts),
    "total": lambda counts, **_: counts.sum(),
    "size": lambda x, **_: len(x),
    "height": lambda points, **_: len(points),
    "width": lambda points, **_: points.shape[1],
    "rows": lambda data, **_: len(data),
    "variables": lambda structure, **_: len(structure),
    "fan-in": lambda structure, **_: [len(parents) for parents in structure.values()],
    "states": lambda states, **_: [len(names) for names in states.values()],
    "parents": lambda parents, **_: len(parents),
    "columns": lambda data, **_: data.shape[1],
    "categories": lambda data, **_: [len(dtype.categories) for dtype in data.dtypes],
    "levels": lambda tables, **_: [table.index.nlevels for table in tables.values()],
    "weighted": lambda rows, **_: len(rows),
    "weight": lambda rows, **_: rows["weight"],
    "candidates": lambda models, **_: len(models),
    "components": lambda parameters, **_: len(parameters[0]),
    "means": lambda parameters, **_: parameters[1],
    "sigmas": lambda parameters, **_: parameters[2],
    "names": lambda labels, **_: len(set(labels)),
    "steps": lambda grid, **_: len(grid),
}

DATA, SIGMA, ROWS = (-100, 100), (0.1, 20), (1, 300)
FRAME = {"rows": (1, 60), "columns": (1, 5), "categories": (2, 3)}
MIXTURE = {"components": (1, 4), "means": DATA, "sigmas": SIGMA, "x": DATA}
STATED = {
    "coin_likelihood": {"flips": (1, 200), "theta": (0.05, 0.95)},
    "coin_log_likelihood": {"flips": (1, 5000), "theta": (0.001, 0.999)},
    "coin_ml": {"flips": (0, 1000)},
    "beta_posterior": {"flips": (0, 1000), "alpha1": (0.01, 100), "alpha2": (0.01, 100)},
    "coin_map": {"flips": (0, 1000), "alpha1": (1, 100), "alpha2": (1, 100)},
    "count_outcomes": {"rolls": (0, 1000), "k": (2, 12)},
    "multinomial_ml": {"sides": (2, 12), "total": (1, 1000)},
    "multinomial_log_likelihood": {"sides": (2, 12), "total": (1, 1000), "theta": (0.001, 0.999)},
    "dirichlet_posterior": {"sides": (2, 12), "total": (0, 1000), "alphas": (0.01, 100)},
    "multinomial_map": {"sides": (2, 12), "total": (0, 1000), "alphas": (1, 100)},
    "gaussian_log_likelihood": {"size": (1, 2000), "x": DATA, "mu": DATA, "sigma": SIGMA},
    "mean_ml": {"size": (1, 2000), "x": DATA},
    "variance_ml": {"size": (1, 2000), "x": DATA},
    "variance_unbiased": {"size": (2, 2000), "x": DATA},
    "covariance_ml": {"height": (2, 2000), "width": (2, 5), "points": DATA},
    "expected_variance_ml": {"n": (1, 2000), "sigma": SIGMA},
    "simulate_variance_ml": {"n": (2, 10), "sigma": SIGMA, "trials": (500, 5000)},
    "select_rows": {"rows": ROWS},
    "conditional_ml": {"rows": ROWS, "states": (2, 4)},
    "conditional_map": {"rows": ROWS, "prior": (1.01, 100)},
    "learn_cpt": {"rows": ROWS, "states": (2, 4), "parents": (0, 3), "alpha": (1, 100)},
    "learn_network": {"rows": ROWS, "variables": (1, 6), "fan-in": (0, 3), "alpha": (1, 100)},
    "joint_probability": {"variables": (1, 6), "fan-in": (0, 3)},
    "gap_shares": FRAME,
    "missing.log_likelihood": FRAME | {"levels": (1, 3)},
    "completions": FRAME | {"levels": (1, 3)},
    "weighted_table": {"weighted": (1, 60), "weight": (0, 1), "parents": (0, 2)},
    "em": FRAME | {"rows": (10, 60), "fan-in": (0, 2)},
    "ranking": FRAME | {"candidates": (1, 4)},
    "clusters.log_likelihood": MIXTURE | {"size": (1, 300)},
    "responsibilities": MIXTURE | {"size": (1, 300)},
    "step": MIXTURE | {"size": (2, 300)},
    "from_labels": {"size": (2, 300), "x": DATA, "names": (1, 4)},
    "fit": {"size": (40, 300), "k": (1, 4)},
    "cluster": {"size": (40, 300), "k": (1, 4)},
    "plot_density": {"components": (1, 4), "steps": (2, 200)},
    "collapse": {},
}


def cases_of(question):
    return [
        dict(zip(question.parameters, codec.decode_arguments(case.arguments), strict=True))
        for case in question.cases
    ]


def extent(cases, quantity):
    measure = MEASURES.get(quantity, lambda **case: case[quantity])
    values = np.concatenate([np.ravel(measure(**case)) for case in cases])
    return values.min(), values.max()


def test_the_cases_span_each_stated_range_exactly(suite):
    for question in suite.questions:
        stated = STATED.get(f"{suite.name}.{question.name}") or STATED[question.name]
        cases = cases_of(question)
        assert {name: extent(cases, name) for name in stated} == stated, question.name


def test_the_cases_keep_the_stubs_other_promises(suite):
    for question in suite.questions:
        for case in cases_of(question):
            for name in case.keys() & {"x", "mu", "points", "alpha", "alpha1", "alpha2", "alphas"}:
                assert np.array_equal(np.round(case[name], 2), case[name])
            if "mu" in case:
                assert np.abs(case["x"] - case["mu"]).max() <= 30 * case["sigma"]
            if case.keys() >= {"counts", "theta"}:
                assert case["theta"].sum() == pytest.approx(1, abs=1e-15)
            if case.keys() >= {"variable", "given"}:
                assert case["variable"] not in case["given"]
            if case.keys() >= {"parameters", "x"}:
                weights, means, sigmas = case["parameters"]
                assert min(weights) >= 0.05
                assert np.abs((case["x"][:, None] - means) / sigmas).min(axis=1).max() <= 10
            if suite.name == "missing" and "tables" in case:
                assert min(table.min() for table in case["tables"].values()) >= 0.001
        if question.probe.repeat:
            assert len(question.cases) * (4.1 * checks.RISK + 1e-9) < 1e-6
