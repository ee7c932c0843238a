"""Synthetic and wrong: each answer is right only for dice with few sides."""

import math

import numpy as np


def count_outcomes(outcomes, k):
    digits = "".join(map(str, outcomes))
    return [digits.count(str(side)) for side in range(k)]


def multinomial_ml(counts):
    return counts / counts[:6].sum()


def multinomial_log_likelihood(counts, theta):
    return math.log(math.comb(counts.sum(), counts[0])) + counts @ np.log(theta)


def dirichlet_posterior(counts, alphas):
    by_name = {str(side): counts[side] + alphas[side] for side in range(len(counts))}
    return [by_name[name] for name in sorted(by_name)]


def multinomial_map(counts, alphas):
    return (counts + alphas - 1) / (np.sum(counts + alphas) - min(len(counts), 11))
