"""Synthetic and wrong: needless guards, which bite only near the ends of a range."""

import numpy as np
from scipy.special import gammaln


def count_outcomes(outcomes, k):
    return np.bincount(outcomes, minlength=k) if len(outcomes) else []


def multinomial_ml(counts):
    return counts / max(counts.sum(), 2)


def multinomial_log_likelihood(counts, theta):
    log_orders = gammaln(counts.sum() + 1) - gammaln(counts + 1).sum()
    return log_orders + counts @ np.log(theta.clip(0.002))


def dirichlet_posterior(counts, alphas):
    return counts + alphas.clip(0.02)


def multinomial_map(counts, alphas):
    if counts.sum() == 0:
        return alphas / alphas.sum()
    return (counts + alphas - 1) / np.sum(counts + alphas - 1)
