"""Model solution: learning a loaded die."""

import math

import numpy as np


def count_outcomes(outcomes: np.ndarray, k: int) -> np.ndarray:
    return np.bincount(outcomes, minlength=k)


def multinomial_ml(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum()


def multinomial_log_likelihood(counts: np.ndarray, theta: np.ndarray) -> float:
    log_coefficient = math.lgamma(counts.sum() + 1) - sum(math.lgamma(n + 1) for n in counts)
    return log_coefficient + float(np.sum(counts * np.log(theta)))


def dirichlet_posterior(counts: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    return alphas + counts


def multinomial_map(counts: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    posterior = dirichlet_posterior(counts, alphas)
    return (posterior - 1) / (posterior.sum() - len(posterior))
