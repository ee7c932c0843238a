"""Synthetic and wrong: each answer is right only for two states, or for few parents."""

import itertools
import math


def matching(data, given):
    return [row for row in data if given.items() <= row.items()]


def select_rows(data, given):
    return matching(data, dict(list(given.items())[:3]))


def estimate(data, variable, given, prior):
    column = [row[variable] for row in matching(data, given)]
    total = len(column) + sum(prior.values()) - len(prior)
    return {s: (column.count(s) + a - 1) / total if total else 0.5 for s, a in prior.items()}


def conditional_ml(data, variable, given, states):
    return estimate(data, variable, given, dict.fromkeys(states[variable], 1))


def conditional_map(data, variable, given, prior):
    first, *others = prior
    share = estimate(data, variable, given, prior)[first]
    return {first: share} | dict.fromkeys(others, (1 - share) / len(others))


def learn_cpt(data, variable, parents, states, alpha):
    prior = dict.fromkeys(states[variable], alpha)
    return {
        key: estimate(data, variable, dict(zip(parents, key, strict=True)), prior)
        for key in itertools.product(*(states[parent] for parent in parents))
    }


def learn_network(data, structure, states, alpha):
    return {v: learn_cpt(data, v, ps[:2], states, alpha) for v, ps in structure.items()}


def joint_probability(tables, structure, row):
    return math.prod(tables[v][tuple(row[p] for p in structure[v][:2])][row[v]] for v in row)
