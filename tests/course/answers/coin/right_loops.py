"""Synthetic and right: plain loops, one flip at a time."""

import math


def coin_likelihood(flips, theta):
    product = 1
    for flip in flips:
        product *= theta**flip * (1 - theta) ** (1 - flip)
    return product


def coin_log_likelihood(flips, theta):
    total = 0
    for flip in reversed(flips):
        total += math.log(theta if flip == 1 else 1 - theta)
    return total


def coin_ml(flips):
    if len(flips) == 0:
        raise ValueError
    mean = 0
    for seen, flip in enumerate(flips, 1):
        mean += (flip - mean) / seen
    return mean


def beta_posterior(flips, alpha1, alpha2):
    parameters = [alpha1, alpha2]
    while flips:
        parameters[1 - flips.pop()] += 1
    return parameters


def coin_map(flips, alpha1, alpha2):
    a, b = beta_posterior(flips, alpha1, alpha2)
    return 1 - (b - 1) / (a + b - 2)
