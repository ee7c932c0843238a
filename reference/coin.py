"""A coin that shows a head (1) with probability θ, else a tail (0): a die with two sides."""

import math
from collections.abc import Sequence

from reference import die

Flips = Sequence[int]


def count(flips: Flips) -> tuple[int, int]:
    """N1 and N2: the numbers of heads and of tails."""
    tails, heads = die.count(flips, 2).tolist()
    return heads, tails


def probability(flip: int, theta: float) -> float:
    """θ^x (1−θ)^(1−x)"""
    return likelihood([flip], theta)


def likelihood(flips: Flips, theta: float) -> float:
    """θ^N1 (1−θ)^N2"""
    return math.exp(log_likelihood(flips, theta))


def log_likelihood(flips: Flips, theta: float) -> float:
    """N1 log θ + N2 log(1−θ)"""
    return die.sequence_log_likelihood(count(flips), (theta, 1 - theta))


def ml_estimate(flips: Flips) -> float:
    """N1 / N"""
    return float(die.ml_estimate(count(flips))[0])


def beta_density(theta: float, alpha1: float, alpha2: float) -> float:
    """Γ(α1+α2) / (Γ(α1) Γ(α2)) · θ^(α1−1) (1−θ)^(α2−1)"""
    return die.dirichlet_density((theta, 1 - theta), (alpha1, alpha2))


def posterior(flips: Flips, alpha1: float, alpha2: float) -> tuple[float, float]:
    """α1 + N1 and α2 + N2: the parameters of the posterior, which is again a Beta."""
    for_heads, for_tails = die.posterior(count(flips), (alpha1, alpha2)).tolist()
    return for_heads, for_tails


def evidence(flips: Flips, alpha1: float, alpha2: float) -> float:
    """P(D) = B(α1+N1, α2+N2) / B(α1, α2)"""
    return die.evidence(count(flips), (alpha1, alpha2))


def map_estimate(flips: Flips, alpha1: float, alpha2: float) -> float:
    """(α1 + N1 − 1) / (α1 + α2 + N − 2)"""
    return float(die.map_estimate(count(flips), (alpha1, alpha2))[0])
