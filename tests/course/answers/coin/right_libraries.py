"""Synthetic and right: NumPy, SciPy and `statistics`."""

import statistics

import numpy as np
from scipy import special, stats


def coin_likelihood(flips, theta):
    return stats.bernoulli.pmf(flips, theta).prod()


def coin_log_likelihood(flips, theta):
    x = np.array(flips)
    return np.sum(special.xlogy(x, theta) + special.xlog1py(1 - x, -theta))


def coin_ml(flips):
    return statistics.fmean(flips)  # StatisticsError is a ValueError


def beta_posterior(flips, alpha1, alpha2):
    return np.bincount(np.array(flips, dtype=int), minlength=2)[::-1] + np.array([alpha1, alpha2])


def coin_map(flips, alpha1, alpha2):
    return np.array(np.average([1, 0], weights=beta_posterior(flips, alpha1, alpha2) - 1))
