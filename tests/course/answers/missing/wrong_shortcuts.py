"""Synthetic and wrong: repeated rows count once, and EM stops too soon."""

import itertools
import math

import pandas as pd


def gap_shares(data):
    return data.drop_duplicates().isna().mean()


def ways(data, tables):
    entries = [(t.index.names, dict(zip(t.index, t, strict=True))) for t in tables.values()]
    for row in data.drop_duplicates().to_dict("records"):
        fulls = [row]
        for name in row:
            if pd.isna(row[name]):
                fulls = [f | {name: s} for s in data[name].cat.categories for f in fulls]
        joint = []
        for full in fulls:
            p = 1
            for names, table in entries:
                key = tuple(full[name] for name in names)
                p *= table[key] if key in table else table[key[0]]
            joint.append(full | {"weight": p})
        yield joint, sum(full["weight"] for full in joint)


def log_likelihood(data, tables):
    return sum(math.log(total) for _, total in ways(data, tables))


def completions(data, tables):
    rows = [f | {"weight": f["weight"] / total} for fs, total in ways(data, tables) for f in fs]
    return pd.DataFrame(rows)


def weighted_table(rows, variable, parents):
    family = [*parents, variable]
    counts = dict.fromkeys(itertools.product(*(rows[n].cat.categories for n in family)), 1)
    for *key, weight in zip(*(rows[name].tolist() for name in [*family, "weight"]), strict=True):
        counts[tuple(key)] = 1 + weight
    table = {k: c / sum(counts[o] for o in counts if o[:-1] == k[:-1]) for k, c in counts.items()}
    return pd.Series(table).rename_axis(family).sort_index()


def em(data, structure):
    rows, before = data.dropna().assign(weight=0), -math.inf
    while True:
        tables = {name: weighted_table(rows, name, parents) for name, parents in structure.items()}
        if abs((now := log_likelihood(data, tables)) - before) < 1:
            return tables
        rows, before = completions(data, tables).astype(data.dtypes), now


def ranking(data, models):
    rows = []
    for name, tables in models.items():
        d = 0
        for table in tables.values():
            *parents, k = (len(data[level].cat.categories) for level in table.index.names)
            d += math.prod(parents) * (k - 1)
        fit = log_likelihood(data, tables)
        rows.append((fit - math.log(len(data.drop_duplicates()) ** (d / 2)), name, d, fit))
    columns = ["score", "name", "parameters", "log_likelihood"]
    return pd.DataFrame(sorted(rows, reverse=True), columns=columns).set_index("name")
