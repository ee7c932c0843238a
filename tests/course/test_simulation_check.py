"""The statistical check keeps its stated error rate, and still catches what is not a simulation."""

import math

import numpy as np
import pytest
from scipy import stats

from assignments.gaussian import checks
from assignments.gaussian.checks import REPEATS, RISK

CORNERS = [(2, 500), (10, 500), (2, 5000), (10, 5000)]


def verdicts(n, trials, distort=lambda honest, expected: honest):
    """The check's sentences on many sets of results, drawn from their exact law with σ = 3."""
    rng = np.random.default_rng(0)
    honest = 9 * rng.chisquare(trials * (n - 1), (1000, REPEATS)) / (n * trials)
    return {
        checks.honest_simulation(results, n, 3.0, trials, rng)
        for results in distort(honest, 9 * (n - 1) / n).tolist()
    }


@pytest.mark.parametrize(("n", "trials"), CORNERS)
def test_each_bound_holds_for_the_exact_law(n, trials):
    d = trials * (n - 1)
    for degrees in (d, REPEATS * d):
        low, high = checks.plausible_range(degrees)
        assert stats.chi2.cdf(low, degrees) < RISK
        assert stats.chi2.sf(high, degrees) < RISK
    peak = stats.chi2.pdf(d - 2, d)
    assert REPEATS * (checks.narrowest_range(REPEATS, d) * peak) ** (REPEATS - 1) < RISK


@pytest.mark.parametrize(("n", "trials"), CORNERS)
def test_honest_results_pass(n, trials):
    assert verdicts(n, trials) == {None}


@pytest.mark.parametrize(("n", "trials"), CORNERS)
def test_the_unbiased_estimator_fails(n, trials):
    assert verdicts(n, trials, lambda honest, _: honest * n / (n - 1)) == {checks.NO_BIAS}


@pytest.mark.parametrize(("n", "trials"), CORNERS)
@pytest.mark.parametrize("noise", [0, 1e-6, 0.05])
def test_the_closed_form_fails_even_with_a_little_noise(n, trials, noise):
    found = verdicts(n, trials, lambda honest, expected: expected + noise * (honest - expected))
    assert found == {checks.TOO_STEADY}


def test_far_too_few_trials_fail():
    assert None not in verdicts(2, 5000, lambda honest, mean: mean + 15 * (honest - mean))


@pytest.mark.parametrize("junk", [None, "3", [3.0], True, -1.0, math.nan, math.inf, 10**400, 3j])
def test_junk_gets_a_sentence(junk):
    for results in (junk, [junk] * REPEATS):
        assert checks.honest_simulation(results, 4, 2.0, 500, None) == checks.NOT_A_VARIANCE
