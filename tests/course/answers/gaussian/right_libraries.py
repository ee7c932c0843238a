"""Synthetic and right: NumPy and SciPy, changing the arguments in place."""

import numpy as np
from scipy import stats


def gaussian_log_likelihood(x, mu, sigma):
    return stats.norm(mu, sigma).logpdf(x).sum()


def mean_ml(x):
    return np.average(np.sort(x))


def variance_ml(x):
    x -= x.mean()
    return np.linalg.norm(x) ** 2 / x.size


def variance_unbiased(x):
    values, counts = np.unique(x, return_counts=True)
    return counts @ (values - x.mean()) ** 2 / (x.size - 1)


def covariance_ml(points):
    points -= points.mean(axis=0)
    return np.einsum("ij,il->jl", points, points) / points.shape[0]


def expected_variance_ml(n, sigma):
    return stats.chi2.mean(n - 1, scale=sigma**2 / n) if n > 1 else 0


def simulate_variance_ml(n, sigma, trials, rng):
    return np.mean(np.std(stats.norm.rvs(0, sigma, (n, trials), random_state=rng), axis=0) ** 2)
