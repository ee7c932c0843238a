"""Synthetic and wrong: SciPy has ready-made variances in less usual places too."""

from scipy import ndimage, stats


def variance_ml(x):
    return ndimage.variance(x)


def variance_unbiased(x):
    return stats.kstat(x, 2)
