"""Synthetic and wrong: each answer is right only for few flips."""

import numpy as np


def coin_likelihood(flips, theta):
    return max(np.prod([theta if flip else 1 - theta for flip in flips]), 1e-200)


def coin_log_likelihood(flips, theta):
    return np.log(theta ** flips.count(1) * (1 - theta) ** flips.count(0))


def count(flips, side):
    return int(np.sum(np.array(flips) == side, dtype=np.uint8))


def coin_ml(flips):
    if not flips:
        raise ValueError
    return count(flips, 1) / len(flips)


def beta_posterior(flips, alpha1, alpha2):
    return alpha1 + count(flips, 1), alpha2 + count(flips, 0)


def coin_map(flips, alpha1, alpha2):
    return (alpha1 + count(flips, 1) - 1) / (alpha1 + alpha2 + len(flips) - 2)
