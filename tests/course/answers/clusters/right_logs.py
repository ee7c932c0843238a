"""Synthetic and right: SciPy's log-densities, and the best of several random starts."""

import matplotlib.pyplot as plt
import numpy as np
from scipy import special


class Mixture:
    def __init__(self, weights, means, sigmas):
        self.weights, self.means, self.sigmas = np.array([weights, means, sigmas], dtype=float)

    def logs(self, x):
        z = (x[:, None] - self.means) / self.sigmas
        return np.log(self.weights / self.sigmas / np.sqrt(2 * np.pi)) - z * z / 2

    def log_likelihood(self, x):
        return np.logaddexp.reduce(self.logs(x), axis=1).sum()

    def responsibilities(self, x):
        return special.softmax(self.logs(x), axis=1)

    def step(self, x):
        r = self.responsibilities(x)
        self.weights, self.means = r.mean(axis=0), x @ r / r.sum(axis=0)
        self.sigmas = np.sqrt(x**2 @ r / r.sum(axis=0) - self.means**2)


def from_labels(x, labels):
    _, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    means = np.bincount(codes, x) / counts
    sigmas = np.sqrt(np.bincount(codes, (x - means[codes]) ** 2) / counts)
    return Mixture(counts[::-1] / len(x), means[::-1], sigmas[::-1])


def fit(x, k):
    models = []
    for _ in range(25):
        model = Mixture([1 / k] * k, np.random.choice(x, k), [x.std() / k] * k)
        for _ in range(40):
            model.step(x)
        if model.sigmas.min() > 0.2:
            models.append(model)
    return max(models, key=lambda model: model.log_likelihood(x))


def cluster(x, k):
    return fit(x, k).logs(x).argmax(axis=1)


def plot_density(model, grid):
    figure, axes = plt.subplots()
    joint = np.exp(model.logs(grid))
    axes.plot(grid, np.column_stack([joint[:, ::-1], joint.sum(axis=1)]))
    axes.set(xlabel="x", ylabel="Density", title="A mixture")
    return figure
