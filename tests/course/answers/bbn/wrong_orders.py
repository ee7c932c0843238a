"""Synthetic and wrong: each answer leans on an order that is not promised."""

import itertools
import math


def select_rows(data, given):
    return [row for row in data if [row[v] for v in row if v in given] == list(given.values())]


def shares(data, variable, given, names, alphas):
    column = [row[variable] for row in data if given.items() <= row.items()]
    weights = [column.count(name) + alpha - 1 for name, alpha in zip(names, alphas, strict=True)]
    return [weight / sum(weights) if any(weights) else 1 / len(names) for weight in weights]


def conditional_ml(data, variable, given, states):
    names = states[variable]
    theta = shares(data, variable, given, sorted(names, reverse=True), [1] * len(names))
    return dict(zip(names, theta, strict=True))


def conditional_map(data, variable, given, prior):
    names = sorted(prior, reverse=True)
    return dict(zip(names, shares(data, variable, given, names, prior.values()), strict=True))


def learn_cpt(data, variable, parents, states, alpha):
    parents, names = [name for name in states if name in parents], states[variable]
    table = {}
    for key in itertools.product(*(states[parent] for parent in parents)):
        given = dict(zip(parents, key, strict=True))
        theta = shares(data, variable, given, names, [alpha] * len(names))
        table[key] = dict(zip(names, theta, strict=True))
    return table


def learn_network(data, structure, states, alpha):
    return {v: learn_cpt(data, v, sorted(ps), states, alpha) for v, ps in structure.items()}


def joint_probability(tables, structure, row):
    return math.prod(
        tables[v][tuple(row[p] for p in row if p in structure[v])][row[v]] for v in structure
    )
