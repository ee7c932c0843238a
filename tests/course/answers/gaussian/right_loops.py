"""Synthetic and right: plain loops, with E[x²] − mean² for the variances."""

import math


def gaussian_log_likelihood(x, mu, sigma):
    total = 0
    for value in x:
        density = math.exp(-((value - mu) ** 2) / (2 * sigma**2)) / math.sqrt(2 * math.pi) / sigma
        total += math.log(density)
    return total


def mean_ml(x):
    return sum(value / len(x) for value in x)


def variance_ml(x):
    return mean_ml([value * value for value in x]) - mean_ml(x) ** 2


def variance_unbiased(x):
    return (sum(value * value for value in x) - sum(x) ** 2 / len(x)) / (len(x) - 1)


def covariance_ml(points):
    columns = points.T
    return [[mean_ml(a * b) - mean_ml(a) * mean_ml(b) for b in columns] for a in columns]


def expected_variance_ml(n, sigma):
    return sigma * sigma - sigma * sigma / n


def simulate_variance_ml(n, sigma, trials, rng):
    total = 0
    for _ in range(trials):
        total += variance_ml([rng.normal(0, sigma) for _ in range(n)])
    return total / trials
