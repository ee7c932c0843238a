"""Synthetic and right: joins and group-bys, with a fixed number of steps."""

import numpy as np
import pandas as pd


def gap_shares(data):
    return (data.isna().sum() / len(data)).sort_values().rename("share")


def joints(data, tables):
    rows = data.astype(object)
    for name in data:
        every = list(data[name].cat.categories)
        rows[name] = [every if pd.isna(seen) else [seen] for seen in rows[name]]
        rows = rows.explode(name)
    rows = rows.astype(str).rename_axis("row").reset_index().assign(weight=1.0)
    for table in tables.values():
        rows = rows.merge(
            table.rename("p").reset_index().astype(dict.fromkeys(table.index.names, str))
        )
        rows["weight"] *= rows.pop("p")
    return rows


def log_likelihood(data, tables):
    return np.log(joints(data, tables).groupby("row")["weight"].sum()).sum()


def completions(data, tables):
    rows = joints(data, tables)
    rows["weight"] /= rows.groupby(rows.pop("row"))["weight"].transform("sum")
    return rows.sort_values("weight").astype(data.dtypes)


def weighted_table(rows, variable, parents):
    counts = rows.groupby([*parents, variable], observed=False)["weight"].sum() + 1
    return counts / (
        counts.groupby(parents, observed=False).transform("sum") if parents else counts.sum()
    )


def em(data, structure):
    rows = data.dropna().assign(weight=0.0)
    for _ in range(21):
        tables = {name: weighted_table(rows, name, parents) for name, parents in structure.items()}
        rows = completions(data, tables)
    return tables


def ranking(data, models):
    k = data.apply(lambda column: len(column.cat.categories))
    scores = pd.DataFrame(index=pd.Index(list(models), name="model"))
    scores["parameters"] = [
        sum(len(t) * (k[v] - 1) / k[v] for v, t in tables.items()) for tables in models.values()
    ]
    scores["log_likelihood"] = [log_likelihood(data, tables) for tables in models.values()]
    scores["score"] = scores.log_likelihood - scores.parameters * np.log(len(data)) / 2
    return scores.nlargest(len(scores), "score")
