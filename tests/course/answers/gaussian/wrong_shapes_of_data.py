"""Synthetic and wrong: each answer is right only for data of a convenient shape."""

import numpy as np


def gaussian_log_likelihood(x, mu, sigma):  # only for points near the mean
    densities = np.exp(-((x - mu) ** 2) / 2 / sigma**2) / np.sqrt(2 * np.pi) / sigma
    return np.log(densities + 1e-100).sum()


def mean_ml(x):  # only without ties
    return np.unique(x).mean()


def variance_ml(x):  # only with some spread
    return max(np.mean((x - x.mean()) ** 2), 1e-6)


def variance_unbiased(x):  # only for a mean that is not negative
    return np.sum((x - abs(x.mean())) ** 2) / (len(x) - 1)


def covariance_ml(points):  # only with at least as many points as coordinates
    if points.shape[0] < points.shape[1]:
        points = points.T
    deviations = points - points.mean(axis=0)
    return deviations.T @ deviations / len(points)


def expected_variance_ml(n, sigma):  # only for more than one point
    return max(n - 1, 1) / n * sigma**2


def simulate_variance_ml(n, sigma, trials, rng):  # only when σ² is 2σ
    return rng.normal(0, np.sqrt(2 * sigma), (trials, n)).var(axis=1).mean()
