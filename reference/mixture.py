"""A mixture of k Gaussians on the line, learnt by EM. Which component made a point is hidden."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from reference.domain import Array, finite_array, require

CONVERGED = 1e-10


class Mixture(NamedTuple):
    weights: Array
    means: Array
    sigmas: Array  # standard deviations


def log_joint(x: ArrayLike, model: Sequence[ArrayLike]) -> Array:
    """n × k: log of weight × density, for each point and component."""
    weights, means, sigmas = (finite_array(part, "a parameter") for part in model)
    require(len(weights) == len(means) == len(sigmas), "each component needs all three parameters")
    require(
        (weights > 0).all() and abs(weights.sum() - 1) < 1e-6, "the weights must be shares of 1"
    )
    require((sigmas > 0).all(), "σ must be above 0")
    z = (finite_array(x, "x")[:, np.newaxis] - means) / sigmas
    return np.asarray(np.log(weights / sigmas) - (z**2 + np.log(2 * np.pi)) / 2)


def log_density(x: ArrayLike, model: Sequence[ArrayLike]) -> Array:
    return np.asarray(np.logaddexp.reduce(log_joint(x, model), axis=1))


def log_likelihood(x: ArrayLike, model: Sequence[ArrayLike]) -> float:
    return float(log_density(x, model).sum())


def responsibilities(x: ArrayLike, model: Sequence[ArrayLike]) -> Array:
    """n × k: the probability that each component made each point."""
    return np.asarray(np.exp(log_joint(x, model) - log_density(x, model)[:, np.newaxis]))


def weighted_ml(x: ArrayLike, shares: Array) -> Mixture:
    """The ML mixture, where component j owns `shares[i, j]` of point i."""
    x, counts = finite_array(x, "x"), shares.sum(axis=0)
    require(counts.all(), "a component has no points")
    means = x @ shares / counts
    variances = (shares * (x[:, np.newaxis] - means) ** 2).sum(axis=0) / counts
    return Mixture(counts / len(x), means, np.sqrt(variances))


def from_labels(x: ArrayLike, labels: Sequence[Hashable]) -> Mixture:
    """The ML mixture when nothing is hidden. Components come in the order of first appearance."""
    owners = [[label == name for name in dict.fromkeys(labels)] for label in labels]
    return weighted_ml(x, np.array(owners, dtype=float))


def step(x: ArrayLike, model: Sequence[ArrayLike]) -> Mixture:
    return weighted_ml(x, responsibilities(x, model))


def slices(x: ArrayLike, k: int) -> Mixture:
    """A start for EM: the sorted points, cut into k parts of equal size."""
    x = np.sort(finite_array(x, "x"))
    return from_labels(x, (np.arange(len(x)) * k // len(x)).tolist())


def climb(x: ArrayLike, model: Mixture, until: float = CONVERGED, steps: int = 10_000) -> Mixture:
    """EM from `model`, until a step adds no more than `until` to the mean log-density."""
    now, before = log_density(x, model).mean(), -np.inf
    for _ in range(steps):
        if now - before <= until:
            break
        model = step(x, model)
        now, before = log_density(x, model).mean(), now
    return model
