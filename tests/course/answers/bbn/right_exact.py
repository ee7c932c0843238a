"""Synthetic and right: fractions, counted in one pass."""

import itertools
import math
from collections import Counter, OrderedDict, defaultdict
from fractions import Fraction


def select_rows(data, given):
    return list(filter(lambda row: row | given == row, data))


def mode(counts, prior):
    weights = {state: counts[state] + Fraction(str(alpha)) - 1 for state, alpha in prior.items()}
    if not any(weights.values()):
        weights = dict.fromkeys(prior, Fraction(1))
    return OrderedDict((state, weight / sum(weights.values())) for state, weight in weights.items())


def conditional_ml(data, variable, given, states):
    return conditional_map(data, variable, given, dict.fromkeys(states[variable], 1))


def conditional_map(data, variable, given, prior):
    return mode(Counter(row[variable] for row in select_rows(data, given)), prior)


def learn_cpt(data, variable, parents, states, alpha):
    table = defaultdict(Counter)
    for row in data:
        table[tuple(row[parent] for parent in parents)][row[variable]] += 1
    for key in itertools.product(*map(states.get, parents)):
        table[key] = mode(table[key], dict.fromkeys(states[variable], alpha))
    return table


def learn_network(data, structure, states, alpha):
    return {v: learn_cpt(data, v, structure[v], states, alpha) for v in sorted(structure)}


def joint_probability(tables, structure, row):
    return math.prod(
        Fraction(table[tuple(row[parent] for parent in structure[name])][row[name]])
        for name, table in tables.items()
    )
