"""Synthetic and right: fractions and decimals."""

from decimal import Decimal
from fractions import Fraction


def coin_likelihood(flips, theta):
    theta = Fraction(str(theta))
    return theta ** flips.count(1) * (1 - theta) ** flips.count(0)


def coin_log_likelihood(flips, theta):
    theta = Decimal(str(theta))
    return (theta ** flips.count(1) * (1 - theta) ** flips.count(0)).ln()


def coin_ml(flips):
    try:
        return Fraction(sum(flips), len(flips))
    except ZeroDivisionError as error:
        raise ValueError("no flips") from error


def beta_posterior(flips, alpha1, alpha2):
    return Fraction(str(alpha1)) + sum(flips), Fraction(str(alpha2)) + len(flips) - sum(flips)


def coin_map(flips, alpha1, alpha2):
    a, b = beta_posterior(flips, alpha1, alpha2)
    return (a - 1) / (a + b - 2)
