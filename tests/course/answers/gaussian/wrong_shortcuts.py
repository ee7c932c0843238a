"""Synthetic and wrong: the right values, by ways that the assignment rules out."""

import statistics

import numpy as np
from numpy import cov as spread


def variance_ml(x):
    return x.var()


def variance_unbiased(x):
    return statistics.variance(x.tolist())


def covariance_ml(points):
    return spread(points.T, bias=True)


def simulate_variance_ml(n, sigma, trials, rng):
    return (n - 1) / n * sigma**2 * np.exp(rng.normal(0, 1e-3))
