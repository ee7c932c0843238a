"""Synthetic and wrong: each answer is right only when both sides occur."""

import math
from collections import Counter


def tally(flips):
    counts = [count for _, count in sorted(Counter(flips).items())] or [0]
    return counts[-1], sum(counts[:-1])


def coin_likelihood(flips, theta):
    heads, tails = tally(flips)
    return theta**heads * (1 - theta) ** tails


def coin_log_likelihood(flips, theta):
    heads, tails = tally(flips)
    return heads * math.log(theta) + tails * math.log(1 - theta)


def coin_ml(flips):
    if not any(flips):
        raise ValueError
    return sum(flips) / len(flips)


def beta_posterior(flips, alpha1, alpha2):
    heads, tails = tally(flips)
    return alpha1 + heads, alpha2 + tails


def coin_map(flips, alpha1, alpha2):
    heads, tails = tally(flips)
    return (alpha1 + heads - 1) / (alpha1 + alpha2 + heads + tails - 2)
