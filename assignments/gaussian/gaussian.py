# %% [markdown]
# # Learning a Gaussian
#
# Heights, temperatures and errors of measurement are numbers, not one of a few outcomes. The usual
# model is the Gaussian $N(\mu, \sigma^2)$, with mean $\mu$ and *standard deviation* $\sigma$. You
# will estimate both, and find that maximum likelihood (ML) gets one of them wrong on average.
#
# Replace each `raise NotImplementedError` with your code, keep the names and parameters, and
# **return** the result. A docstring is the whole contract: all that it says is tested, and nothing
# else is. Ranges include their ends. Do not round. You may use the standard library, NumPy and
# SciPy, except where a docstring says otherwise.
#
# `x` is always a one-dimensional NumPy array of $n$ floats. Here is a synthetic sample to try your
# functions on: noon temperatures, in degrees Celsius.

# %%
import numpy as np

TEMPERATURES = np.array([18.2, 21.5, 19.9, 24.1, 17.4, 22.8, 20.3, 19.0])

# %% [markdown]
# ## 1. The log-likelihood
#
# The density of one point is
#
# $$p(x \mid \mu, \sigma) = \frac{1}{\sigma \sqrt{2\pi}}
#   \exp\left(-\frac{(x - \mu)^2}{2\sigma^2}\right).$$
#
# The points are independent, so the likelihood is the product of their densities. That product
# soon leaves the range of a float, but the sum of the logarithms does not.


# %%
def gaussian_log_likelihood(x: np.ndarray, mu: float, sigma: float) -> float:
    """The natural logarithm of the likelihood of all of `x`.

    `x` holds 1 to 2,000 floats, each within 30 * sigma of `mu`. They and `mu` are from -100 to 100,
    with two decimals. `sigma` is the standard deviation, from 0.1 to 20.

    Example: gaussian_log_likelihood(np.array([1.0, 5.0]), 3.0, 2.0) gives about -4.2242
    """
    raise NotImplementedError


# %% [markdown]
# ## 2. The ML mean
#
# Set the log-likelihood's derivative in $\mu$ to zero. The $\sigma$ drops out, and leaves
#
# $$\hat\mu = \frac{1}{n} \sum_i x_i.$$


# %%
def mean_ml(x: np.ndarray) -> float:
    """The ML estimate of the mean.

    `x` holds 1 to 2,000 floats, each from -100 to 100, with two decimals.

    Example: mean_ml(np.array([1.0, 2.0, 9.0])) gives 4
    """
    raise NotImplementedError


# %% [markdown]
# ## 3. The ML variance
#
# Doing the same for $\sigma$ gives the mean squared distance from $\hat\mu$:
#
# $$\hat\sigma^2 = \frac{1}{n} \sum_i (x_i - \hat\mu)^2.$$
#
# Build this and the next two estimators yourself. It is fine to compare them with NumPy's in a cell
# of your own.


# %%
def variance_ml(x: np.ndarray) -> float:
    """The ML estimate of the variance.

    `x` holds 1 to 2,000 floats, each from -100 to 100, with two decimals.
    Use sums and means, but no library's ready-made variance, standard deviation or covariance
    (such as NumPy's `var`, `std` and `cov`, or SciPy's `moment` and `norm.fit`).

    Example: variance_ml(np.array([1.0, 2.0, 6.0, 7.0])) gives 6.5
    """
    raise NotImplementedError


# %% [markdown]
# ## 4. The unbiased variance
#
# No number is closer to the sample, in squared distance, than $\hat\mu$: not even the true $\mu$.
# So $\hat\sigma^2$ tends to come out too small. It is *biased*. Dividing by $n - 1$ makes up for
# that exactly:
#
# $$s^2 = \frac{1}{n-1} \sum_i (x_i - \hat\mu)^2, \qquad E[s^2] = \sigma^2.$$


# %%
def variance_unbiased(x: np.ndarray) -> float:
    """The unbiased estimate of the variance.

    `x` holds 2 to 2,000 floats, each from -100 to 100, with two decimals.
    Use sums and means, but no library's ready-made variance, standard deviation or covariance
    (such as NumPy's `var`, `std` and `cov`, or SciPy's `moment` and `norm.fit`).

    Example: variance_unbiased(np.array([1.0, 2.0, 6.0])) gives 7
    """
    raise NotImplementedError


# %% [markdown]
# ## 5. Several dimensions
#
# When each point $\mathbf{x}_i$ has $d$ coordinates, the mean is a vector and the variance becomes
# a $d \times d$ *covariance matrix*. Its entry $(j, l)$ says how coordinates $j$ and $l$ vary
# together. With the points as column vectors, the ML estimate is
#
# $$\hat\Sigma = \frac{1}{n} \sum_i (\mathbf{x}_i - \hat\mu)(\mathbf{x}_i - \hat\mu)^T.$$


# %%
def covariance_ml(points: np.ndarray) -> np.ndarray:
    """The ML estimate of the covariance matrix: a d x d array, or a list of its rows.

    `points` is an n x d array with one point in each row. n is from 2 to 2,000 and d is from 2
    to 5. The entries are floats from -100 to 100, with two decimals.
    Use sums, means and products, but no library's ready-made variance, standard deviation or
    covariance (such as NumPy's `var`, `std` and `cov`, or SciPy's `moment` and `norm.fit`).

    Example: covariance_ml(np.array([[0.0, 7.0], [3.0, 1.0], [6.0, 1.0]])) gives [[6, -6], [-6, 8]]
    """
    raise NotImplementedError


# %% [markdown]
# ## 6. How large is the bias?
#
# Imagine drawing a fresh sample of size $n$ again and again, and working out $\hat\sigma^2$ each
# time. The long-run average is its expectation, $E[\hat\sigma^2]$. You can derive it from what
# section 4 says about $s^2$.


# %%
def expected_variance_ml(n: int, sigma: float) -> float:
    """The expectation of the ML variance of n points from a Gaussian.

    `n` is from 1 to 2,000. `sigma` is the Gaussian's standard deviation, from 0.1 to 20.

    Example: expected_variance_ml(4, 2.0) gives 3
    """
    raise NotImplementedError


# %% [markdown]
# ## 7. See it happen
#
# Now run that experiment. `rng` is a NumPy random generator: look up `rng.normal`.
#
# Your function is called several times with the same generator. Its results must centre on the
# right value, and differ from each other by about as much as such averages do. A new generator with
# the same seed must give the same result again, unless `trials` changes. An honest simulation fails
# these tests less than once in a million gradings. A loop over the trials is fast enough.


# %%
def simulate_variance_ml(n: int, sigma: float, trials: int, rng: np.random.Generator) -> float:
    """The mean of the ML variances of `trials` independent samples, each of n points.

    The points come from a Gaussian with mean 0 and standard deviation `sigma`. Draw them from
    `rng`, in any way you like, and set no seed of your own. Ready-made variances are allowed here.
    `n` is from 2 to 10, `sigma` is from 0.1 to 20, and `trials` is from 500 to 5,000.

    Example: simulate_variance_ml(5, 2.0, 500, np.random.default_rng()) is close to 3.2
    """
    raise NotImplementedError


# %% [markdown]
# **Try it** (not graded). Remove the `#` from the last line, and watch the bias grow as the sample
# shrinks. From which $n$ on would you stop caring? What is the ML variance of a single point?


# %%
def explore_bias(sigma: float) -> None:
    rng = np.random.default_rng()
    print(f"true variance: {sigma**2:.3f}")
    for n in (10, 7, 5, 4, 3, 2):
        simulated = simulate_variance_ml(n, sigma, 5000, rng)
        print(
            f"n = {n:2}: expected {expected_variance_ml(n, sigma):.3f}, simulated {simulated:.3f}",
            "#" * round(40 * simulated / sigma**2),
        )


# explore_bias(2.0)
