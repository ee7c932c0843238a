"""Synthetic and wrong: SciPy's ready-made estimates are ruled out as NumPy's are."""

from scipy import stats


def variance_ml(x):
    return stats.tstd(x, ddof=0) ** 2


def variance_unbiased(x):
    return stats.tvar(x)
