"""Rubric: finding clusters.

A probe's expected values come from the solution, so `expect=` holds that to the reference.
"""

import math
from collections.abc import Iterator
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from numpy import array, ndarray

from grader.rubric import (
    Settings,
    Tolerance,
    any_component_order,
    any_labels,
    any_order,
    as_text,
    figure,
    probe,
    question,
    written,
)
from reference import mixture
from reference.mixture import log_density
from solutions.clusters import solution
from solutions.clusters.samples import (
    ALLOWED,
    Parameters,
    Sample,
    easy,
    extreme,
    samples,
    single,
)
from solutions.clusters.solution import Mixture

settings = Settings(packages=("numpy", "scipy", "matplotlib"))

Student = Any
CANCELLING = Tolerance(absolute=1e-7)  # as in E[x²] − mean², or a responsibility of 1 − 1
DRAWS = 40
PAIR = ([0.5, 0.5], [0, 2], [1, 1])
UNEVEN, POINTS = ([0.3, 0.7], [0, 4], [1, 2]), array([-1.0, 0.5, 3.0, 6.0])
TWO_GROUPS = array([-1.0, 1.0, 19.0, 21.0] * 10)


def parts(model: Any) -> tuple[Any, Any, Any]:
    return model.weights, model.means, model.sigmas


@probe(points=1, tolerance=CANCELLING)
def log_likelihood(student: Student, parameters: Parameters, x: ndarray) -> Any:
    """Log-likelihood of a mixture."""
    return student.Mixture(*parameters).log_likelihood(x)


log_likelihood.example(PAIR, array([1.0]), expect=-(1 + math.log(2 * math.pi)) / 2)
log_likelihood.example(UNEVEN, POINTS, expect=mixture.log_likelihood(POINTS, UNEVEN))
log_likelihood.random(together=samples.map(Sample.with_model), draws=DRAWS)
log_likelihood.large(lambda rng: extreme(rng).with_model(), lambda rng: single(rng).with_model())


@log_likelihood.misconception(credit=0.25)
class LogInsideTheSum(Mixture):
    """You add up the logs of a point's k terms. Does its density multiply them, or add them?"""

    def log_likelihood(self, x: ndarray) -> float:
        return float(mixture.log_joint(x, parts(self)).sum())


@log_likelihood.misconception(credit=0.5)
class SigmaAsVariance(Mixture):
    """Your result is right only when every sigma is 1. Do `sigmas` hold variances?"""

    def log_likelihood(self, x: ndarray) -> float:
        return mixture.log_likelihood(x, (self.weights, self.means, np.sqrt(self.sigmas)))


@probe(points=1, tolerance=CANCELLING)
def responsibilities(student: Student, parameters: Parameters, x: ndarray) -> Any:
    """Responsibilities."""
    return student.Mixture(*parameters).responsibilities(x)


responsibilities.example(([0.2, 0.8], [0, 2], [1, 1]), array([1.0]), expect=[[0.2, 0.8]])
responsibilities.example(UNEVEN, POINTS, expect=mixture.responsibilities(POINTS, UNEVEN))
responsibilities.random(together=samples.map(Sample.with_model), draws=DRAWS)
responsibilities.large(lambda rng: extreme(rng).with_model(), lambda rng: single(rng).with_model())


@responsibilities.misconception(credit=0.5)
class WeightsLeftOut(Mixture):
    """A rare component claims as much as a common one. What is the prior in Bayes' rule?"""

    def responsibilities(self, x: ndarray) -> ndarray:
        even = np.full(len(self.means), 1 / len(self.means))
        return mixture.responsibilities(x, (even, self.means, self.sigmas))


@responsibilities.misconception(credit=0.25)
class ColumnsAddUpToOne(Mixture):
    """Your columns add up to 1. What is shared out: each point, or each component?"""

    def responsibilities(self, x: ndarray) -> ndarray:
        joint = np.exp(mixture.log_joint(x, parts(self)))
        return joint / joint.sum(axis=0)


@probe(points=2, tolerance=CANCELLING)
def step(student: Student, parameters: Parameters, x: ndarray) -> Iterator[Any]:
    """One step of EM."""
    model = student.Mixture(*parameters)
    model.step(x)
    yield model.weights
    yield model.means
    yield model.sigmas
    yield x


step.example(UNEVEN, POINTS, expect=[*mixture.step(POINTS, UNEVEN), POINTS])
step.random(together=samples.map(Sample.with_model), draws=DRAWS)
step.large(lambda rng: extreme(rng).with_model(), lambda rng: single(rng).with_model())


@step.misconception(credit=0.5)
class OldMeans(Mixture):
    """Only your sigmas are off. From which means do you measure the spread?"""

    def step(self, x: ndarray) -> None:
        old = self.means
        super().step(x)
        self.sigmas = np.hypot(self.sigmas, self.means - old)


@step.misconception(credit=0.5)
class VariancesStored(Mixture):
    """Only your sigmas are off. The formula gives σ²; what does `sigmas` hold?"""

    def step(self, x: ndarray) -> None:
        super().step(x)
        self.sigmas = self.sigmas**2


@probe(points=1, tolerance=Tolerance(absolute=1e-6))
def from_labels(student: Student, x: ndarray, labels: list[str]) -> Any:
    """A mixture from labelled points."""
    model = student.from_labels(x, labels)
    return any_component_order((model.weights, model.means, model.sigmas))


from_labels.example(
    array([9.0, 1.0, 9.0, 3.0, 15.0, 15.0]),
    ["adult", "child", "adult", "child", "adult", "adult"],
    expect=([1 / 3, 2 / 3], [2, 12], [1, 3]),
)
from_labels.random(together=samples.map(Sample.with_labels), draws=DRAWS)
from_labels.large(lambda rng: extreme(rng).with_labels(), lambda rng: single(rng).with_labels())


@from_labels.alternative
def in_order_of_appearance(x: ndarray, labels: list[str]) -> Mixture:
    return Mixture(*mixture.from_labels(x, labels))


@from_labels.misconception(credit=0.5)
def unbiased_sigmas(x: ndarray, labels: list[str]) -> Mixture:
    """Your sigmas come from the unbiased variance. Maximum likelihood makes no correction."""
    weights, means, sigmas = mixture.from_labels(x, labels)
    return Mixture(weights, means, sigmas / np.sqrt(1 - 1 / (weights * len(x))))


@from_labels.misconception(credit=0.25)
def counts_as_weights(x: ndarray, labels: list[str]) -> Mixture:
    """Your weights are numbers of points. What should they add up to?"""
    weights, means, sigmas = mixture.from_labels(x, labels)
    return Mixture(weights * len(x), means, sigmas)


def is_at_the_peak(returned: Any, x: ndarray, k: int, *, expected: Any) -> str | None:
    """It holds the answer to the first question, so it stays here and out of the handout."""
    if np.shape(returned[0]) != (k,):
        return f"The mixture should have {k} weights."
    try:
        shortfall = (log_density(x, expected) - log_density(x, returned)).mean()
    except ValueError as error:
        return f"That is not a mixture: {error}."
    if shortfall < -ALLOWED:
        return "A component has collapsed onto a few points. Try another start."
    return None if shortfall <= ALLOWED else "Its log-likelihood is too far below the peak's."


@probe(points=2, check=is_at_the_peak, seconds=10)
def fit(student: Student, x: ndarray, k: int) -> Any:
    """Fitting a mixture by EM."""
    model = student.fit(x, k)
    return model.weights, model.means, model.sigmas


fit.example(TWO_GROUPS, 2, expect=([0.5, 0.5], [20, 0], [1, 1]))
fit.large(easy(1, 40), easy(2, 40), easy(2, 300), easy(3, 100), easy(3, 200), easy(4, 300))
for steps in (99, 101):
    fit.waive(f"for _ in range({steps}):", reason="any number of steps that is enough will do")


@fit.alternative
def thirty_steps(x: ndarray, k: int) -> Mixture:
    return Mixture(*mixture.climb(x, mixture.slices(x, k), steps=30))


@fit.alternative
def from_the_right_until_little_is_gained(x: ndarray, k: int) -> Mixture:
    return Mixture(*(part[::-1] for part in mixture.climb(x, mixture.slices(x, k), 0.001)))


@question(points=1, compare=any_labels, seconds=10)
def cluster(x: ndarray, k: int) -> ndarray:
    """Clustering with a mixture."""
    return mixture.responsibilities(x, mixture.climb(x, mixture.slices(x, k))).argmax(axis=1)


cluster.example(TWO_GROUPS, 2, expect=[7, 7, 3, 3] * 10)
cluster.large(
    *(easy(k, n, sharp=True) for k, n in ((1, 40), (2, 40), (2, 300), (3, 150), (4, 300)))
)


@cluster.misconception(credit=0.5)
def nearest_mean(x: ndarray, k: int) -> ndarray:
    """You give each point to the nearest mean. Can a wide component reach past a narrow one?"""
    return np.abs(np.subtract.outer(x, solution.fit(x, k).means)).argmin(axis=1)


@probe(points=1, tolerance=CANCELLING, seconds=5)
def plot_density(student: Student, parameters: Parameters, grid: ndarray) -> Iterator[Any]:
    """A figure of the mixture and its components."""
    drawn = figure(student.plot_density, student.Mixture(*parameters), grid)
    yield len(drawn)
    yield any_order(drawn[0]["lines"])
    yield as_text(drawn[0]["xlabel"], case=False)
    yield as_text(drawn[0]["ylabel"], case=False)
    yield drawn[0]["xscale"], drawn[0]["yscale"]


plot_density.example(UNEVEN, array([0.0, 2.0, 4.0]))
plot_density.large(lambda rng: single(rng).with_grid(2), lambda rng: extreme(rng).with_grid(200))


@plot_density.misconception(credit=0.5)
def components_unweighted(model: Mixture, grid: ndarray) -> None:
    """Your components' lines do not add up to the mixture's. What scales each of them?"""
    joint = np.exp(mixture.log_joint(grid, parts(model)))
    plt.plot(grid, joint / model.weights, grid, joint.sum(axis=1))
    plt.gca().set(xlabel="x", ylabel="density")


@written(points=1)
def collapse() -> None:
    """What happens to the likelihood as a component shrinks onto one point, and what can be done?

    Half for seeing that it grows without bound, so that the ML mixture is useless. Half for a
    remedy: a floor or a prior on σ, or a new start.
    """
