"""A Gaussian with mean μ and standard deviation σ, or with mean vector μ and covariance Σ.

`x` holds n numbers. `points` is n × d, with one point in each row.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from reference.domain import Array, finite_array, require


def density(x: float, mu: float, sigma: float) -> float:
    """exp(−(x−μ)² / 2σ²) / (σ √(2π))"""
    return math.exp(log_likelihood([x], mu, sigma))


def log_likelihood(x: ArrayLike, mu: float, sigma: float) -> float:
    """The sum of the log-densities of `x`."""
    return multivariate_log_likelihood(_as_points(x), [mu], [[_variance(sigma)]])


def multivariate_density(point: ArrayLike, mu: ArrayLike, covariance: ArrayLike) -> float:
    """exp(−½ (x−μ)ᵀ Σ⁻¹ (x−μ)) / √((2π)^d |Σ|)"""
    return math.exp(multivariate_log_likelihood(np.asarray([point]), mu, covariance))


def multivariate_log_likelihood(points: ArrayLike, mu: ArrayLike, covariance: ArrayLike) -> float:
    """The sum of the log-densities of `points`."""
    points, mu = finite_array(points, "points", dimensions=2), finite_array(mu, "μ")
    covariance = finite_array(covariance, "Σ", dimensions=2)
    n, d = points.shape
    require(mu.shape == (d,) and covariance.shape == (d, d), f"μ and Σ must fit {d}-D points")
    require(np.allclose(covariance, covariance.T, atol=0), "Σ must be symmetric")
    variances, axes = np.linalg.eigh(covariance)
    require(variances.min() > 0, "Σ must be positive definite")
    squared_distances = ((points - mu) @ axes) ** 2 / variances
    return -float(n * np.log(2 * np.pi * variances).sum() + squared_distances.sum()) / 2


def mean_vector_ml(points: ArrayLike) -> Array:
    """sum of x / n"""
    points = finite_array(points, "points", dimensions=2)
    require(len(points), "there is no ML estimate without data")
    return np.asarray(points.mean(axis=0))


def covariance_ml(points: ArrayLike) -> Array:
    """sum of (x − mean)(x − mean)ᵀ / n"""
    deviations = np.asarray(points, dtype=float) - mean_vector_ml(points)
    return np.asarray(deviations.T @ deviations / len(deviations))


def mean_ml(x: ArrayLike) -> float:
    """sum of x / n"""
    return float(mean_vector_ml(_as_points(x))[0])


def variance_ml(x: ArrayLike) -> float:
    """sum of (x − mean)² / n"""
    return float(covariance_ml(_as_points(x))[0, 0])


def variance_unbiased(x: ArrayLike) -> float:
    """sum of (x − mean)² / (n − 1)"""
    n = np.size(x)
    require(n >= 2, "the unbiased variance needs at least two points")
    return variance_ml(x) * n / (n - 1)


def expected_variance_ml(n: int, sigma: float) -> float:
    """(n−1)/n · σ²: the ML variance's average over all samples of size n."""
    require(n >= 1, "a sample needs at least one point")
    return (n - 1) / n * _variance(sigma)


def _as_points(x: ArrayLike) -> Array:
    return finite_array(x, "x")[:, np.newaxis]


def _variance(sigma: float) -> float:
    require(0 < sigma < math.inf, "σ must be finite and above 0")
    return sigma**2
