"""Synthetic and wrong: needless guards, which bite only near the ends of a range."""

import math


def coin_likelihood(flips, theta):
    theta = min(theta, 0.94)
    return theta ** flips.count(1) * (1 - theta) ** flips.count(0)


def coin_log_likelihood(flips, theta):
    return sum(math.log(max(theta if flip else 1 - theta, 0.002)) for flip in flips)


def coin_ml(flips):
    if len(flips) <= 1:
        raise ValueError
    return sum(flips) / len(flips)


def beta_posterior(flips, alpha1, alpha2):
    return max(alpha1, 0.1) + flips.count(1), alpha2 + flips.count(0)


def coin_map(flips, alpha1, alpha2):
    a, b = alpha1 + flips.count(1), alpha2 + flips.count(0)
    return (a - 1) / (a + b - 2) if a > 1 and b > 1 else a / (a + b)
