# %% [markdown]
# # Learning from data with gaps
#
# Real records have gaps: a test was not ordered, or a box was left empty. Dropping those rows
# wastes what they do say. The *expectation-maximisation* (EM) algorithm uses all of it, by taking
# turns at two easy problems. If the tables were known, we could guess at the gaps. If there were no
# gaps, we could learn the tables.
#
# Replace each `raise NotImplementedError` with your code, keep the names and parameters, and
# **return** the result. A docstring, with the list below, is the whole contract: all that they say
# is tested, and nothing else is. Ranges include their ends. Do not round. You may use the standard
# library, NumPy, SciPy and pandas. Later functions are short if they call earlier ones.
#
# - There are 1 to 5 variables. Each has 2 or 3 states and 0 to 2 parents, and there is no cycle.
# - `data` is a DataFrame of 1 to 60 rows, perhaps with repeats, and one column for each variable.
#   A gap is a missing value, which `pd.isna` finds. A whole row may be gaps.
# - Each column is categorical, and `data[variable].cat.categories` are its states, which are
#   strings. A state may never occur.
# - A *table* is a Series of P(variable | parents), with no entry below 0.001. Its index has one
#   level for each parent and a last one for the variable, and `table.index.names` says which.
#   Without parents it is an ordinary index. `tables` maps every variable to its table.
# - Columns, a dict's keys and a table's entries come in any order, and yours may too.
#
# Here are the lecture's twelve patients, with some values lost.

# %%
import pandas as pd

Tables = dict[str, pd.Series]

STRUCTURE = {
    "Paleness": ["Pneumonia"],
    "Fever": ["Pneumonia"],
    "Cough": ["Pneumonia"],
    "HighWBC": ["Pneumonia"],
    "Pneumonia": [],
}
RECORDS = "TTT?F TFFFF FFTTT F?TFT FTTT? TFTFF FFF?F TTFF? TTTTT ?TFTT TFFTF FTF?F"
PATIENTS = pd.DataFrame(map(list, RECORDS.split()), columns=list(STRUCTURE))
PATIENTS = PATIENTS.mask(PATIENTS == "?").astype(pd.CategoricalDtype(["T", "F"]))

# A smaller network, for the examples: a cough whose cause is unknown, and a healthy patient.
TWO = PATIENTS.loc[[4, 1], ["Pneumonia", "Cough"]].reset_index(drop=True)
GUESS = {
    "Pneumonia": pd.Series({"T": 0.2, "F": 0.8}).rename_axis("Pneumonia"),
    "Cough": pd.Series(
        {("T", "T"): 0.9, ("T", "F"): 0.1, ("F", "T"): 0.15, ("F", "F"): 0.85}
    ).rename_axis(["Pneumonia", "Cough"]),
}

# %% [markdown]
# ## 1. What is missing?
#
# Look before you learn.


# %%
def gap_shares(data: pd.DataFrame) -> pd.Series:
    """For each variable, the share of the rows in which it is missing. The index is the variables.

    Example: gap_shares(TWO) gives pd.Series({"Pneumonia": 0.5, "Cough": 0.0})
    """
    raise NotImplementedError


# %% [markdown]
# ## 2. The likelihood of what was seen
#
# The probability of a full row is the product of one entry from each table. A row with gaps stands
# for every full row that agrees with it, its *completions*, so their probabilities add up:
#
# $$\log P(D) = \sum_{\text{rows } r} \log \sum_{\text{completions } c \text{ of } r} P(c).$$


# %%
def log_likelihood(data: pd.DataFrame, tables: Tables) -> float:
    """The natural log of the probability of `data`.

    Example: log_likelihood(TWO, GUESS) gives about -1.5896
    """
    raise NotImplementedError


# %% [markdown]
# ## 3. The E step: fill the gaps, softly
#
# Do not bet on the likeliest completion. Keep them all, and share the row out among them:
#
# $$\text{weight}(c) = P(c \mid r) = \frac{P(c)}{\sum_{c'} P(c')}.$$


# %%
def completions(data: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    """One row for each completion of each row of `data`, in any order. Do not merge equal rows.

    It has the columns of `data` and one more, "weight". A row with no gaps has the weight 1.

    Example: completions(TWO, GUESS)
    gives pd.DataFrame({"Pneumonia": [*"TFF"], "Cough": [*"TTF"], "weight": [0.6, 0.4, 1]})
    """
    raise NotImplementedError


# %% [markdown]
# ## 4. The M step: count with weights
#
# Learn a table as before, but let each row count for its weight. If the rows with the parents'
# states $u$ weigh $W_u$, and those that also have the state $s$ weigh $W_{us}$, then
#
# $$P(s \mid u) = \frac{W_{us} + 1}{W_u + k}.$$
#
# Here $k$ is the number of states. This is the MAP estimate with every prior count 2, which keeps
# any row from becoming impossible.


# %%
def weighted_table(rows: pd.DataFrame, variable: str, parents: list[str]) -> pd.Series:
    """The table of P(variable | parents), with its levels in the order `[*parents, variable]`.

    `rows` is like `data`, but has no gaps, and has a column "weight" of numbers from 0 to 1.
    The table has an entry for every combination of states, seen or not.

    Example: weighted_table(TWO.dropna().assign(weight=0.5), "Cough", [])
    gives pd.Series({"T": 0.4, "F": 0.6})
    """
    raise NotImplementedError


# %% [markdown]
# ## 5. EM
#
# Start with uniform tables. Complete the data, learn new tables from the completions, and repeat.
# No step lowers the posterior probability of the tables, and they soon settle down.


# %%
def em(data: pd.DataFrame, structure: dict[str, list[str]]) -> Tables:
    """The tables on which EM settles, starting from uniform ones.

    `structure` maps every variable to the list of its parents. `data` has at least 10 rows.
    When to stop is up to you: each entry must be within 0.005 of its limit. It is enough to take
    20 steps, or to go on until a step moves no entry by more than 0.001.

    Example: em(PATIENTS[["Pneumonia"]], {"Pneumonia": []})["Pneumonia"]
    gives about pd.Series({"T": 5 / 12, "F": 7 / 12})
    """
    raise NotImplementedError


# %% [markdown]
# ## 6. Which structure?
#
# More edges can always fit the data at least as well, so the likelihood alone cannot choose. The
# *Bayesian information criterion* charges for each of the $d$ free parameters, given $N$ rows:
#
# $$\text{score} = \log P(D) - \frac{d}{2} \log N.$$
#
# Each distribution in a table sums to 1, so one over $k$ states has $k - 1$ free parameters.


# %%
def ranking(data: pd.DataFrame, models: dict[str, Tables]) -> pd.DataFrame:
    """One row for each model, labelled with its name, from the highest score to the lowest.

    `models` maps 1 to 4 names to their tables. No two of them have the same score.
    The columns are "log_likelihood", "parameters" (d) and "score".

    Example: ranking(TWO, {"guess": GUESS}).loc["guess"]
    gives about pd.Series({"log_likelihood": -1.5896, "parameters": 3, "score": -2.6294})
    """
    raise NotImplementedError


# %% [markdown]
# **Try it** (not graded). Remove the `#` from the last line to see three structures compete, on
# more and more copies of the same patients. How much data does it take to justify an edge?


# %%
def explore_structures(data: pd.DataFrame) -> None:
    structures: dict[str, dict[str, list[str]]] = {
        "no edges": {variable: [] for variable in STRUCTURE},
        "lecture": STRUCTURE,
        "one more edge": STRUCTURE | {"Fever": ["Pneumonia", "HighWBC"]},
    }
    for copies in (1, 2, 5):
        more = pd.concat([data] * copies, ignore_index=True)
        models = {name: em(more, structure) for name, structure in structures.items()}
        print(f"{len(more)} patients", ranking(more, models).round(1), sep="\n", end="\n\n")


# explore_structures(PATIENTS)
