"""Synthetic and right: NumPy arrays, with NumPy's strings as keys."""

import numpy as np


def select_rows(data, given):
    keep = np.ones(len(data), dtype=bool)
    for name, state in given.items():
        keep &= np.array([row[name] for row in data]) == state
    return np.array(data)[keep]


def estimate(data, variable, given, names, alphas):
    names = np.array(names)
    column = np.array([row[variable] for row in select_rows(data, given)], dtype=str)
    weights = (column[:, None] == names).sum(axis=0) + np.array(alphas) - 1
    if not weights.any():
        weights += 1
    return dict(zip(names, weights / weights.sum(), strict=True))


def conditional_ml(data, variable, given, states):
    return estimate(data, variable, given, states[variable], 1)


def conditional_map(data, variable, given, prior):
    return estimate(data, variable, given, list(prior), list(prior.values()))


def learn_cpt(data, variable, parents, states, alpha):
    table = {}
    for index in np.ndindex(*(len(states[parent]) for parent in parents)):
        given = {p: np.array(states[p])[i] for p, i in zip(parents, index, strict=True)}
        table[tuple(given.values())] = estimate(data, variable, given, states[variable], alpha)
    return table


def learn_network(data, structure, states, alpha):
    return {v: learn_cpt(data, v, parents, states, alpha) for v, parents in structure.items()}


def joint_probability(tables, structure, row):
    entries = [tables[v][tuple(row[p] for p in structure[v])][row[v]] for v in structure]
    with np.errstate(divide="ignore"):
        return np.exp(np.log(entries).sum())
