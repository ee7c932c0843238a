"""Synthetic and wrong: a fitted Gaussian holds a ready-made standard deviation."""

import numpy as np
from scipy import stats


def variance_ml(x):
    return stats.norm.fit(x)[1] ** 2


def variance_unbiased(x):
    return stats.norm.fit(x)[1] ** 2 * len(x) / (len(x) - 1)


def covariance_ml(points):
    return np.array(stats.multivariate_normal.fit(points)[1])
