"""Synthetic and right: NumPy and SciPy."""

import numpy as np
from scipy import stats


def count_outcomes(outcomes, k):
    return np.eye(k)[outcomes].sum(axis=0)


def multinomial_ml(counts):
    return counts / np.linalg.norm(counts, 1)


def multinomial_log_likelihood(counts, theta):
    return stats.multinomial.logpmf(counts, counts.sum(), theta)


def dirichlet_posterior(counts, alphas):
    return np.stack([counts, alphas]).sum(axis=0)


def multinomial_map(counts, alphas):
    return (counts + (alphas - 1)) / (counts.sum() + alphas.sum() - counts.size)
