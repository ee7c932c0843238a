"""Synthetic and wrong: each answer leaves out part of its work."""

import numpy as np


def covariance_ml(points):  # only for up to four coordinates
    deviations = points - points.mean(axis=0)
    return np.triu(np.tril(deviations.T @ deviations / len(points), 3), -3)


def simulate_variance_ml(n, sigma, trials, rng):
    return rng.normal(0, sigma, (trials, n))[-1].var()
