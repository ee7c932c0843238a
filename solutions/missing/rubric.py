"""Rubric: learning from data with gaps."""

import math

import numpy as np
from hypothesis import strategies as st
from pandas import DataFrame, Series

from assignments.missing.missing import GUESS, PATIENTS, STRUCTURE, TWO
from grader.rubric import Settings, Tolerance, any_order, question, rows_in_order
from reference import gaps
from reference.gaps import Tables
from reference.network import Structure
from solutions.missing.worlds import ALLOWED, World, fullest, settling, smallest, world, worlds

settings = Settings(packages=("numpy", "scipy", "pandas"))

DRAWS = 15  # pandas takes milliseconds for a case, and each case has many cells that can be wrong
BLANK = TWO.mask(TWO.notna())


def likeliest(data: DataFrame, tables: Tables) -> DataFrame:
    """The one best completion of each row, with its probability given the row."""
    rows = gaps.completions(data, tables)
    ways = np.prod([np.where(c.isna(), len(c.cat.categories), 1) for _, c in data.items()], axis=0)
    return rows.loc[rows["weight"].groupby(np.repeat(range(len(data)), ways)).idxmax()]


@question(points=1)
def gap_shares(data: DataFrame) -> Series:
    """The share of gaps in each column."""
    return 1 - data.count() / len(data)


gap_shares.example(TWO, expect=Series({"Pneumonia": 0.5, "Cough": 0}))
gap_shares.hidden(BLANK, expect=Series({"Pneumonia": 1, "Cough": 1}))
gap_shares.random(together=worlds.map(World.alone), draws=DRAWS)
gap_shares.large(lambda rng: fullest(rng).alone(), lambda rng: smallest(rng).alone())


@gap_shares.misconception(credit=0.5)
def counts_not_shares(data: DataFrame) -> Series:
    """Those are the numbers of gaps. Out of how many?"""
    return data.isna().sum()


@gap_shares.misconception(credit=0.25)
def share_present(data: DataFrame) -> Series:
    """A column with no gaps gets 1 from you. Which values are you counting?"""
    return data.notna().mean()


@question(points=2, tolerance=Tolerance(absolute=1e-9))
def log_likelihood(data: DataFrame, tables: Tables) -> float:
    """Log-likelihood of data with gaps."""
    return gaps.log_likelihood(data, tables)


log_likelihood.example(TWO, GUESS, expect=math.log(0.3 * 0.68))
log_likelihood.hidden(BLANK, GUESS, expect=0)
log_likelihood.random(together=worlds.map(World.with_tables), draws=DRAWS)
log_likelihood.large(
    lambda rng: fullest(rng).with_tables(), lambda rng: smallest(rng).with_tables()
)


@log_likelihood.misconception(credit=0.25)
def gapped_rows_dropped(data: DataFrame, tables: Tables) -> float:
    """Only the full rows count in your result. What is the probability of a row with a gap?"""
    return gaps.log_likelihood(data.dropna(), tables)


@log_likelihood.misconception(credit=0.25)
def best_completion_only(data: DataFrame, tables: Tables) -> float:
    """You take the likeliest completion of each row. The others could have happened too."""
    return gaps.log_likelihood(likeliest(data, tables)[list(data)], tables)


@log_likelihood.misconception(credit=0.25)
def logs_summed_over_completions(data: DataFrame, tables: Tables) -> float:
    """Each gap makes your result smaller. Do a row's completions multiply, or add?"""
    return gaps.log_likelihood(gaps.completions(data, tables)[list(data)], tables)


@question(points=2, compare=any_order)
def completions(data: DataFrame, tables: Tables) -> DataFrame:
    """The E step."""
    return gaps.completions(data, tables)


completions.example(
    TWO,
    GUESS,
    expect=DataFrame({"Pneumonia": [*"FTF"], "Cough": [*"FTT"], "weight": [1, 0.6, 0.4]}),
)
completions.hidden(BLANK, GUESS)
completions.random(together=worlds.map(World.with_tables), draws=DRAWS)
completions.large(lambda rng: fullest(rng).with_tables(), lambda rng: smallest(rng).with_tables())


@completions.alternative
def heaviest_first(data: DataFrame, tables: Tables) -> DataFrame:
    return gaps.completions(data, tables).sort_values("weight", ascending=False).iloc[:, ::-1]


@completions.misconception(credit=0.25)
def hard_completion(data: DataFrame, tables: Tables) -> DataFrame:
    """You keep only the likeliest completion of each row. EM keeps them all."""
    return likeliest(data, tables).assign(weight=1)


@completions.misconception(credit=0.25)
def even_weights(data: DataFrame, tables: Tables) -> DataFrame:
    """All completions of a row weigh the same in your result. What do the tables say of them?"""
    return gaps.completions(data, {name: table * 0 + 1 for name, table in tables.items()})


@question(points=1.5)
def weighted_table(rows: DataFrame, variable: str, parents: list[str]) -> Series:
    """The M step."""
    return gaps.weighted_table(rows, variable, parents)


weighted_table.example(
    TWO.dropna().assign(weight=0.5), "Cough", [], expect=Series({"T": 0.4, "F": 0.6})
)
weighted_table.example(gaps.completions(TWO, GUESS), "Cough", ["Pneumonia"])
weighted_table.random(together=worlds.map(World.counting_task), draws=DRAWS)
weighted_table.large(
    lambda rng: fullest(rng).counting_task(), lambda rng: smallest(rng).counting_task()
)


@weighted_table.misconception(credit=0.5)
def weights_ignored(rows: DataFrame, variable: str, parents: list[str]) -> Series:
    """Every row counts once in your table. How much should a row of weight 0.1 count?"""
    return gaps.weighted_table(rows.assign(weight=1), variable, parents)


@weighted_table.misconception(credit=0.5)
def prior_count_added(rows: DataFrame, variable: str, parents: list[str]) -> Series:
    """Your table is too close to uniform. How much does a prior count of 2 add to a count?"""
    return gaps.weighted_table(rows, variable, parents, alpha=3)


# Any honest stopping rule must pass, so the cases are those on which EM settles soon.
@question(points=2, tolerance=Tolerance(absolute=ALLOWED), seconds=20)
def em(data: DataFrame, structure: Structure) -> Tables:
    """EM for a network's tables."""
    return gaps.em(data, structure)


em.example(PATIENTS, STRUCTURE)
em.large(
    lambda rng: settling(rng, lambda rng: smallest(rng, 10)).with_structure(),
    lambda rng: settling(rng, lambda rng: world(rng, 2, 12, 0.3, fullest=True)).with_structure(),
    lambda rng: settling(rng, lambda rng: world(rng, 3, 40, 0.35)).with_structure(),
    lambda rng: settling(rng, fullest).with_structure(),
)
for steps in (24, 26):
    em.waive(f"for _ in range({steps}):", reason="any number of steps that is enough will do")
em.waive(
    "rows = data.dropna().assign(weight=1)  # with no weight, the prior makes the tables uniform",
    reason="EM ends in the same place if it starts from the full rows",
)


@em.alternative
def twenty_steps(data: DataFrame, structure: Structure) -> Tables:
    return gaps.em(data, structure, steps=20)


@em.alternative
def until_little_moves(data: DataFrame, structure: Structure) -> Tables:
    return gaps.em(data, structure, until=0.001)


@em.misconception(credit=0.25)
def one_step(data: DataFrame, structure: Structure) -> Tables:
    """Those are the tables after one step. Would a second step leave them as they are?"""
    return gaps.em(data, structure, steps=1)


@em.misconception()
def full_rows_only(data: DataFrame, structure: Structure) -> Tables:
    """You learn from the full rows alone. The rows with gaps have something to say too."""
    return gaps.em(data.dropna(), structure)


@question(points=1.5, tolerance=Tolerance(absolute=1e-9), compare=rows_in_order)
def ranking(data: DataFrame, models: dict[str, Tables]) -> DataFrame:
    """Choosing a structure by its penalised likelihood."""
    return gaps.ranking(data, models)


def has_no_tie(case: tuple[DataFrame, dict[str, Tables]]) -> bool:
    return bool((np.diff(gaps.ranking(*case)["score"]) < -1e-6).all())


ranking.example(TWO, {"guess": GUESS})
ranking.example(
    PATIENTS,
    {
        "lecture": gaps.em(PATIENTS, STRUCTURE),
        "no edges": gaps.em(PATIENTS, {variable: [] for variable in STRUCTURE}),
    },
)
ranking.random(
    together=st.builds(World.with_models, worlds, st.integers(2, 3)).filter(has_no_tie), draws=8
)
ranking.large(lambda rng: fullest(rng).with_models(4), lambda rng: smallest(rng).with_models(1))
ranking.waive("free += (len(table) // k) * (k - 1)", reason="k divides the table's length")


def rescored(scores: DataFrame, penalty: Series) -> DataFrame:
    scores = scores.assign(score=scores["log_likelihood"] - penalty)
    return scores.sort_values("score", ascending=False)


@ranking.misconception(credit=0.5)
def every_entry_free(data: DataFrame, models: dict[str, Tables]) -> DataFrame:
    """You count too many parameters. Given all of a distribution but one entry, is that free?"""
    entries = Series({name: sum(map(len, tables.values())) for name, tables in models.items()})
    scores = gaps.ranking(data, models).assign(parameters=entries)
    return rescored(scores, entries / 2 * math.log(len(data)))


@ranking.misconception(credit=0.5)
def worst_first(data: DataFrame, models: dict[str, Tables]) -> DataFrame:
    """Your scores are right. Which end of the ranking should the highest one be at?"""
    return gaps.ranking(data, models).iloc[::-1]
