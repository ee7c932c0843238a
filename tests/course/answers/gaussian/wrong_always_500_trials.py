"""Synthetic and wrong: the simulation ignores `trials`."""


def simulate_variance_ml(n, sigma, trials, rng):
    return rng.normal(0, sigma, (500, n)).var(axis=1).mean()
