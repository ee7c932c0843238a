"""Synthetic and right: whole numbers and fractions, in tuples."""

import math
from collections import Counter
from fractions import Fraction


def count_outcomes(outcomes, k):
    counts = Counter(outcomes.tolist())
    return tuple(counts[side] for side in range(k))


def multinomial_ml(counts):
    return tuple(Fraction(count, int(counts.sum())) for count in counts.tolist())


def multinomial_log_likelihood(counts, theta):
    probability, left = Fraction(1), int(counts.sum())
    for count, share in zip(counts.tolist(), theta, strict=True):
        probability *= math.comb(left, count) * Fraction(str(share)) ** count
        left -= count
    return math.log(probability.numerator) - math.log(probability.denominator)


def dirichlet_posterior(counts, alphas):
    return tuple(Fraction(str(a)) + n for n, a in zip(counts.tolist(), alphas, strict=True))


def multinomial_map(counts, alphas):
    posterior = dirichlet_posterior(counts, alphas)
    return tuple((alpha - 1) / (sum(posterior) - len(posterior)) for alpha in posterior)
