"""Random mixtures with points, and the arguments that each question takes from one."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from numpy import ndarray
from numpy.random import Generator

from reference import mixture
from solutions.strategies import generators, sizes

ALLOWED = 0.01  # how far below the peak a fit's log-likelihood may be, for each point
NAMES = ["child", "adult", "Adult", "10", "2"]

Parameters = tuple[list[float], list[float], list[float]]


class Sample(NamedTuple):
    parameters: Parameters
    x: ndarray
    labels: list[str]

    def with_model(self) -> tuple[Parameters, ndarray]:
        return self.parameters, self.x

    def with_labels(self) -> tuple[ndarray, list[str]]:
        return self.x, self.labels

    def with_count(self) -> tuple[ndarray, int]:
        return self.x, len(self.parameters[0])

    def with_grid(self, points: int) -> tuple[Parameters, ndarray]:
        return self.parameters, np.linspace(self.x.min(), self.x.max(), points).round(2)

    def is_easy(self, *, sharp: bool) -> bool:
        """Whether honest starts and stops all end near the peak. If `sharp`, no point is unsure."""
        x, k = self.with_count()
        peak = mixture.climb(x, mixture.from_labels(x, self.labels))
        even, narrow = np.full(k, 1 / k), np.full(k, x.std() / k)
        centres = (np.quantile(x, (np.arange(k) + 0.5) / k), np.linspace(x.min(), x.max(), k))
        start = mixture.slices(x, k)
        try:
            ends = [mixture.climb(x, mixture.Mixture(even, c, narrow), 1e-6, 60) for c in centres]
        except ValueError:  # a component collapsed
            return False
        ends += [mixture.climb(x, start, 0.001), mixture.climb(x, start, steps=30)]
        best = mixture.log_density(x, peak).mean()
        return all(
            abs(best - mixture.log_density(x, end).mean()) < ALLOWED / 4
            and (not sharp or mixture.responsibilities(x, end).max(axis=1).min() > 0.9)
            for end in ends
        )


def scattered(rng: Generator, k: int, n: int) -> Sample:
    """Components that may overlap any amount. Each has two or more different points."""
    centre, scale = rng.uniform(-70, 70), rng.choice([0.3, 3, 20])
    means = (centre + scale * rng.uniform(-1.5, 1.5, k)).round(1)
    return _sample(rng, means, (scale * rng.uniform(0.34, 1, k)).round(1), max(n, 2 * k))


def single(rng: Generator) -> Sample:
    return scattered(rng, 1, 2)


def extreme(rng: Generator) -> Sample:
    """The ends of every range, and a point at which a narrow component's density underflows."""
    parameters, x, labels = _sample(
        rng, np.array([-100, 100, 0, 5]), np.array([20, 20, 0.1, 1]), 300
    )
    x[:2] = -100, 100
    return Sample(([0.05, 0.5, 0.2, 0.25], *parameters[1:]), x, labels)


def groups(rng: Generator, k: int, n: int, apart: float) -> Sample:
    """Narrow and wide groups by turns, whose means are `apart` times the sum of their σ apart."""
    sigmas = np.resize(rng.permutation([0.5, 3]), k) * rng.uniform(0.8, 1.25, k)
    means = np.cumsum([rng.uniform(-60, 0), *(apart * (sigmas[1:] + sigmas[:-1]))])
    return _sample(rng, means, sigmas, n)


def easy(k: int, n: int, *, sharp: bool = False) -> Callable[[Generator], tuple[ndarray, int]]:
    def make(rng: Generator) -> tuple[ndarray, int]:
        samples = (groups(rng, k, n, 3 if sharp else 2.2) for _ in itertools.count())
        return next(sample for sample in samples if sample.is_easy(sharp=sharp)).with_count()

    return make


def _sample(rng: Generator, means: ndarray, sigmas: ndarray, n: int) -> Sample:
    k = len(means)
    weights = (rng.multinomial(20 - 3 * k, np.full(k, 1 / k)) + 3) / 20
    owners = np.concatenate([range(k), range(k), rng.choice(k, n - 2 * k, p=weights)])
    z = np.concatenate([np.repeat([-1, 1], k), rng.normal(size=n - 2 * k).clip(-2.5, 2.5)])
    x, order = (means[owners] + z * sigmas[owners]).round(2).clip(-100, 100), rng.permutation(n)
    labels = rng.permutation(NAMES)[owners[order]].tolist()
    return Sample((weights.tolist(), means.tolist(), sigmas.tolist()), x[order], labels)


samples = st.builds(scattered, generators, st.sampled_from([2, 2, 3, 4, 1]), sizes(2, 30))
