"""The statistical check keeps its stated error rate, and still catches what is not a simulation."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy import optimize, special, stats

from assignments.gaussian import checks
from assignments.gaussian.checks import REPEATS, RISK

CORNERS = [(2, 500), (10, 500), (2, 5000), (10, 5000)]


def verdicts(n, trials, distort=lambda honest, expected: honest, drawn=None):
    """How often the check says each sentence of results from their exact law, with σ = 3."""
    rng, drawn = np.random.default_rng(0), drawn or trials
    honest = 9 * rng.chisquare(drawn * (n - 1), (1000, REPEATS)) / (n * drawn)
    return Counter(
        checks.honest_simulation(results, n, 3.0, trials, rng)
        for results in distort(honest, 9 * (n - 1) / n).tolist()
    )


def limits(d):
    """The least and the greatest plausible value of a χ² with d degrees."""
    return [
        optimize.bisect(lambda x: checks.is_plausible(x, d) - 0.5, d, end) for end in (0, 10 * d)
    ]


@pytest.mark.parametrize(("n", "trials"), CORNERS)
def test_the_bound_on_the_centre_holds_for_the_exact_law(n, trials):
    degrees = REPEATS * trials * (n - 1)
    low, high = limits(degrees)
    assert stats.chi2.cdf(low, degrees) < RISK
    assert stats.chi2.sf(high, degrees) < RISK


@pytest.mark.parametrize(("n", "trials"), CORNERS)
def test_the_bound_on_the_spread_holds_for_the_exact_law(n, trials):
    k, a = REPEATS, trials * (n - 1) / 2

    def log_dirichlet_integral(a):
        return k * special.gammaln(a) - special.gammaln(k * a) + k * a * math.log(k)

    # exp(t·T) is a product of powers of the results' shares, which follow a Dirichlet law.
    for limit in limits(k - 1):
        s = (k - 1) / limit
        log_expectation = log_dirichlet_integral(s * a) - log_dirichlet_integral(a)
        assert math.exp(log_expectation - (1 - s) / 2 * limit) < 1.05 * RISK


@pytest.mark.parametrize(("n", "trials"), CORNERS)
def test_honest_results_pass(n, trials):
    assert verdicts(n, trials).keys() == {None}


@pytest.mark.parametrize(("n", "trials"), CORNERS)
def test_the_unbiased_estimator_fails(n, trials):
    found = verdicts(n, trials, lambda honest, _: honest * n / (n - 1))
    assert found.keys() == {checks.NO_BIAS}


@pytest.mark.parametrize(("n", "trials"), CORNERS)
@pytest.mark.parametrize("noise", [0, 1e-6, 0.05])
def test_the_closed_form_fails_even_with_a_little_noise(n, trials, noise):
    found = verdicts(n, trials, lambda honest, expected: expected + noise * (honest - expected))
    assert found.keys() == {checks.TOO_STEADY}


@pytest.mark.parametrize(("n", "trials"), CORNERS)
def test_a_seed_of_ones_own_fails(n, trials):
    found = verdicts(n, trials, lambda honest, _: honest[:, :1].repeat(REPEATS, axis=1))
    assert found.keys() == {checks.TOO_STEADY}


@pytest.mark.parametrize(("drawn", "caught"), [(100, 1000), (500, 1000), (1000, 970)])
def test_a_fixed_small_number_of_trials_fails(drawn, caught):
    assert verdicts(2, 5000, drawn=drawn)[checks.TOO_SCATTERED] >= caught


@pytest.mark.parametrize(("drawn", "caught"), [(5000, 995), (10_000, 1000)])
def test_a_fixed_large_number_of_trials_fails(drawn, caught):
    assert verdicts(10, 500, drawn=drawn)[checks.TOO_STEADY] >= caught


@pytest.mark.parametrize("junk", [None, "3", [3.0], True, 0, -1.0, math.nan, math.inf, 10**400, 3j])
def test_junk_gets_a_sentence(junk):
    for results in (junk, [junk] * REPEATS):
        assert checks.honest_simulation(results, 4, 2.0, 500, None) == checks.NOT_A_VARIANCE
