"""Synthetic and wrong: components, or points, are sorted apart from what goes with them."""

import math
import statistics

import matplotlib.pyplot as plt


class Mixture:
    def __init__(self, weights, means, sigmas):
        self.weights, self.means, self.sigmas = list(weights), sorted(means), list(sigmas)

    def terms(self, point):
        parts = zip(self.weights, self.means, self.sigmas, strict=True)
        return [w * statistics.NormalDist(mu, sigma).pdf(point) for w, mu, sigma in parts]

    def log_likelihood(self, x):
        return sum(math.log(sum(self.terms(point))) for point in x)

    def responsibilities(self, x):
        return [[term / sum(terms) for term in terms] for terms in map(self.terms, x)]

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
    weights = [len(groups[label]) / len(x) for label in sorted(groups)]
    means = [statistics.fmean(group) for group in groups.values()]
    return Mixture(weights, means, [statistics.pstdev(group) for group in groups.values()])


def fit(x, k):
    model = from_labels(x[x.argsort()], [i * k // len(x) for i in range(len(x))])
    for _ in range(30):
        model.step(x.tolist())
    model.weights.sort()
    return model


def cluster(x, k):
    return [1 + shares.index(max(shares)) for shares in fit(x, k).responsibilities(sorted(x))]


def plot_density(model, grid):
    plt.plot(grid, [sum(model.terms(point)) for point in grid])
    for j in range(len(model.means)):
        plt.plot(grid, [model.terms(point)[j] for point in grid], label=f"component {j}")
    plt.xlabel("x")
    plt.ylabel("density")
    plt.show()
