"""Synthetic and right: plain loops and lists."""

import math


def count_outcomes(outcomes, k):
    counts = [0] * k
    for outcome in outcomes:
        counts[outcome] += 1
    return counts


def multinomial_ml(counts):
    others = [count / sum(counts) for count in counts[:-1]]
    return [*others, 1 - sum(others)]


def multinomial_log_likelihood(counts, theta):
    total, rolls = 0, 0
    for count, probability in zip(counts, theta, strict=True):
        for repeats in range(1, count + 1):
            rolls += 1
            total += math.log(probability * rolls / repeats)
    return total


def dirichlet_posterior(counts, alphas):
    for i, count in enumerate(counts):
        alphas[i] += count
    return alphas


def multinomial_map(counts, alphas):
    weights = [alpha - 1 for alpha in dirichlet_posterior(counts, alphas)]
    return [weight / sum(weights) for weight in weights]
