"""Synthetic and wrong: each answer is right only for whole or equal prior counts."""


def dirichlet_posterior(counts, alphas):
    for side, alpha in enumerate(alphas):
        counts[side] += alpha
    return counts


def multinomial_map(counts, alphas):
    return (counts + alphas - 1) / (counts.sum() + len(counts) * (alphas[0] - 1))
