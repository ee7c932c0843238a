# %% [markdown]
# # Learning a loaded die
#
# The next word in a sentence, the next base in a gene and the next roll of a die are each one of
# $k$ outcomes, with unknown probabilities $\theta_0, \dots, \theta_{k-1}$ that sum to 1. All that
# you know about coins carries over: a coin is the case $k = 2$.
#
# Replace each `raise NotImplementedError` with your code, keep the names and parameters, and
# **return** the result. A docstring is the whole contract: all that it says is tested, and nothing
# else is. Ranges include their ends. Do not round. You may use the standard library, NumPy and
# SciPy.
#
# Every sequence that you are given is a one-dimensional NumPy array. Where you return several
# numbers, an array, a list or a tuple will do. Outcomes are numbered from 0, so this six-sided die
# shows 0 to 5.

# %%
import numpy as np

ROLLS = np.array([5, 0, 3, 5, 1, 5, 3, 0, 5, 5, 4, 1, 5, 3, 5, 0, 5, 4, 3, 5])

# %% [markdown]
# ## 1. Counting
#
# The rolls are independent, so their order says nothing about $\theta$. All that matters is
# $N_i$, the number of times that outcome $i$ occurred. We write $N$ for the sum of the counts.


# %%
def count_outcomes(outcomes: np.ndarray, k: int) -> np.ndarray:
    """The k counts: how often 0 occurs, how often 1 occurs, and so on up to k - 1.

    `k` is from 2 to 12. `outcomes` holds 0 to 1,000 ints, each from 0 to k - 1.
    An outcome that never occurs has the count 0.

    Example: count_outcomes(np.array([2, 0, 2, 1, 2]), 3) gives [1, 1, 3]
    """
    raise NotImplementedError


# %% [markdown]
# ## 2. Maximum likelihood
#
# Maximising $\prod_i \theta_i^{N_i}$, while keeping $\sum_i \theta_i = 1$, gives what you would
# have guessed:
#
# $$\theta_{i,ML} = \frac{N_i}{N}.$$


# %%
def multinomial_ml(counts: np.ndarray) -> np.ndarray:
    """The ML estimate of each outcome's probability: k floats.

    `counts` holds 2 to 12 ints. Each is 0 or more, and their sum is from 1 to 1,000.

    Example: multinomial_ml(np.array([1, 0, 3])) gives [0.25, 0, 0.75]
    """
    raise NotImplementedError


# %% [markdown]
# ## 3. The likelihood of the counts
#
# Many sequences have the same counts. The *multinomial coefficient* says how many, so
#
# $$P(N_0, \dots, N_{k-1} \mid \theta) = \frac{N!}{N_0! \cdots N_{k-1}!} \prod_i \theta_i^{N_i}.$$
#
# With a thousand rolls, the coefficient can be too large for a float and the product too small.
# Take the logarithm on paper first. You may find `math.lgamma` useful: it gives $\log \Gamma(x)$,
# and $\Gamma(x) = (x-1)!$ for a whole number $x$.
#
# **A slip in the slides:** they give $\Gamma(x)$ as $x!$. For $\log x!$ you need `lgamma(x + 1)`.


# %%
def multinomial_log_likelihood(counts: np.ndarray, theta: np.ndarray) -> float:
    """The natural logarithm of the probability of these counts, coefficient included.

    `counts` holds 2 to 12 ints. Each is 0 or more, and their sum is from 1 to 1,000.
    `theta` holds as many floats, each from 0.001 to 0.999. They sum to 1, up to rounding error.

    Example: multinomial_log_likelihood(np.array([2, 1]), np.array([0.8, 0.2])) gives about -0.9571
    """
    raise NotImplementedError


# %% [markdown]
# ## 4. The Dirichlet prior
#
# Outcome 2 never occurs in `ROLLS`, so ML calls it impossible. A prior knows better. The Beta
# density for $k$ outcomes is called the Dirichlet, and has one *prior count* $\alpha_i$ for each:
#
# $$\mathrm{Dir}(\theta \mid \alpha) =
#   \frac{\Gamma(\sum_i \alpha_i)}{\prod_i \Gamma(\alpha_i)} \prod_i \theta_i^{\alpha_i - 1}.$$
#
# Multiply it by the likelihood, and ignore the factors that have no $\theta$ in them. The posterior
# is again a Dirichlet. Read off its parameters.


# %%
def dirichlet_posterior(counts: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    """The parameters of the Dirichlet posterior: k floats.

    `counts` holds 2 to 12 ints. Each is 0 or more, and their sum is from 0 to 1,000.
    `alphas` holds as many floats, each from 0.01 to 100, in steps of 0.01.

    Example: dirichlet_posterior(np.array([1, 0, 3]), np.array([2.0, 0.5, 1.0])) gives [3, 0.5, 4]
    """
    raise NotImplementedError


# %% [markdown]
# ## 5. Maximum a posteriori
#
# The MAP estimate is the posterior's mode:
#
# $$\theta_{i,MAP} = \frac{\alpha_i + N_i - 1}{\sum_j (\alpha_j + N_j) - k}.$$


# %%
def multinomial_map(counts: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    """The MAP estimate of each outcome's probability, under the prior Dir(alphas): k floats.

    `counts` holds 2 to 12 ints. Each is 0 or more, and their sum is from 0 to 1,000.
    `alphas` holds as many floats, each from 1 to 100, in steps of 0.01. The posterior always has a
    single mode: if every count is 0, the prior counts are not all 1.

    Example: multinomial_map(np.array([1, 0, 4]), np.array([2.0, 2.0, 2.0]))
    gives [0.25, 0.125, 0.625]
    """
    raise NotImplementedError


# %% [markdown]
# **Try it** (not graded). Remove the `#` from the last line, and watch the estimate move from the
# data towards a fair die as the prior grows. What happens to outcome 2? How strong must the prior
# be to count for as much as the 20 rolls?


# %%
def explore_prior(rolls: np.ndarray, k: int) -> None:
    counts = np.array(count_outcomes(rolls, k))
    print("ML          ", np.round(multinomial_ml(counts), 3))
    for alpha in (1.0, 2.0, 5.0, 20.0, 100.0):
        print(f"alpha = {alpha:<4g}", np.round(multinomial_map(counts, np.full(k, alpha)), 3))


# explore_prior(ROLLS, 6)
