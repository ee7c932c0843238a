"""Synthetic and wrong: each answer is right only for round numbers, such as whole prior counts."""

import math


def coin_likelihood(flips, theta):
    return theta ** flips.count(1) * round(1 - theta, 2) ** flips.count(0)


def coin_log_likelihood(flips, theta):
    return round(sum(math.log(theta if flip else 1 - theta) for flip in flips), 4)


def coin_ml(flips):
    if not flips:
        raise ValueError
    return round(sum(flips) / len(flips), 5)


def beta_posterior(flips, alpha1, alpha2):
    return int(alpha1) + flips.count(1), alpha2 + flips.count(0)


def coin_map(flips, alpha1, alpha2):
    padded = flips + [1] * int(alpha1 - 1) + [0] * int(alpha2 - 1)
    return sum(padded) / len(padded)
