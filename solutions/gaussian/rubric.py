"""Rubric: learning a Gaussian."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy import array, ndarray
from numpy.random import Generator

from assignments.gaussian import checks
from grader.rubric import Settings, Tolerance, probe, question
from reference import gaussian
from solutions.strategies import decimals, generators, sizes

settings = Settings(packages=("numpy", "scipy"))

# Right formulas, such as E[x²] − mean², leave rounding error where the answer is close to 0.
CANCELLING = Tolerance(absolute=1e-8)
READY_MADE = [
    *(f"numpy.{name}" for name in ("var", "std", "cov", "nanvar", "nanstd")),
    *(f"statistics.{name}" for name in ("variance", "pvariance", "stdev", "pstdev", "covariance")),
    *(f"scipy.stats.{name}" for name in ("tvar", "tstd", "describe", "moment", "kstat")),
    *(f"scipy.ndimage.{name}" for name in ("variance", "standard_deviation")),
    "scipy.stats.norm.fit",  # bans every SciPy method named `fit`
]

means, sigmas = decimals(-100, 100), decimals(0.1, 20)


def measure(rng: Generator, n: int, mu: float, spread: float) -> ndarray:
    """n numbers within `spread` of `mu`. In some samples they are whole steps apart, and tie."""
    offsets = rng.uniform(-spread, spread, n)
    return (mu + (np.trunc(offsets) if rng.random() < 0.3 else offsets)).round(2).clip(-100, 100)


def samples(least: int) -> st.SearchStrategy[ndarray]:
    spreads = st.sampled_from([5, 1, 0.05, 30, 200])
    return st.builds(measure, generators, sizes(least, 30), means, spreads)


def wide_sample(rng: Generator) -> tuple[ndarray]:
    return (measure(rng, 2000, 10, 120),)


def narrow_sample(rng: Generator) -> tuple[ndarray]:
    return (rng.choice([-99.99, -99.97, -99.9], 777),)


def sample_and_model(
    rng: Generator, n: int, mu: float, sigma: float, reach: float
) -> tuple[ndarray, float, float]:
    return measure(rng, n, mu, reach * sigma), mu, sigma


def cloud(rng: Generator, n: int, d: int) -> ndarray:
    """Points whose coordinates are correlated, and differ in mean and in scale."""
    mixing = rng.normal(size=(d, d)) * rng.choice([0.05, 2, 30], d)
    points = rng.uniform(-80, 80, d) + rng.normal(size=(n, d)) @ mixing
    return points.round(rng.choice([0, 2]) if n < 5 else 2).clip(-100, 100)


@question(points=2, tolerance=CANCELLING)
def gaussian_log_likelihood(x: ndarray, mu: float, sigma: float) -> float:
    """Log-likelihood of a sample."""
    return gaussian.log_likelihood(x, mu, sigma)


gaussian_log_likelihood.example(array([1.0, 5.0]), 3.0, 2.0, expect=-math.log(8 * math.pi) - 1)
gaussian_log_likelihood.hidden(array([0.0]), 0.0, 1.0, expect=-math.log(2 * math.pi) / 2)
gaussian_log_likelihood.hidden(array([97.0, 100.0]), 100.0, 0.1)
gaussian_log_likelihood.random(
    together=st.builds(
        sample_and_model, generators, sizes(1, 30), means, sigmas, st.sampled_from([3, 1, 29.9])
    )
)
gaussian_log_likelihood.large(
    lambda rng: sample_and_model(rng, 2000, -100.0, 20.0, reach=10),
    lambda rng: sample_and_model(rng, 777, 3.25, 0.1, reach=1),
)


@gaussian_log_likelihood.alternative
def log_of_each_density(x: ndarray, mu: float, sigma: float) -> float:
    densities = np.exp(-(((x - mu) / sigma) ** 2) / 2) / (sigma * math.sqrt(2 * math.pi))
    return float(np.log(densities).sum())


@gaussian_log_likelihood.misconception(credit=0.5)
def sigma_as_variance(x: ndarray, mu: float, sigma: float) -> float:
    """Your result is right only when sigma is 1. Is `sigma` the variance?"""
    return gaussian.log_likelihood(x, mu, math.sqrt(sigma))


@gaussian_log_likelihood.misconception(credit=0.5)
def normaliser_once(x: ndarray, mu: float, sigma: float) -> float:
    """Your result is right only for one point. How many densities have the factor in front?"""
    return gaussian.log_likelihood(x, mu, sigma) - gaussian.log_likelihood(x[1:] * 0, 0, sigma)


@gaussian_log_likelihood.misconception(credit=0.5)
def constant_dropped(x: ndarray, mu: float, sigma: float) -> float:
    """You left out a term that has no μ or σ in it. It moves no maximum, but it does count here."""
    return gaussian.log_likelihood(x, mu, sigma) + len(x) * math.log(2 * math.pi) / 2


@gaussian_log_likelihood.misconception(credit=0.25)
def half_dropped(x: ndarray, mu: float, sigma: float) -> float:
    """Distance from the mean costs too much. Compare your exponent with the density's."""
    return gaussian.log_likelihood((x - mu) * math.sqrt(2), 0, sigma)


@question(points=1, tolerance=CANCELLING)
def mean_ml(x: ndarray) -> float:
    """ML estimate of the mean."""
    return gaussian.mean_ml(x)


mean_ml.example(array([1.0, 2.0, 9.0]), expect=4)
mean_ml.hidden(array([-100.0]), expect=-100)
mean_ml.hidden(array([0.1, 0.2, -0.3]), expect=0)
mean_ml.random(samples(1))
mean_ml.large(wide_sample, narrow_sample)


@mean_ml.misconception()
def median(x: ndarray) -> float:
    """That is the middle value. The ML mean moves whenever any one point does."""
    return float(np.median(x))


@mean_ml.misconception(credit=0.25)
def mean_corrected(x: ndarray) -> float:
    """The mean has no bias to correct. What should a sample of equal numbers give?"""
    return float(x.sum()) / (len(x) - 1)


@question(points=1, tolerance=CANCELLING, forbid=READY_MADE)
def variance_ml(x: ndarray) -> float:
    """ML estimate of the variance."""
    return gaussian.variance_ml(x)


variance_ml.example(array([1.0, 2.0, 6.0, 7.0]), expect=6.5)
variance_ml.hidden(array([99.99]), expect=0)
variance_ml.hidden(array([99.99, 100.0]), expect=0.005**2)
variance_ml.random(samples(1))
variance_ml.large(wide_sample, narrow_sample)


@variance_ml.alternative
def from_moments(x: ndarray) -> float:
    return float(np.mean(x**2) - np.mean(x) ** 2)


@variance_ml.misconception(credit=0.5)
def unbiased_for_ml(x: ndarray) -> float:
    """That is the unbiased estimate. Maximum likelihood makes no correction."""
    return gaussian.variance_unbiased(x)


@variance_ml.misconception(credit=0.5)
def standard_deviation(x: ndarray) -> float:
    """That estimates σ. In what units is a variance?"""
    return math.sqrt(gaussian.variance_ml(x))


@variance_ml.misconception()
def not_centred(x: ndarray) -> float:
    """Adding 10 to every point changes your result. Should it change their spread?"""
    return gaussian.mean_ml(x**2)


@question(points=1, tolerance=CANCELLING, forbid=READY_MADE)
def variance_unbiased(x: ndarray) -> float:
    """Unbiased estimate of the variance."""
    return gaussian.variance_unbiased(x)


variance_unbiased.example(array([1.0, 2.0, 6.0]), expect=7)
variance_unbiased.hidden(array([-100.0, 100.0]), expect=20_000)
variance_unbiased.hidden(array([33.33, 33.33, 33.33]), expect=0)
variance_unbiased.random(samples(2))
variance_unbiased.large(wide_sample, narrow_sample)


@variance_unbiased.misconception(credit=0.25)
def ml_for_unbiased(x: ndarray) -> float:
    """That is the ML estimate, which is too small on average. What makes up for that?"""
    return gaussian.variance_ml(x)


@variance_unbiased.misconception(credit=0.25)
def correction_inverted(x: ndarray) -> float:
    """Your correction goes the wrong way. Is the ML variance too large or too small?"""
    return gaussian.variance_ml(x) * (len(x) - 1) / len(x)


@variance_unbiased.misconception(credit=0.5)
def brackets_missing(x: ndarray) -> float:
    """Your variance can be negative. Which does Python do first, divide or subtract?"""
    return gaussian.variance_ml(x) - 1


@question(points=2, tolerance=CANCELLING, forbid=READY_MADE)
def covariance_ml(points: ndarray) -> ndarray:
    """ML estimate of the covariance matrix."""
    return gaussian.covariance_ml(points)


covariance_ml.example(array([[0.0, 7.0], [3.0, 1.0], [6.0, 1.0]]), expect=[[6, -6], [-6, 8]])
covariance_ml.hidden(array([[-100.0, 0.1], [100.0, 0.1]]), expect=[[10_000, 0], [0, 0]])
covariance_ml.random(st.builds(cloud, generators, sizes(2, 15), st.integers(2, 5)))
covariance_ml.large(lambda rng: (cloud(rng, 2000, 2),), lambda rng: (cloud(rng, 300, 5),))


@covariance_ml.alternative
def from_outer_products(points: ndarray) -> ndarray:
    mean = points.mean(axis=0)
    return sum(np.outer(x, x) for x in points) / len(points) - np.outer(mean, mean)


@covariance_ml.misconception(credit=0.5)
def unbiased_covariance(points: ndarray) -> ndarray:
    """That is the unbiased estimate. Maximum likelihood makes no correction."""
    return gaussian.covariance_ml(points) * len(points) / (len(points) - 1)


@covariance_ml.misconception(credit=0.25)
def one_mean_for_all(points: ndarray) -> ndarray:
    """You subtract one number from every coordinate. What shape should the mean have?"""
    deviations = points - points.mean()
    return deviations.T @ deviations / len(points)


@covariance_ml.misconception(credit=0.25)
def diagonal_only(points: ndarray) -> ndarray:
    """Your variances are right. The other entries should say how two coordinates vary together."""
    return np.diag(np.diag(gaussian.covariance_ml(points)))


@covariance_ml.misconception(credit=0.25)
def divided_by_d(points: ndarray) -> ndarray:
    """You divide by the wrong size. Which axis of `points` counts the points?"""
    n, d = points.shape
    return gaussian.covariance_ml(points) * n / d


@question(points=1)
def expected_variance_ml(n: int, sigma: float) -> float:
    """Expectation of the ML variance."""
    return gaussian.expected_variance_ml(n, sigma)


expected_variance_ml.example(4, 2.0, expect=3)
expected_variance_ml.hidden(1, 20.0, expect=0)
expected_variance_ml.hidden(2000, 0.1, expect=0.009995)
expected_variance_ml.random(sizes(1, 2000), sigmas)


@expected_variance_ml.misconception(credit=0.5)
def sigma_not_squared(n: int, sigma: float) -> float:
    """Doubling sigma only doubles your result. What should it do to a variance?"""
    return gaussian.expected_variance_ml(n, sigma) / sigma


@expected_variance_ml.misconception(credit=0.25)
def factor_inverted(n: int, sigma: float) -> float:
    """Your result exceeds the true variance. Which way does the ML variance err?"""
    return n / (n - 1) * sigma**2


@expected_variance_ml.misconception()
def no_bias(n: int, sigma: float) -> float:
    """That holds for the unbiased estimate. How does the ML variance differ from it?"""
    return sigma**2


# The error rate in checks.py counts on three cases and on 3 to 20 calls. The largest case makes
# 29,000 trials, so its time allows for a slow SciPy call, of 0.8 ms, in each.
@probe(points=2, check=checks.honest_simulation, seconds=25)
def simulate_variance_ml(
    student: Any, n: int, sigma: float, trials: int, seed: int
) -> Iterator[object]:
    """Simulation of the ML variance's bias."""
    calls, other_trials = max(3, 10_000 // trials), min(trials + trials // 10, 4500)
    rng = np.random.default_rng(seed)
    yield [student.simulate_variance_ml(n, sigma, trials, rng) for _ in range(calls)]
    rng = np.random.default_rng(seed)
    yield student.simulate_variance_ml(n, sigma, trials, rng)
    rng = np.random.default_rng(seed)
    yield [student.simulate_variance_ml(n, sigma, other_trials, rng) for _ in range(2)]


simulate_variance_ml.example(5, 2.0, 500, 0)
simulate_variance_ml.large(
    lambda rng: (2, 20.0, 5000, int(rng.integers(2**32))),
    lambda rng: (10, 0.1, 500, int(rng.integers(2**32))),
)


@simulate_variance_ml.alternative
def from_the_exact_law(n: int, sigma: float, trials: int, rng: Generator) -> float:
    return float(sigma**2 * rng.chisquare(n - 1, trials).mean() / n)


@simulate_variance_ml.misconception(credit=0.5)
def bias_removed(n: int, sigma: float, trials: int, rng: Generator) -> float:
    """Your simulation shows no bias. Check what you divide by, and which mean you measure from."""
    return float(rng.normal(0, sigma, (trials, n)).var(axis=1, ddof=1).mean())


@simulate_variance_ml.misconception()
def not_random(n: int, sigma: float, trials: int, rng: Generator) -> float:
    """Your result changes too little between calls. Draw `trials` new samples, and set no seed."""
    return gaussian.expected_variance_ml(n, sigma)


@simulate_variance_ml.misconception()
def rng_ignored(n: int, sigma: float, trials: int, rng: Generator) -> float:
    """Nobody can repeat your experiment from its seed. Draw every point from the `rng` given."""
    return float(np.random.normal(0, sigma, (trials, n)).var(axis=1).mean())


@simulate_variance_ml.misconception()
def trials_ignored(n: int, sigma: float, trials: int, rng: Generator) -> float:
    """Asking for another number of `trials` changes nothing. How many samples do you draw?"""
    return float(rng.normal(0, sigma, (1000, n)).var(axis=1).mean())
