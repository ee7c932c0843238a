"""Synthetic and wrong: each answer is right only for some names of states."""

import itertools
import math


def select_rows(data, given):  # only if no two variables share a state's name
    return [row for row in data if set(given.values()) <= set(row.values())]


def estimate(data, variable, given, prior, same):
    column = [row[variable] for row in data if all(same(given[v], row[v]) for v in given)]
    weights = {s: sum(same(s, seen) for seen in column) + a - 1 for s, a in prior.items()}
    total = sum(weights.values())
    return {s: weight / total if total else 1 / len(prior) for s, weight in weights.items()}


def conditional_ml(data, variable, given, states):  # only if no name is part of another
    return estimate(data, variable, given, dict.fromkeys(states[variable], 1), lambda a, b: a in b)


def conditional_map(data, variable, given, prior):  # only if names differ by more than case
    return estimate(data, variable, given, prior, lambda a, b: a.lower() == b.lower())


def learn_cpt(data, variable, parents, states, alpha):  # only if all parents have the same states
    prior = dict.fromkeys(states[variable], alpha)
    return {
        key: estimate(data, variable, dict(zip(parents, key, strict=True)), prior, str.__eq__)
        for key in itertools.product(*(states[parents[0]] for _ in parents))
    }


def learn_network(data, structure, states, alpha):
    data = [row for row in data if "?" not in row.values()]
    return {v: learn_cpt(data, v, parents, states, alpha) for v, parents in structure.items()}


def joint_probability(tables, structure, row):  # only for names of one letter
    return math.prod(tables[v][tuple("".join(row[p] for p in structure[v]))][row[v]] for v in row)
