"""Synthetic and wrong: each answer is right unless there are no flips."""


def coin_ml(flips):
    return sum(flips) / len(flips)


def coin_map(flips, alpha1, alpha2):
    if not flips:
        return alpha1 / (alpha1 + alpha2)
    return (alpha1 + sum(flips) - 1) / (alpha1 + alpha2 + len(flips) - 2)
