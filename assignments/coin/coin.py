# %% [markdown]
# # Learning the bias of a coin
#
# A bent coin shows a head with some unknown probability $\theta$. You flip it 25 times and see
# 15 heads. What should you believe about $\theta$? And what if you had good reason, before the
# first flip, to think that the coin was fair?
#
# You will answer both questions in five short functions. Replace each `raise NotImplementedError`
# with your code, keep the names and parameters, and **return** the result. A docstring is the
# whole contract: all that it says is tested, and nothing else is. Ranges include their ends.
# Do not round. You may use the standard library, NumPy and SciPy.
#
# Throughout, `flips` is a list of the ints 1 (head) and 0 (tail). It has $N_1$ heads and $N_2$
# tails, $N$ flips in all. Here are the flips from the lecture.

# %%
FLIPS = [1, 1, 0, 0, 1, 1, 0, 1, 0, 1, 0, 0, 0, 1, 0, 1, 1, 1, 1, 0, 1, 1, 1, 1, 0]

# %% [markdown]
# ## 1. The likelihood
#
# One flip $x$ has probability $\theta^x (1-\theta)^{1-x}$: that is $\theta$ for a head and
# $1-\theta$ for a tail. Flips are independent, so the probability of the whole sequence $D$ is
#
# $$P(D \mid \theta) = \theta^{N_1} (1-\theta)^{N_2}.$$
#
# With the data held fixed, this is a function of $\theta$ called the *likelihood*.


# %%
def coin_likelihood(flips: list[int], theta: float) -> float:
    """The probability of exactly this sequence, if a head has probability `theta`.

    There are 1 to 200 flips, and `theta` is from 0.05 to 0.95.

    Example: coin_likelihood([1, 1, 0], 0.8) gives 0.128
    """
    raise NotImplementedError


# %% [markdown]
# ## 2. The log-likelihood
#
# Try `0.5 ** 1100` in Python. The likelihood of a long sequence is too small for a float, and once
# it has become 0, no logarithm can bring it back. So we work with sums of logarithms throughout:
#
# $$\log P(D \mid \theta) = N_1 \log \theta + N_2 \log (1-\theta).$$


# %%
def coin_log_likelihood(flips: list[int], theta: float) -> float:
    """The natural logarithm of the probability of exactly this sequence.

    There are 1 to 5,000 flips, and `theta` is from 0.001 to 0.999.

    Example: coin_log_likelihood([1, 1, 0], 0.8) gives about -2.0557
    """
    raise NotImplementedError


# %% [markdown]
# ## 3. Maximum likelihood
#
# The *maximum likelihood* (ML) estimate is the $\theta$ that makes the data most probable. Set the
# derivative of the log-likelihood, $N_1 / \theta - N_2 / (1-\theta)$, to zero and solve.


# %%
def coin_ml(flips: list[int]) -> float:
    """The ML estimate of the probability of a head.

    There are 0 to 1,000 flips. With no flips there is no estimate: raise ValueError.

    Example: coin_ml([1, 0, 0, 0]) gives 0.25
    """
    raise NotImplementedError


# %% [markdown]
# **Try it** (not graded). Does the likelihood peak where your estimate says? Remove the `#` from
# the last line to see. Then try `FLIPS[:2]`: would you bet on that estimate?


# %%
def explore_likelihood(flips: list[int]) -> None:
    print(f"ML estimate: {coin_ml(flips):.3f}")
    likelihoods = {step / 20: coin_likelihood(flips, step / 20) for step in range(1, 20)}
    for theta, likelihood in likelihoods.items():
        print(f"{theta:.2f}", "#" * round(50 * likelihood / max(likelihoods.values())))


# explore_likelihood(FLIPS)

# %% [markdown]
# ## 4. From prior to posterior
#
# After two heads, ML declares that tails are impossible. The cure is to state what you believed
# beforehand, as a *prior* density over $\theta$. The convenient choice is the Beta density,
#
# $$\mathrm{Beta}(\theta \mid \alpha_1, \alpha_2) =
#   \frac{\Gamma(\alpha_1 + \alpha_2)}{\Gamma(\alpha_1) \Gamma(\alpha_2)}
#   \, \theta^{\alpha_1 - 1} (1-\theta)^{\alpha_2 - 1},$$
#
# where $\Gamma(x) = (x-1)!$ for a whole number $x$. The *prior counts* $\alpha_1$ (for heads) and
# $\alpha_2$ (for tails) need not be whole.
#
# **A slip in the slides:** they give $\Gamma(x)$ as $x!$. It is $(x-1)!$, so $\Gamma(4) = 6$.
#
# By Bayes' rule, the *posterior* is proportional to the likelihood times the prior. Multiply the
# two and collect the exponents: you get a Beta density again. Which one?


# %%
def beta_posterior(flips: list[int], alpha1: float, alpha2: float) -> tuple[float, float]:
    """The two parameters of the Beta posterior: first for heads, then for tails.

    There are 0 to 1,000 flips. `alpha1` and `alpha2` are from 0.01 to 100, in steps of 0.01.

    Example: beta_posterior([1, 1, 0], 2, 4.5) gives (4, 5.5)
    """
    raise NotImplementedError


# %% [markdown]
# ## 5. Maximum a posteriori
#
# The *maximum a posteriori* (MAP) estimate is the posterior's mode: the $\theta$ at which it peaks.
#
# $$\theta_{MAP} = \frac{\alpha_1 + N_1 - 1}{\alpha_1 + \alpha_2 + N - 2}$$
#
# **A slip in the slides:** one of them has only $N - 2$ in the denominator, which gives 19/23 for
# `FLIPS` and the prior Beta(5, 5). The prior counts belong there too, and the estimate is 19/33.


# %%
def coin_map(flips: list[int], alpha1: float, alpha2: float) -> float:
    """The MAP estimate of the probability of a head, under the prior Beta(alpha1, alpha2).

    There are 0 to 1,000 flips. `alpha1` and `alpha2` are from 1 to 100, in steps of 0.01.
    With no flips, return the prior's mode. The posterior always has a single mode: if there are
    no flips, the prior counts are not both 1.

    Example: coin_map([1, 1, 0], 2, 2) gives 0.6
    """
    raise NotImplementedError


# %% [markdown]
# **Try it** (not graded). Watch the posterior narrow and move as a prior that favours a fair coin
# grows stronger. Which prior gives the ML estimate? How much does the strongest one still matter
# with `FLIPS * 40`?


# %%
def explore_prior(flips: list[int]) -> None:
    for alpha in (1, 5, 20, 100):
        a, b = beta_posterior(flips, alpha, alpha)
        deviation = (a * b / (a + b + 1)) ** 0.5 / (a + b)
        print(
            f"prior Beta({alpha}, {alpha}): posterior Beta({a}, {b}),",
            f"MAP {coin_map(flips, alpha, alpha):.3f}, standard deviation {deviation:.3f}",
        )


# explore_prior(FLIPS)
