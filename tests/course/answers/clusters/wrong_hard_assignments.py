"""Synthetic and wrong: each point belongs wholly to its nearest mean, as in k-means."""

import math
import statistics

import matplotlib.pyplot as plt


class Mixture:
    def __init__(self, weights, means, sigmas):
        self.weights, self.means, self.sigmas = list(weights), list(means), list(sigmas)

    def terms(self, point):
        parts = zip(self.weights, self.means, self.sigmas, strict=True)
        return [w * statistics.NormalDist(mu, sigma).pdf(point) for w, mu, sigma in parts]

    def log_likelihood(self, x):
        return sum(math.log(max(self.terms(point))) for point in x)

    def responsibilities(self, x):
        distances = ([abs(point - mean) for mean in self.means] for point in x)
        return [[float(d == min(row)) for d in row] for row in distances]

    def step(self, x):
        for j, shares in enumerate(zip(*self.responsibilities(x), strict=True)):
            mean = sum(r * point for r, point in zip(shares, x, strict=True)) / sum(shares)
            spread = sum(r * (point - mean) ** 2 for r, point in zip(shares, x, strict=True))
            self.weights[j] = sum(shares) / len(x)
            self.means[j] = mean
            self.sigmas[j] = math.sqrt(spread / sum(shares))


def from_labels(x, labels):
    groups = {}
    for point, label in zip(x.tolist(), labels, strict=True):
        groups.setdefault(label, []).append(point)
    weights = [1 / len(groups)] * len(groups)
    means = [statistics.fmean(group) for group in groups.values()]
    return Mixture(weights, means, [statistics.pstdev(group) for group in groups.values()])


def fit(x, k):
    model = from_labels(x[x.argsort()], [i * k // len(x) for i in range(len(x))])
    for _ in range(30):
        nearest = [min(range(k), key=lambda j: abs(point - model.means[j])) for point in x]
        model = from_labels(x, nearest)
    return model


def cluster(x, k):
    return abs(x[:, None] - fit(x, k).means).argmin(axis=1)


def plot_density(model, grid):
    plt.plot(grid, [max(model.terms(point)) for point in grid])
    for j in range(len(model.means)):
        plt.plot(grid, [model.terms(point)[j] for point in grid], label=f"component {j}")
    plt.xlabel("x")
    plt.ylabel("density")
    plt.show()
