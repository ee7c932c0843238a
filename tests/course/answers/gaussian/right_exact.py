"""Synthetic and right: fractions, and the standard library's random numbers."""

import math
import random
from fractions import Fraction


def hundredths(x):
    return [round(value * 100) for value in x.tolist()]


def scatter(a, b):
    a, b = hundredths(a), hundredths(b)
    products = sum(p * q for p, q in zip(a, b, strict=True))
    return (products - Fraction(sum(a) * sum(b), len(a))) / 100**2


def gaussian_log_likelihood(x, mu, sigma):
    squares = scatter(x, x) + len(x) * (mean_ml(x) - Fraction(str(mu))) ** 2
    return -len(x) / 2 * math.log(math.tau * sigma**2) - squares / (2 * sigma**2)


def mean_ml(x):
    return Fraction(sum(hundredths(x)), 100 * len(x))


def variance_ml(x):
    return scatter(x, x) / len(x)


def variance_unbiased(x):
    return scatter(x, x) / (len(x) - 1)


def covariance_ml(points):
    return tuple(tuple(scatter(a, b) / len(points) for b in points.T) for a in points.T)


def expected_variance_ml(n, sigma):
    return Fraction(n - 1, n) * Fraction(str(sigma)) ** 2


def simulate_variance_ml(n, sigma, trials, rng):
    gauss = random.Random(int(rng.integers(2**63))).gauss
    samples = ([gauss(0, sigma) for _ in range(n)] for _ in range(trials))
    return math.fsum(sum(v * v for v in x) / n - (sum(x) / n) ** 2 for x in samples) / trials
