import itertools
import statistics
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from reference import gaussian

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=50)
samples = st.lists(st.integers(-10_000, 10_000).map(lambda step: Fraction(step, 100)), min_size=2)
clouds = st.builds(
    lambda seed, d: np.random.default_rng(seed).normal(size=(20, d)).cumsum(axis=1) + np.arange(d),
    st.integers(0, 1000),
    st.integers(1, 5),
)


@seeded
@given(samples)
def test_the_estimates_agree_with_exact_fractions(x):
    assert gaussian.mean_ml(x) == approx(float(statistics.mean(x)))
    assert gaussian.variance_ml(x) == approx(float(statistics.pvariance(x)))
    assert gaussian.variance_unbiased(x) == approx(float(statistics.variance(x)))


@seeded
@given(samples, st.floats(-100, 100), st.floats(0.1, 20))
def test_the_log_likelihood_agrees_with_scipy(x, mu, sigma):
    expected = stats.norm.logpdf(np.array(x, dtype=float), mu, sigma).sum()
    assert gaussian.log_likelihood(x, mu, sigma) == approx(expected)
    assert gaussian.density(mu + 1, mu, sigma) == approx(stats.norm.pdf(1, 0, sigma), rel=1e-9)


@seeded
@given(clouds)
def test_several_dimensions_agree_with_scipy(points):
    mu, covariance = stats.multivariate_normal.fit(points)
    assert gaussian.mean_vector_ml(points) == approx(mu)
    assert gaussian.covariance_ml(points) == approx(covariance)
    model = stats.multivariate_normal(mu + 1, covariance)
    log_likelihood = gaussian.multivariate_log_likelihood(points, mu + 1, covariance)
    assert log_likelihood == approx(model.logpdf(points).sum())
    assert gaussian.multivariate_density(mu, mu + 1, covariance) == approx(model.pdf(mu))


@seeded
@given(clouds, st.sampled_from([-0.01, 0, 0.01]), st.sampled_from([0.99, 1.01]))
def test_the_estimates_beat_their_neighbours(points, shift, stretch):
    mu, covariance = gaussian.mean_vector_ml(points), gaussian.covariance_ml(points)
    best = gaussian.multivariate_log_likelihood(points, mu, covariance)
    assert best > gaussian.multivariate_log_likelihood(points, mu + shift, covariance * stretch)


@pytest.mark.parametrize("n", [2, 3, 6])
def test_the_bias_is_what_enumeration_gives(n):
    # The expectation depends on the variance alone, so points of ±3 can stand in for σ = 3.
    every_sample = list(itertools.product([-3, 3], repeat=n))
    average = statistics.mean(map(gaussian.variance_ml, every_sample))
    assert gaussian.expected_variance_ml(n, 3) == approx(average)
    assert statistics.mean(map(gaussian.variance_unbiased, every_sample)) == approx(9)


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (gaussian.mean_ml, ([],), "without data"),
        (gaussian.variance_ml, ([1, np.inf],), "finite"),
        (gaussian.variance_unbiased, ([1],), "two points"),
        (gaussian.covariance_ml, ([1, 2],), "2-D"),
        (gaussian.density, (0, 0, -1), "above 0"),
        (gaussian.expected_variance_ml, (0, 1), "one point"),
        (gaussian.multivariate_density, ([0, 0], [0], np.eye(2)), "must fit"),
        (gaussian.multivariate_density, ([0, 0], [0, 0], [[1, 1], [0, 1]]), "symmetric"),
        (gaussian.multivariate_density, ([0, 0], [0, 0], [[1, 2], [2, 1]]), "positive definite"),
    ],
)
def test_input_outside_the_domain_is_refused_with_its_cause(function, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        function(*arguments)
