"""Rubric: learning the bias of a coin."""

import math
from fractions import Fraction

from hypothesis import strategies as st
from numpy.random import Generator

from grader.rubric import Settings, question
from reference import coin
from reference.coin import Flips
from reference.lecture import FLIPS
from solutions.strategies import decimals, generators, prior_counts, sizes

settings = Settings(packages=("numpy", "scipy"))


def toss(rng: Generator, n: int, theta: float) -> list[int]:
    return [int(head) for head in rng.random(n) < theta]


def flip_lists(least: int) -> st.SearchStrategy[list[int]]:
    """Some of the coins show one side only."""
    return st.builds(toss, generators, sizes(least, 40), st.sampled_from([0.5, 0.3, 0.8, 1, 0]))


@question(points=2)
def coin_likelihood(flips: Flips, theta: float) -> float:
    """Likelihood of a sequence of flips."""
    return coin.likelihood(flips, theta)


coin_likelihood.example([1, 1, 0], 0.8, expect=0.128)
coin_likelihood.example([0, 0], 0.25, expect=9 / 16)
coin_likelihood.hidden([1, 1, 0, 1, 0, 1], 0.7, expect=0.7**4 * 0.3**2)
coin_likelihood.random(flip_lists(1), decimals(0.05, 0.95, places=3))
coin_likelihood.large(
    lambda rng: (toss(rng, 200, 0.95), 0.05),
    lambda rng: (toss(rng, 200, 0.4), 0.95),
)


@coin_likelihood.alternative
def flip_by_flip(flips: Flips, theta: float) -> float:
    return math.prod(theta if flip else 1 - theta for flip in flips)


@coin_likelihood.misconception(credit=0.5)
def binomial_coefficient(flips: Flips, theta: float) -> float:
    """That is the chance of this many heads in any order. You are asked about one sequence."""
    return math.comb(len(flips), sum(flips)) * coin.likelihood(flips, theta)


@coin_likelihood.misconception(credit=0.5)
def theta_for_tails(flips: Flips, theta: float) -> float:
    """Heads and tails have changed places. Which side is 1, and which has probability θ?"""
    return coin.likelihood(flips, 1 - theta)


@coin_likelihood.misconception()
def heads_only(flips: Flips, theta: float) -> float:
    """Only the heads affect your result. Each tail has a probability too."""
    return theta ** sum(flips)


@coin_likelihood.misconception()
def probabilities_added(flips: Flips, theta: float) -> float:
    """Your result can exceed 1. How do the probabilities of independent events combine?"""
    return sum(theta if flip else 1 - theta for flip in flips)


@question(points=2)
def coin_log_likelihood(flips: Flips, theta: float) -> float:
    """Log-likelihood of a sequence of flips."""
    return coin.log_likelihood(flips, theta)


coin_log_likelihood.example([1, 1, 0], 0.8, expect=math.log(0.128))
coin_log_likelihood.hidden(FLIPS, 0.6, expect=math.log(0.6**15 * 0.4**10))
coin_log_likelihood.random(flip_lists(1), decimals(0.001, 0.999, places=3))
coin_log_likelihood.large(
    lambda rng: (toss(rng, 5000, 0.6), 0.001),
    lambda rng: (toss(rng, 300, 0.3), 0.999),
)


@coin_log_likelihood.alternative
def sum_of_logs(flips: Flips, theta: float) -> float:
    return sum(math.log(theta) if flip else math.log1p(-theta) for flip in flips)


@coin_log_likelihood.misconception(credit=0.5)
def base_ten(flips: Flips, theta: float) -> float:
    """Every result is off by the same factor. Check the base of your logarithm."""
    return coin.log_likelihood(flips, theta) / math.log(10)


@coin_log_likelihood.misconception(credit=0.5)
def base_two(flips: Flips, theta: float) -> float:
    """Your result is in bits. Which logarithm does the docstring ask for?"""
    return coin.log_likelihood(flips, theta) / math.log(2)


@coin_log_likelihood.misconception(credit=0.5)
def negated(flips: Flips, theta: float) -> float:
    """That is the loss that optimisers minimise. What sign has the logarithm of a probability?"""
    return -coin.log_likelihood(flips, theta)


@coin_log_likelihood.misconception(credit=0.25)
def averaged(flips: Flips, theta: float) -> float:
    """That is the log-likelihood per flip. A longer sequence should be less probable."""
    return coin.log_likelihood(flips, theta) / len(flips)


@coin_log_likelihood.misconception(credit=0.5)
def sides_swapped(flips: Flips, theta: float) -> float:
    """Heads and tails have changed places. Which count belongs with log θ?"""
    return coin.log_likelihood(flips, 1 - theta)


@question(points=2)
def coin_ml(flips: Flips) -> float:
    """ML estimate of a coin's bias."""
    return coin.ml_estimate(flips)


coin_ml.example([1, 0, 0, 0], expect=1 / 4)
coin_ml.example([1, 1, 0], expect=2 / 3)
coin_ml.hidden(FLIPS, expect=Fraction(15, 25))
coin_ml.edge("no flips", lambda flips: not flips, example=([],), raises=ValueError)
coin_ml.random(flip_lists(1))
coin_ml.large(lambda rng: (toss(rng, 1000, 0.7),), lambda rng: (toss(rng, 333, 0.02),))


@coin_ml.misconception(credit=0.5)
def share_of_tails(flips: Flips) -> float:
    """You estimated the other side. θ is the probability of a head, which is written 1."""
    return 1 - coin.ml_estimate(flips)


@coin_ml.misconception(credit=0.25)
def smoothed(flips: Flips) -> float:
    """You added imaginary flips, which is a prior. Maximum likelihood uses the data alone."""
    return coin.map_estimate(flips, 2, 2)


@coin_ml.misconception()
def odds(flips: Flips) -> float:
    """Those are the odds of heads against tails. A probability is a share of what?"""
    heads, tails = coin.count(flips)
    return heads / tails


@question(points=1)
def beta_posterior(flips: Flips, alpha1: float, alpha2: float) -> tuple[float, float]:
    """Parameters of the Beta posterior."""
    return coin.posterior(flips, alpha1, alpha2)


beta_posterior.example([1, 1, 0], 2, 4.5, expect=(4, 5.5))
beta_posterior.hidden(FLIPS, 5, 20, expect=(20, 30))
beta_posterior.hidden([], 0.5, 3, expect=(0.5, 3))
beta_posterior.random(flip_lists(0), prior_counts(0.01), prior_counts(0.01))
beta_posterior.large(
    lambda rng: (toss(rng, 1000, 0.6), 0.01, 100.0),
    lambda rng: (toss(rng, 333, 0.1), 100.0, 0.01),
)


@beta_posterior.misconception(credit=0.5)
def counts_swapped(flips: Flips, alpha1: float, alpha2: float) -> tuple[float, float]:
    """Each count went to the other side's parameter. Which α is in the exponent of θ?"""
    return coin.posterior(flips, alpha2, alpha1)[::-1]


@beta_posterior.misconception(credit=0.5)
def exponents(flips: Flips, alpha1: float, alpha2: float) -> tuple[float, float]:
    """Those are the posterior's exponents. How do a Beta's parameters relate to its exponents?"""
    a, b = coin.posterior(flips, alpha1, alpha2)
    return a - 1, b - 1


@beta_posterior.misconception(credit=0.25)
def every_flip_a_tail(flips: Flips, alpha1: float, alpha2: float) -> tuple[float, float]:
    """Your second parameter grows with every flip. Should a head change it?"""
    return alpha1 + sum(flips), alpha2 + len(flips)


def has_one_mode(case: tuple[Flips, float, float]) -> bool:
    flips, alpha1, alpha2 = case
    return len(flips) + alpha1 + alpha2 > 2


@question(points=3)
def coin_map(flips: Flips, alpha1: float, alpha2: float) -> float:
    """MAP estimate under a Beta prior."""
    return coin.map_estimate(flips, alpha1, alpha2)


coin_map.example([1, 1, 0], 2, 2, expect=3 / 5)
coin_map.example([0, 0], 3, 1.5, expect=4 / 9)
coin_map.hidden(FLIPS, 5, 5, expect=Fraction(19, 33))
coin_map.hidden(FLIPS, 5, 20, expect=Fraction(19, 48))
coin_map.hidden([0], 1, 1, expect=0)
coin_map.hidden([1, 1], 2.5, 1, expect=1)
coin_map.edge("no flips", lambda flips, *_: not flips, example=([], 3, 2))
coin_map.random(
    together=st.tuples(flip_lists(0), prior_counts(1), prior_counts(1)).filter(has_one_mode)
)
coin_map.large(
    lambda rng: (toss(rng, 1000, 0.6), 1.0, 100.0),
    lambda rng: (toss(rng, 333, 0.1), 100.0, 1.01),
)


@coin_map.alternative
def one_minus_tails(flips: Flips, alpha1: float, alpha2: float) -> float:
    return 1 - (alpha2 - 1 + flips.count(0)) / (alpha1 - 1 + alpha2 - 1 + len(flips))


@coin_map.misconception(credit=0.5)
def posterior_mean(flips: Flips, alpha1: float, alpha2: float) -> float:
    """That is the posterior's mean. MAP asks where its peak is."""
    return (alpha1 + sum(flips)) / (alpha1 + alpha2 + len(flips))


@coin_map.misconception(credit=0.5)
def prior_swapped(flips: Flips, alpha1: float, alpha2: float) -> float:
    """Your estimate falls as alpha1 grows. Which side does each prior count speak for?"""
    return coin.map_estimate(flips, alpha2, alpha1)


@coin_map.misconception(credit=0.25)
def prior_missing_below(flips: Flips, alpha1: float, alpha2: float) -> float:
    """Your estimate can exceed 1. The prior is in your numerator; is it in the denominator?"""
    return (alpha1 + sum(flips) - 1) / (len(flips) - 2)


@coin_map.misconception(credit=0.5)
def one_subtracted_once(flips: Flips, alpha1: float, alpha2: float) -> float:
    """Your estimates for heads and for tails would not sum to 1. Check the denominator."""
    return (alpha1 + sum(flips) - 1) / (alpha1 + alpha2 + len(flips) - 1)


@coin_map.misconception()
def prior_ignored(flips: Flips, alpha1: float, alpha2: float) -> float:
    """That is the ML estimate. A strong prior should pull it away from the data."""
    return coin.ml_estimate(flips)
