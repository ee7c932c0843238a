"""Rubric: learning a loaded die."""

import math
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st
from numpy import array, ndarray
from numpy.random import Generator

from grader.rubric import Settings, question
from reference import die
from solutions.strategies import generators, sizes

settings = Settings(packages=("numpy", "scipy"))

sides = st.integers(2, 4) | st.integers(2, 12)


def roll(rng: Generator, k: int, n: int) -> ndarray:
    """Some of the dice are nearly fair, and some all but stuck on one side."""
    return rng.choice(k, size=n, p=rng.dirichlet(np.full(k, rng.choice([0.3, 2, 20]))))


def tally(rng: Generator, k: int, n: int) -> ndarray:
    return die.count(roll(rng, k, n), k)


def rolls_and_k(rng: Generator, k: int, n: int, every_side: bool) -> tuple[ndarray, int]:
    return rng.permutation(np.append(roll(rng, k, n), np.arange(k * every_side))), k


def counts_and_theta(rng: Generator, k: int, n: int) -> tuple[ndarray, ndarray]:
    steps = rng.choice([20, 100, 1000])
    return tally(rng, k, n), (1 + tally(rng, k, steps - k)) / steps


def counts_and_alphas(rng: Generator, k: int, n: int, least: float) -> tuple[ndarray, ndarray]:
    """Priors are weak or strong, and whole or not. Some prior counts lie at the range's ends."""
    most = rng.choice([4, 100])
    alphas = rng.uniform(least, most, k).round(rng.choice([0, 2])).clip(least)
    return tally(rng, k, n), np.where(rng.random(k) < 0.2, rng.choice([least, most], k), alphas)


@question(points=1)
def count_outcomes(outcomes: ndarray, k: int) -> ndarray:
    """Counts of each outcome."""
    return die.count(outcomes, k)


count_outcomes.example(array([2, 0, 2, 1, 2]), 3, expect=[1, 1, 3])
count_outcomes.hidden(array([], dtype=int), 2, expect=[0, 0])
count_outcomes.edge(
    "an outcome that never occurs",
    lambda outcomes, k: len(set(outcomes)) < k,
    example=(array([1, 3, 1]), 5),
)
count_outcomes.random(
    together=st.builds(rolls_and_k, generators, sides, sizes(0, 30), st.booleans())
)
count_outcomes.large(
    lambda rng: rolls_and_k(rng, 12, 988, every_side=True),
    lambda rng: rolls_and_k(rng, 2, 998, every_side=True),
)


@count_outcomes.alternative
def one_side_at_a_time(outcomes: ndarray, k: int) -> list[int]:
    return [list(outcomes).count(side) for side in range(k)]


@count_outcomes.misconception(credit=0.75)
def unseen_dropped(outcomes: ndarray, k: int) -> ndarray:
    """You count only the outcomes that occur. How many counts should there always be?"""
    return np.unique(outcomes, return_counts=True)[1]


@count_outcomes.misconception(credit=0.75)
def stops_at_largest(outcomes: ndarray, k: int) -> ndarray:
    """Your counts stop at the largest outcome that occurs. What is `k` for?"""
    return np.bincount(outcomes)


@count_outcomes.misconception(credit=0.25)
def numbered_from_one(outcomes: ndarray, k: int) -> ndarray:
    """Your counts are shifted by one place. What is the smallest outcome?"""
    return np.roll(die.count(outcomes, k), -1)


@count_outcomes.misconception()
def counted_once(outcomes: ndarray, k: int) -> ndarray:
    """No count of yours exceeds 1. Try `a[[0, 0]] += 1` on an array: how often does it add?"""
    return die.count(outcomes, k).clip(0, 1)


@question(points=1)
def multinomial_ml(counts: ndarray) -> ndarray:
    """ML estimate of a die's probabilities."""
    return die.ml_estimate(counts)


multinomial_ml.example(array([1, 0, 3]), expect=[0.25, 0, 0.75])
multinomial_ml.hidden(array([15, 10]), expect=[Fraction(15, 25), Fraction(10, 25)])
multinomial_ml.hidden(array([0, 1]), expect=[0, 1])
multinomial_ml.random(st.builds(tally, generators, sides, sizes(1, 100)))
multinomial_ml.large(lambda rng: (tally(rng, 12, 1000),), lambda rng: (tally(rng, 2, 999),))


@multinomial_ml.misconception()
def divided_by_k(counts: ndarray) -> ndarray:
    """Your probabilities do not sum to 1. Is the length of `counts` the number of rolls?"""
    return counts / len(counts)


@multinomial_ml.misconception(credit=0.25)
def smoothed(counts: ndarray) -> ndarray:
    """You added imaginary rolls, which is a prior. Maximum likelihood uses the data alone."""
    return die.ml_estimate(counts + 1)


@question(points=3)
def multinomial_log_likelihood(counts: ndarray, theta: ndarray) -> float:
    """Log-likelihood of counts."""
    return die.log_likelihood(counts, theta)


multinomial_log_likelihood.example(array([2, 1]), array([0.8, 0.2]), expect=math.log(0.384))
multinomial_log_likelihood.example(array([1, 0, 2]), array([0.5, 0.3, 0.2]), expect=math.log(0.06))
multinomial_log_likelihood.hidden(array([0, 1]), array([0.001, 0.999]), expect=math.log(0.999))
multinomial_log_likelihood.random(
    together=st.builds(counts_and_theta, generators, sides, sizes(1, 100))
)
multinomial_log_likelihood.large(
    lambda rng: counts_and_theta(rng, 12, 1000),
    lambda rng: (rng.multinomial(1000, [0.2] * 5), array([0.001] * 4 + [0.996])),
)


@multinomial_log_likelihood.alternative
def exact_coefficient(counts: ndarray, theta: ndarray) -> float:
    orders = math.factorial(sum(counts)) // math.prod(map(math.factorial, counts))
    return math.log(orders) + float(counts @ np.log(theta))


@multinomial_log_likelihood.misconception(credit=0.5)
def no_coefficient(counts: ndarray, theta: ndarray) -> float:
    """That is for one particular order of the rolls. How many orders give these counts?"""
    return die.sequence_log_likelihood(counts, theta)


@multinomial_log_likelihood.misconception(credit=0.5)
def gamma_as_factorial(counts: ndarray, theta: ndarray) -> float:
    """Your coefficient is off. Compare `math.gamma(4)` with `math.factorial(4)`."""
    log_orders = math.lgamma(sum(counts)) - sum(map(math.lgamma, counts))
    return log_orders + die.sequence_log_likelihood(counts, theta)


@multinomial_log_likelihood.misconception(credit=0.25)
def coefficient_inverted(counts: ndarray, theta: ndarray) -> float:
    """Your coefficient is upside down. More possible orders should make counts more probable."""
    return 2 * die.sequence_log_likelihood(counts, theta) - die.log_likelihood(counts, theta)


@multinomial_log_likelihood.misconception(credit=0.25)
def all_rolls_distinct(counts: ndarray, theta: ndarray) -> float:
    """You count too many orders. Does swapping two equal rolls make a new sequence?"""
    return math.lgamma(sum(counts) + 1) + die.sequence_log_likelihood(counts, theta)


@question(points=2)
def dirichlet_posterior(counts: ndarray, alphas: ndarray) -> ndarray:
    """Parameters of the Dirichlet posterior."""
    return die.posterior(counts, alphas)


dirichlet_posterior.example(array([1, 0, 3]), array([2.0, 0.5, 1.0]), expect=[3, 0.5, 4])
dirichlet_posterior.hidden(array([0, 0]), array([0.01, 100.0]), expect=[0.01, 100])
dirichlet_posterior.random(
    together=st.builds(counts_and_alphas, generators, sides, sizes(0, 100), st.just(0.01))
)
dirichlet_posterior.large(
    lambda rng: counts_and_alphas(rng, 12, 1000, least=0.01),
    lambda rng: counts_and_alphas(rng, 2, 1000, least=0.01),
)


@dirichlet_posterior.misconception(credit=0.5)
def exponents(counts: ndarray, alphas: ndarray) -> ndarray:
    """Those are the posterior's exponents. How do a Dirichlet's parameters relate to them?"""
    return die.posterior(counts, alphas) - 1


@dirichlet_posterior.misconception(credit=0.5)
def normalised(counts: ndarray, alphas: ndarray) -> ndarray:
    """Your values sum to 1, so they are an estimate of θ. Are a Dirichlet's parameters shares?"""
    return die.ml_estimate(die.posterior(counts, alphas))


@dirichlet_posterior.misconception(credit=0.5)
def truncated(counts: ndarray, alphas: ndarray) -> ndarray:
    """The fractions are lost. What happens to a float that is stored in an array of ints?"""
    return die.posterior(counts, alphas).astype(int)


def has_one_mode(case: tuple[ndarray, ndarray]) -> bool:
    return die.posterior(*case).max() > 1


@question(points=3)
def multinomial_map(counts: ndarray, alphas: ndarray) -> ndarray:
    """MAP estimate under a Dirichlet prior."""
    return die.map_estimate(counts, alphas)


multinomial_map.example(array([1, 0, 4]), array([2.0, 2.0, 2.0]), expect=[2 / 8, 1 / 8, 5 / 8])
multinomial_map.hidden(array([15, 10]), array([5.0, 5.0]), expect=[19 / 33, 14 / 33])
multinomial_map.hidden(array([15, 10]), array([5.0, 20.0]), expect=[19 / 48, 29 / 48])
multinomial_map.hidden(array([0, 2, 1]), array([1.0, 1.0, 1.0]), expect=[0, 2 / 3, 1 / 3])
multinomial_map.hidden(array([0, 0, 0]), array([1.0, 1.01, 1.03]), expect=[0, 1 / 4, 3 / 4])
multinomial_map.random(
    together=st.builds(counts_and_alphas, generators, sides, sizes(0, 100), st.just(1.0)).filter(
        has_one_mode
    )
)
multinomial_map.large(
    lambda rng: counts_and_alphas(rng, 12, 1000, least=1.0),
    lambda rng: (tally(rng, 3, 1000), array([100.0, 1.0, 99.99])),
)


@multinomial_map.alternative
def last_is_the_rest(counts: ndarray, alphas: ndarray) -> list[float]:
    others = (counts + alphas - 1)[:-1] / (sum(counts) + sum(alphas) - len(counts))
    return [*others, 1 - sum(others)]


@multinomial_map.misconception(credit=0.5)
def posterior_mean(counts: ndarray, alphas: ndarray) -> ndarray:
    """That is the posterior's mean. MAP asks where its peak is."""
    return die.map_estimate(counts, alphas + 1)


@multinomial_map.misconception(credit=0.5)
def two_for_k(counts: ndarray, alphas: ndarray) -> ndarray:
    """That works for a coin only. Where did the 2 in the coin's denominator come from?"""
    return exponents(counts, alphas) / (sum(counts + alphas) - 2)


@multinomial_map.misconception(credit=0.5)
def one_for_k(counts: ndarray, alphas: ndarray) -> ndarray:
    """Your probabilities sum to less than 1. How much do all the numerators lose together?"""
    return exponents(counts, alphas) / (sum(counts + alphas) - 1)


@multinomial_map.misconception()
def prior_ignored(counts: ndarray, alphas: ndarray) -> ndarray:
    """That is the ML estimate. A strong prior should pull it away from the data."""
    return die.ml_estimate(counts)
