"""Synthetic and right: a dataclass, evenly spaced starts, and a stop when the means rest."""

from dataclasses import dataclass

import numpy as np
from matplotlib import pyplot


@dataclass
class Mixture:
    weights: list
    means: list
    sigmas: list

    def joint(self, x):
        parts = zip(self.weights, self.means, self.sigmas, strict=True)
        return np.array([w / s * np.exp(-0.5 * ((x - m) / s) ** 2) for w, m, s in parts])

    def log_likelihood(self, x):
        return np.log(self.joint(x).sum(0)).sum() - len(x) * np.log(2 * np.pi) / 2

    def responsibilities(self, x):
        return (self.joint(x) / self.joint(x).sum(0)).T

    def step(self, x):
        vars(self).update(vars(estimate(x, self.responsibilities(x).T)))


def estimate(x, shares):
    means = tuple(np.average(x, weights=r) for r in shares)
    sigmas = tuple(np.cov(x, aweights=r, bias=True) ** 0.5 for r in shares)
    return Mixture(tuple(np.mean(shares, axis=1)), means, sigmas)


def from_labels(x, labels):
    return estimate(x, [[float(label == name) for label in labels] for name in set(labels)])


def fit(x, k):
    model, before = (
        Mixture([1 / k] * k, np.linspace(x.max(), x.min(), k), [x.std() / k] * k),
        np.inf,
    )
    while not np.allclose(model.means, before, atol=1e-4):
        before = model.means
        model.step(x)
    return model


def cluster(x, k):
    model = fit(x, k)
    return np.array(model.means)[model.joint(x).argmax(0)]


def plot_density(model, grid):
    joint = model.joint(grid) / np.sqrt(2 * np.pi)
    for line in (joint.sum(0), *joint):
        pyplot.plot(grid, line, "o-")
    pyplot.gca().set(xlabel="x", ylabel="density")
    pyplot.savefig("density.png", dpi=10)
    pyplot.close()
