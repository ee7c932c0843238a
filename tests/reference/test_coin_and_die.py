import itertools
import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import integrate, stats

from reference import coin, die
from reference.lecture import FLIPS

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=50)
flip_lists = st.lists(st.integers(0, 1), max_size=30)
prior_counts = st.floats(1.01, 50)


@st.composite
def dice(draw):
    """Counts, prior counts and probabilities for one die."""
    k = draw(st.integers(2, 6))
    counts, alphas, weights = (
        np.array(draw(st.lists(item, min_size=k, max_size=k)))
        for item in (st.integers(0, 40), prior_counts, st.integers(1, 100))
    )
    counts[0] += not counts.any()
    return counts, alphas, weights / weights.sum()


@pytest.mark.parametrize(
    ("value", "exact"),
    [
        (coin.ml_estimate(FLIPS), Fraction(15, 25)),
        (die.ml_estimate(coin.count(FLIPS))[1], Fraction(10, 25)),
        (coin.map_estimate(FLIPS, 5, 5), Fraction(19, 33)),
        (coin.map_estimate(FLIPS, 5, 20), Fraction(19, 48)),
        (coin.likelihood([1, 1, 0, 1, 0, 1], 0.3), Fraction(3, 10) ** 4 * Fraction(7, 10) ** 2),
        (coin.probability(1, 0.3), Fraction(3, 10)),
        (coin.probability(0, 0.3), Fraction(7, 10)),
        (coin.beta_density(0.5, 2, 3), Fraction(3, 2)),  # Γ(x) read as x! would give 5/4
    ],
)
def test_the_lectures_worked_values_come_out(value, exact):
    assert value == approx(float(exact), rel=1e-13)


def test_the_likelihood_of_counts_is_the_sum_over_every_order():
    theta = [Fraction(1, 2), Fraction(1, 3), Fraction(1, 6)]
    exact = Counter()
    for rolls in itertools.product(range(3), repeat=5):
        exact[tuple(die.count(rolls, 3))] += math.prod(theta[roll] for roll in rolls)
    assert len(exact) == 21
    for counts, probability in exact.items():
        assert die.likelihood(counts, theta) == approx(float(probability))


@seeded
@given(dice())
def test_a_dies_densities_agree_with_scipy(case):
    counts, alphas, theta = case
    expected = stats.multinomial.logpmf(counts, counts.sum(), theta)
    assert die.log_likelihood(counts, theta) == approx(expected)
    expected = stats.dirichlet.pdf(theta, alphas)
    assert die.dirichlet_density(theta, alphas) == approx(expected, rel=1e-9, abs=0)


@seeded
@given(flip_lists, st.floats(0.001, 0.999), st.floats(0.01, 40), st.floats(0.01, 40))
def test_a_coins_densities_agree_with_scipy(flips, theta, alpha1, alpha2):
    assert coin.log_likelihood(flips, theta) == approx(stats.bernoulli.logpmf(flips, theta).sum())
    expected = stats.beta.pdf(theta, alpha1, alpha2)
    assert coin.beta_density(theta, alpha1, alpha2) == approx(expected, rel=1e-9, abs=0)


def test_the_evidence_is_the_likelihood_averaged_over_the_prior():
    area, _ = integrate.quad(
        lambda theta: theta**15 * (1 - theta) ** 10 * stats.beta.pdf(theta, 5, 20), 0, 1, epsabs=0
    )
    assert coin.evidence(FLIPS, 5, 20) == approx(area, rel=1e-7, abs=0)


@seeded
@given(flip_lists, st.floats(0.01, 0.99), prior_counts, prior_counts)
def test_the_posterior_obeys_bayes_rule(flips, theta, alpha1, alpha2):
    joint = coin.likelihood(flips, theta) * coin.beta_density(theta, alpha1, alpha2)
    posterior = coin.beta_density(theta, *coin.posterior(flips, alpha1, alpha2))
    assert posterior * coin.evidence(flips, alpha1, alpha2) == approx(joint, rel=1e-9, abs=0)


@seeded
@given(dice(), st.sampled_from([1, 0.1, 0.001]))
def test_each_estimate_beats_its_neighbours(case, step):
    counts, alphas, other = case
    for estimate, height in [
        (die.ml_estimate(counts), lambda theta: die.log_likelihood(counts, theta)),
        (die.map_estimate(counts, alphas), stats.dirichlet(counts + alphas).logpdf),
    ]:
        assert estimate.sum() == approx(1)
        assert height(estimate) >= height(estimate + step * (other - estimate)) - 1e-10


@seeded
@given(dice())
def test_a_flat_prior_gives_ml(case):
    counts, *_ = case
    assert die.map_estimate(counts, np.ones(len(counts))) == approx(counts / counts.sum())


def test_zero_times_log_zero_is_zero():
    assert coin.log_likelihood([1, 1], 1) == 0
    assert coin.likelihood([1, 0], 1) == 0
    assert die.likelihood([1, 0, 1], [0.5, 0, 0.5]) == approx(0.5)
    assert coin.beta_density(0, 1, 3) == approx(3)


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (coin.ml_estimate, ([],), "without data"),
        (coin.likelihood, ([1], 1.5), r"in \[0, 1\]"),
        (coin.likelihood, ([1], math.nan), "finite"),
        (coin.likelihood, ([2], 0.5), "from 0 to 1"),
        (coin.map_estimate, ([], 1, 1), "no single mode"),
        (coin.map_estimate, ([], 0.5, 0.5), "no single mode"),
        (coin.posterior, ([1], 0, 1), "above 0"),
        (coin.beta_density, (0, 0.5, 2), "unbounded"),
        (die.count, ([0.5], 3), "whole numbers"),
        (die.ml_estimate, ([2, -1],), "negative"),
        (die.ml_estimate, ([[1, 2]],), "1-D"),
        (die.likelihood, ([1, 1], [0.5, 0.6]), "sum to 1"),
        (die.likelihood, ([1, 1, 1], [0.5, 0.5]), "one probability for each"),
        (die.posterior, ([1, 1], [2]), "one prior count for each"),
    ],
)
def test_input_outside_the_domain_is_refused_with_its_cause(function, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        function(*arguments)
