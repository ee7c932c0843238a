"""A die with k sides: counts N, probabilities θ, and a Dirichlet prior with prior counts α."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reference.domain import Array, finite_array, require


def count(outcomes: ArrayLike, k: int) -> NDArray[np.int64]:
    """How often each of the outcomes 0 … k−1 occurs."""
    counts = (finite_array(outcomes, "outcomes") == np.arange(k)[:, np.newaxis]).sum(axis=1)
    require(counts.sum() == np.size(outcomes), f"outcomes must be whole numbers from 0 to {k - 1}")
    return np.asarray(counts, dtype=np.int64)


def sequence_log_likelihood(counts: ArrayLike, theta: ArrayLike) -> float:
    """Σ Ni log θi: the log-probability of one sequence of rolls that has these counts."""
    return _log_product(_probabilities(theta), _counts(counts))


def log_likelihood(counts: ArrayLike, theta: ArrayLike) -> float:
    """The log-probability of these counts, in whatever order the rolls came."""
    counts = _counts(counts)
    log_orders = math.lgamma(counts.sum() + 1) - sum(map(math.lgamma, counts + 1))
    return log_orders + sequence_log_likelihood(counts, theta)


def likelihood(counts: ArrayLike, theta: ArrayLike) -> float:
    """N! / (N1! … Nk!) · ∏ θi^Ni"""
    return math.exp(log_likelihood(counts, theta))


def ml_estimate(counts: ArrayLike) -> Array:
    """Ni / N"""
    counts = _counts(counts)
    require(counts.any(), "there is no ML estimate without data")
    return counts / float(counts.sum())


def dirichlet_density(theta: ArrayLike, alphas: ArrayLike) -> float:
    """Γ(Σα) / ∏Γ(αi) · ∏ θi^(αi−1)"""
    alphas = _prior_counts(alphas)
    return math.exp(_log_product(_probabilities(theta), alphas - 1) - _log_beta(alphas))


def posterior(counts: ArrayLike, alphas: ArrayLike) -> Array:
    """α + N: the parameters of the posterior, which is again a Dirichlet."""
    counts, alphas = _counts(counts), _prior_counts(alphas)
    require(len(counts) == len(alphas), "there must be one prior count for each outcome")
    return alphas + counts


def evidence(counts: ArrayLike, alphas: ArrayLike) -> float:
    """B(α + N) / B(α): the probability of one sequence with these counts, averaged over θ."""
    return math.exp(_log_beta(posterior(counts, alphas)) - _log_beta(_prior_counts(alphas)))


def map_estimate(counts: ArrayLike, alphas: ArrayLike) -> Array:
    """(αi + Ni − 1) / (Σ(α + N) − k): ML, as if each side had come up αi − 1 more times."""
    exponents = posterior(counts, alphas) - 1
    require(exponents.min() >= 0, "the posterior has no single mode: it is unbounded at an edge")
    require(exponents.any(), "the posterior has no single mode: it is flat")
    return ml_estimate(exponents)


def _log_product(theta: Array, exponents: Array) -> float:
    """log ∏ θi^ei, where 0 · log 0 is 0."""
    require(len(theta) == len(exponents), "there must be one probability for each outcome")
    require(theta[exponents < 0].all(), "the density is unbounded where θ is 0 and α is below 1")
    used = exponents != 0
    with np.errstate(divide="ignore"):
        return float(exponents[used] @ np.log(theta[used]))


def _log_beta(alphas: Array) -> float:
    """log B(α), where B(α) = ∏Γ(αi) / Γ(Σα)."""
    return sum(map(math.lgamma, alphas)) - math.lgamma(alphas.sum())


def _counts(values: ArrayLike) -> Array:
    counts = finite_array(values, "counts")
    require((counts >= 0).all(), "counts must not be negative")
    return counts


def _prior_counts(values: ArrayLike) -> Array:
    alphas = finite_array(values, "α")
    require((alphas > 0).all(), "α must be above 0")
    return alphas


def _probabilities(values: ArrayLike) -> Array:
    theta = finite_array(values, "θ")
    require(((theta >= 0) & (theta <= 1)).all(), "θ must lie in [0, 1]")
    require(math.isclose(theta.sum(), 1), "θ must sum to 1")
    return theta
