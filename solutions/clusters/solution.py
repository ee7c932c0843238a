"""Model solution: finding clusters."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike


class Mixture:
    def __init__(self, weights: ArrayLike, means: ArrayLike, sigmas: ArrayLike) -> None:
        self.weights = np.array(weights, dtype=float)
        self.means = np.array(means, dtype=float)
        self.sigmas = np.array(sigmas, dtype=float)

    def log_likelihood(self, x: ndarray) -> float:
        return float(np.log(_joint(self, x).sum(axis=1)).sum())

    def responsibilities(self, x: ndarray) -> ndarray:
        joint = _joint(self, x)
        return joint / joint.sum(axis=1, keepdims=True)

    def step(self, x: ndarray) -> None:
        shares = self.responsibilities(x)
        counts = shares.sum(axis=0)
        self.weights = counts / len(x)
        self.means = x @ shares / counts
        self.sigmas = np.sqrt((shares * np.subtract.outer(x, self.means) ** 2).sum(axis=0) / counts)


def _joint(model: Mixture, x: ndarray) -> ndarray:
    """Weight times density, for each point and component."""
    z = np.subtract.outer(x, model.means) / model.sigmas
    return model.weights * np.exp(-(z**2) / 2) / (model.sigmas * np.sqrt(2 * np.pi))


def _from_groups(groups: list[ndarray]) -> Mixture:
    sizes = np.array([len(group) for group in groups])
    return Mixture(sizes / sizes.sum(), [g.mean() for g in groups], [g.std() for g in groups])


def from_labels(x: ndarray, labels: Sequence[str]) -> Mixture:
    return _from_groups([x[np.array(labels) == label] for label in sorted(set(labels))])


def fit(x: ndarray, k: int) -> Mixture:
    model = _from_groups(np.array_split(np.sort(x), k))
    for _ in range(100):
        model.step(x)
    return model


def cluster(x: ndarray, k: int) -> ndarray:
    return fit(x, k).responsibilities(x).argmax(axis=1)


def plot_density(model: Mixture, grid: ndarray) -> None:
    joint = _joint(model, grid)
    plt.plot(grid, joint, linestyle="--")
    plt.plot(grid, joint.sum(axis=1), color="black")
    plt.xlabel("x")
    plt.ylabel("density")


# %% [markdown]
# Answer to collapse:
#
# That point's density is at least $w / (\sigma \sqrt{2\pi})$, which grows without bound as
# $\sigma \to 0$, while the other components keep the other points' densities above 0. So the
# likelihood has no maximum, and its highest values belong to useless models. We want a good local
# peak instead: put a floor or a prior on $\sigma$, or start again when a component collapses.
