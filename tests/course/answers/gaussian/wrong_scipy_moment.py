"""Synthetic and wrong: the second central moment is a ready-made variance."""

from scipy import stats


def variance_ml(x):
    return stats.moment(x, 2)


def variance_unbiased(x):
    return stats.moment(x, 2) * len(x) / (len(x) - 1)
