"""Model solution: learning the bias of a coin."""

import math


def coin_likelihood(flips: list[int], theta: float) -> float:
    heads, tails = flips.count(1), flips.count(0)
    return theta**heads * (1 - theta) ** tails


def coin_log_likelihood(flips: list[int], theta: float) -> float:
    heads, tails = flips.count(1), flips.count(0)
    return heads * math.log(theta) + tails * math.log(1 - theta)


def coin_ml(flips: list[int]) -> float:
    if not flips:
        raise ValueError("there is no ML estimate without flips")
    return sum(flips) / len(flips)


def beta_posterior(flips: list[int], alpha1: float, alpha2: float) -> tuple[float, float]:
    return alpha1 + flips.count(1), alpha2 + flips.count(0)


def coin_map(flips: list[int], alpha1: float, alpha2: float) -> float:
    a, b = beta_posterior(flips, alpha1, alpha2)
    return (a - 1) / (a + b - 2)
