"""Checked against SciPy's densities, the one-Gaussian estimators and numerical optimisation."""

import numpy as np
import pytest
from scipy import optimize, special, stats

from reference import gaussian, mixture

RNG = np.random.default_rng(0)
X = np.concatenate([RNG.normal(-3, 0.5, 60), RNG.normal(2, 2, 140)])
MODEL = ([0.2, 0.8], [-1, 1], [1, 3])


def joint(weights, means, sigmas):
    return stats.norm.pdf(X[:, np.newaxis], means, sigmas) * weights


def test_likelihood_and_responsibilities_follow_from_scipys_density():
    evidence = joint(*MODEL).sum(axis=1, keepdims=True)
    assert mixture.log_likelihood(X, MODEL) == pytest.approx(np.log(evidence).sum())
    assert mixture.responsibilities(X, MODEL) == pytest.approx(joint(*MODEL) / evidence)


def test_a_point_far_from_every_component_does_not_underflow():
    assert mixture.responsibilities([1000], MODEL).tolist() == [[0, 1]]


def test_with_labels_each_component_is_the_gaussian_of_its_own_points():
    model = mixture.from_labels(X, ["a"] * 60 + ["b"] * 140)
    assert model.weights == pytest.approx([0.3, 0.7])
    assert model.means[1] == pytest.approx(gaussian.mean_ml(X[60:]))
    assert model.sigmas[1] ** 2 == pytest.approx(gaussian.variance_ml(X[60:]))


def test_no_step_lowers_the_likelihood():
    models = [MODEL]
    for _ in range(20):
        models.append(mixture.step(X, models[-1]))
    assert np.diff([mixture.log_likelihood(X, model) for model in models]).min() > 0


def test_em_finds_the_maximum_that_an_optimiser_finds():
    def unpacked(p):
        return special.softmax([p[0], 0]), p[1:3], np.exp(p[3:])

    best = optimize.minimize(lambda p: -np.log(joint(*unpacked(p)).sum(1)).sum(), [0, -3, 2, 0, 0])
    climbed = mixture.climb(X, mixture.slices(X, 2))
    assert np.array(climbed) == pytest.approx(np.array(unpacked(best.x)), abs=1e-3)


@pytest.mark.parametrize("model", [([1, 1], [0, 0], [1, 1]), ([1], [0], [0]), ([1], [0, 1], [1])])
def test_what_is_no_mixture_is_refused(model):
    with pytest.raises(ValueError):
        mixture.log_likelihood(X, model)
