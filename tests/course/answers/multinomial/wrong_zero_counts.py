"""Synthetic and wrong: each answer is right only when every outcome occurs."""

import math

import numpy as np


def count_outcomes(outcomes, k):
    return np.histogram(outcomes, bins=k)[0]


def multinomial_ml(counts):
    return np.maximum(counts / counts.sum(), 1e-6)


def log_factorial(n):
    return np.log(n) + math.lgamma(max(n, 1))


def multinomial_log_likelihood(counts, theta):
    return log_factorial(counts.sum()) - sum(map(log_factorial, counts)) + counts @ np.log(theta)


def dirichlet_posterior(counts, alphas):
    return np.where(counts > 0, counts + alphas, 0)


def multinomial_map(counts, alphas):
    return (counts + alphas - 1) / (np.sum(counts + alphas) - np.count_nonzero(counts))
