"""Model solution: learning a Gaussian."""

import math

import numpy as np


def gaussian_log_likelihood(x: np.ndarray, mu: float, sigma: float) -> float:
    log_densities = -math.log(sigma * math.sqrt(2 * math.pi)) - (x - mu) ** 2 / (2 * sigma**2)
    return float(log_densities.sum())


def mean_ml(x: np.ndarray) -> float:
    return float(x.sum() / len(x))


def variance_ml(x: np.ndarray) -> float:
    return mean_ml((x - mean_ml(x)) ** 2)


def variance_unbiased(x: np.ndarray) -> float:
    return variance_ml(x) * len(x) / (len(x) - 1)


def covariance_ml(points: np.ndarray) -> np.ndarray:
    deviations = points - points.mean(axis=0)
    return deviations.T @ deviations / len(points)


def expected_variance_ml(n: int, sigma: float) -> float:
    return (n - 1) / n * sigma**2


def simulate_variance_ml(n: int, sigma: float, trials: int, rng: np.random.Generator) -> float:
    samples = rng.normal(scale=sigma, size=(trials, n))
    return float(samples.var(axis=1).mean())
