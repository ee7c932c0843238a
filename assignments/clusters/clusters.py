# %% [markdown]
# # Finding clusters
#
# Heights in a crowd of adults and children do not follow one Gaussian, but a *mixture* of them.
# Each point is made in two steps: roll a die to pick one of $k$ *components*, then draw from that
# component's Gaussian. You know how to learn a die and a Gaussian. What is new is that the die's
# outcome is hidden.
#
# Replace each `raise NotImplementedError` with your code, and keep the names and parameters. A
# docstring, with the list below, is the whole contract: all that they say is tested, and nothing
# else is. Ranges include their ends. Do not round. You may use the standard library, NumPy, SciPy
# and Matplotlib. Later answers are short if they use earlier ones.
#
# - There are 1 to 4 components. Their weights add up to 1, and none is below 0.05.
# - Means lie in [−100, 100], and standard deviations in [0.1, 20].
# - `x` is an array of 1 to 300 numbers in [−100, 100], in no order. Each lies within 10 standard
#   deviations of some component's mean.

# %%
from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike

# %% [markdown]
# ## 1 to 3. The model
#
# With weights $w_j$, and $N(x \mid \mu, \sigma)$ for the Gaussian density, a point has the density
#
# $$p(x) = \sum_j w_j \, N(x \mid \mu_j, \sigma_j).$$
#
# By Bayes' rule, the probability that component $j$ made $x_i$, its *responsibility*, is
#
# $$r_{ij} = \frac{w_j \, N(x_i \mid \mu_j, \sigma_j)}{p(x_i)}.$$
#
# One step of *expectation-maximisation* (EM) works these out, and then learns each component from
# its share of the points. With $n_j = \sum_i r_{ij}$, the new parameters are
#
# $$w_j = \frac{n_j}{n}, \qquad \mu_j = \frac{1}{n_j} \sum_i r_{ij} x_i, \qquad
# \sigma_j^2 = \frac{1}{n_j} \sum_i r_{ij} (x_i - \mu_j)^2,$$
#
# where the last formula uses the new mean.


# %%
class Mixture:
    """A mixture of Gaussians. Keep these three attributes: grading reads them."""

    def __init__(self, weights: ArrayLike, means: ArrayLike, sigmas: ArrayLike) -> None:
        self.weights = np.array(weights, dtype=float)
        self.means = np.array(means, dtype=float)
        self.sigmas = np.array(sigmas, dtype=float)  # standard deviations

    def log_likelihood(self, x: ndarray) -> float:
        """The sum of the natural logs of the points' densities.

        Example: Mixture([0.5, 0.5], [0, 2], [1, 1]).log_likelihood(np.array([1.0]))
        gives about -1.4189
        """
        raise NotImplementedError

    def responsibilities(self, x: ndarray) -> ndarray:
        """An array with a row for each point and a column for each component.

        Example: Mixture([0.2, 0.8], [0, 2], [1, 1]).responsibilities(np.array([1.0]))
        gives [[0.2, 0.8]]
        """
        raise NotImplementedError

    def step(self, x: ndarray) -> None:
        """Change this mixture by one step of EM. Its components keep their order.

        `x` must stay as it is. It has at least two different points near each component.
        """
        raise NotImplementedError


# %% [markdown]
# ## 4. When nothing is hidden
#
# If each point came with the name of its component, no steps would be needed. Each responsibility
# would be 0 or 1.


# %%
def from_labels(x: ndarray, labels: Sequence[str]) -> Mixture:
    """The maximum likelihood mixture with one component for each label, in any order.

    `labels` is a list with a label for each point. Each label has two or more different points.

    Example: from_labels(np.array([1.0, 3.0]), ["child", "child"]).sigmas gives [1]
    """
    raise NotImplementedError


# %% [markdown]
# ## 5. When the labels are hidden
#
# No step of EM lowers the likelihood, so it climbs to a peak. Which peak depends on the start. A
# good start is to sort the points, cut them into $k$ slices of about equal size, and treat the
# slices as labels.


# %%
def fit(x: ndarray, k: int) -> Mixture:
    """The mixture of `k` components on which EM settles, with its components in any order.

    `x` has at least 40 points, in `k` groups that overlap a little at most.
    How to start and when to stop are up to you: the log-likelihood, divided by the number of
    points, must be within 0.01 of that at the peak. From the start above, it is enough to take 30
    steps, or to go on until a step adds less than 0.001 for each point.

    Example: fit(np.array([-1.0, 1.0, 19.0, 21.0] * 10), 2).sigmas gives about [1, 1]
    """
    raise NotImplementedError


# %% [markdown]
# ## 6. Clusters
#
# Give each point to the component that is most responsible for it. The clusters' numbers mean
# nothing: all that counts is which points end up together.


# %%
def cluster(x: ndarray, k: int) -> ndarray:
    """A number for each point, the same for all those that `fit(x, k)` puts in one cluster.

    `x` is as for `fit`, and no point is a close call.

    Example: len(set(cluster(np.array([-1.0, 1.0, 19.0, 21.0] * 10), 2))) gives 2
    """
    raise NotImplementedError


# %% [markdown]
# ## 7. A picture


# %%
def plot_density(model: Mixture, grid: ndarray) -> None:
    """Draw on one pair of axes, labelled "x" and "density", with linear scales.

    Draw k + 1 lines through the points of `grid`, in any order: the mixture's density, and each
    component's density times its weight. `grid` holds 2 to 200 increasing numbers.
    """
    raise NotImplementedError


# %% [markdown]
# ## 8. Is more always better?
#
# Suppose that one component's mean sits exactly on a data point. What happens to the likelihood as
# its $\sigma$ shrinks to 0? What does that mean for maximum likelihood as a way to learn a mixture,
# and what could you do about it? Write a short paragraph in the cell below. LaTeX is welcome.

# %% [markdown]
# Answer to collapse:
#
# *Replace this line with your answer.*

# %% [markdown]
# ## Try it
#
# This is not graded. Remove the `#` from the last line to fit synthetic heights of children and
# adults. The likelihood rises with every new component. How many would you keep?


# %%
def explore_heights(seed: int) -> None:
    rng = np.random.default_rng(seed)
    x = np.concatenate([rng.normal(125, 8, 100), rng.normal(170, 10, 200)])
    for k in (1, 2, 3, 4, 5):
        print(f"k = {k}: log-likelihood {fit(x, k).log_likelihood(x):.1f}")
    plot_density(fit(x, 2), np.linspace(90, 210, 200))
    plt.hist(x, bins=40, density=True, alpha=0.3)


# explore_heights(seed=0)
