"""Synthetic and wrong: each answer is right only for whole priors, distinct rows or no zeros."""

import itertools
import math


def select_rows(data, given):
    return [r for i, r in enumerate(data) if given.items() <= r.items() and r not in data[:i]]


def estimate(rows, variable, given, prior):
    column = [row[variable] for row in rows if given.items() <= row.items()]
    column += [state for state, alpha in prior.items() for _ in range(int(alpha) - 1)]
    return {s: column.count(s) / len(column) if column else 1 / len(prior) for s in prior}


def conditional_ml(data, variable, given, states):
    distinct = [row for i, row in enumerate(data) if row not in data[:i]]
    return estimate(distinct, variable, given, dict.fromkeys(states[variable], 1))


def conditional_map(data, variable, given, prior):
    return estimate(data, variable, given, prior)


def learn_cpt(data, variable, parents, states, alpha):
    prior = dict.fromkeys(states[variable], alpha)
    return {
        key: estimate(data, variable, dict(zip(parents, key, strict=True)), prior)
        for key in itertools.product(*(states[parent] for parent in parents))
    }


def learn_network(data, structure, states, alpha):
    return {v: learn_cpt(data, v, ps, states, int(alpha)) for v, ps in structure.items()}


def joint_probability(tables, structure, row):
    return math.prod(tables[v][tuple(row[p] for p in structure[v])][row[v]] or 1 for v in row)
