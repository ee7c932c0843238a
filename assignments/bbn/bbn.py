# %% [markdown]
# # Learning a belief network
#
# A Bayesian belief network describes many variables at once with a few small tables: one for each
# variable, given its *parents*. If the structure is known and no value is missing, then learning
# the network is nothing new. Each line of each table is a die, and you know how to learn a die.
#
# Replace each `raise NotImplementedError` with your code, keep the names and parameters, and
# **return** the result. A docstring, with the list below, is the whole contract: all that they say
# is tested, and nothing else is. Ranges include their ends. Do not round. You may use the standard
# library, NumPy and SciPy. Later functions are short if they call earlier ones.
#
# - There are 1 to 6 variables. Each has 2 to 4 states and 0 to 3 parents, and there is no cycle.
# - Variables and states are named by strings of any length. Two variables may share a state's name.
# - `data` is a list of 1 to 300 rows, perhaps with repeats. A row gives each variable a state.
# - `given` gives a state to some of the variables, perhaps none.
# - `states` maps every variable to the list of its states. A state may never occur in `data`.
# - `structure` maps every variable to the list of its parents.
# - The keys of a dict come in any order, and yours may too. A child may come before its parents.
#
# Here are the lecture's twelve patients. Pneumonia is the one parent of each symptom.

# %%
Row = dict[str, str]
Distribution = dict[str, float]  # a probability for each state
Table = dict[tuple[str, ...], Distribution]

STRUCTURE = {
    "Paleness": ["Pneumonia"],
    "Fever": ["Pneumonia"],
    "Cough": ["Pneumonia"],
    "HighWBC": ["Pneumonia"],
    "Pneumonia": [],
}
STATES = {variable: ["T", "F"] for variable in STRUCTURE}
RECORDS = "TTTTF TFFFF FFTTT FFTFT FTTTT TFTFF FFFFF TTFFF TTTTT FTFTT TFFTF FTFFF"
PATIENTS = [dict(zip(STRUCTURE, record, strict=True)) for record in RECORDS.split()]

# %% [markdown]
# ## 1. Keep the rows that match
#
# To learn about coughs in patients with pneumonia, look at those patients only.


# %%
def select_rows(data: list[Row], given: Row) -> list[Row]:
    """A list of the whole rows that agree with everything in `given`, in their original order.

    If `given` is empty, every row matches. If no row matches, the list is empty.

    Example: select_rows(PATIENTS, {"Cough": "F", "Pneumonia": "T"}) gives [PATIENTS[9]]
    """
    raise NotImplementedError


# %% [markdown]
# ## 2. One conditional distribution
#
# Of the matching rows, keep the variable's column. If state $s$ occurs $N_s$ times in those $N$
# rows, then the maximum likelihood (ML) estimate is
#
# $$P(X = s \mid \text{given}) = \frac{N_s}{N}.$$


# %%
def conditional_ml(
    data: list[Row], variable: str, given: Row, states: dict[str, list[str]]
) -> Distribution:
    """The ML estimate of P(variable | given), with a probability for every state, seen or not.

    `variable` is not in `given`. If no row matches `given`, return the uniform distribution.

    Example: conditional_ml(PATIENTS, "Cough", {"Pneumonia": "T"}, STATES)
    gives {"T": 0.8, "F": 0.2}
    """
    raise NotImplementedError


# %% [markdown]
# ## 3. With a prior
#
# Each condition leaves fewer rows, so priors matter here. With a prior count $\alpha_s$ for each of
# the $k$ states, the maximum a posteriori (MAP) estimate is
#
# $$P(X = s \mid \text{given}) = \frac{\alpha_s + N_s - 1}{\sum_t (\alpha_t + N_t) - k}.$$


# %%
def conditional_map(
    data: list[Row], variable: str, given: Row, prior: dict[str, float]
) -> Distribution:
    """The MAP estimate of P(variable | given), with a probability for every state, seen or not.

    `prior` maps every state of `variable` to its prior count, from 1.01 to 100 in steps of 0.01.
    `variable` is not in `given`. The formula also holds when no row matches `given`.

    Example: conditional_map(PATIENTS, "Cough", {"Pneumonia": "T"}, {"T": 2, "F": 3})
    gives {"T": 0.625, "F": 0.375}
    """
    raise NotImplementedError


# %% [markdown]
# ## 4. A whole table
#
# A *conditional probability table* (CPT) has one distribution for each combination of the parents'
# states. Its keys are tuples, in the order of `parents`: `("T", "F")` for two parents, `("T",)` for
# one, and `()` for none. You may find `itertools.product` useful.


# %%
def learn_cpt(
    data: list[Row], variable: str, parents: list[str], states: dict[str, list[str]], alpha: float
) -> Table:
    """The table of MAP estimates, where every state has the prior count `alpha`.

    It has a key for every combination of the parents' states, and each distribution has a
    probability for every state of `variable`, seen or not.
    `alpha` is from 1 to 100, in steps of 0.01. With `alpha` equal to 1 the estimate is ML, and a
    combination that no row matches gets the uniform distribution.

    Example: learn_cpt(PATIENTS, "Cough", ["Pneumonia"], STATES, 2)
    gives {("T",): {"T": 5 / 7, "F": 2 / 7}, ("F",): {"T": 3 / 9, "F": 6 / 9}}
    """
    raise NotImplementedError


# %% [markdown]
# ## 5. The whole network
#
# The likelihood of the data is a product in which each table has factors of its own. The same goes
# for the prior. So the best network is made of the best tables, each learnt alone.


# %%
def learn_network(
    data: list[Row], structure: dict[str, list[str]], states: dict[str, list[str]], alpha: float
) -> dict[str, Table]:
    """A dict that maps every variable to its table, as `learn_cpt` describes it.

    `alpha` is from 1 to 100, in steps of 0.01. With `alpha` equal to 1, a combination that no row
    matches gets the uniform distribution.

    Example: learn_network(PATIENTS, STRUCTURE, STATES, 1)["Pneumonia"]
    gives {(): {"T": 5 / 12, "F": 7 / 12}}
    """
    raise NotImplementedError


# %% [markdown]
# ## 6. Using the network
#
# The probability of a whole row is the product of one entry from each table:
#
# $$P(x_1, \dots, x_m) = \prod_i P(x_i \mid \text{the states of the parents of } X_i).$$


# %%
def joint_probability(tables: dict[str, Table], structure: dict[str, list[str]], row: Row) -> float:
    """The probability of `row`, which gives every variable a state.

    `tables` has the form that `learn_network` returns. Each entry is 0, or from 0.001 to 1.

    Example: joint_probability(
        {"Rain": {(): {"yes": 0.2, "no": 0.8}}}, {"Rain": []}, {"Rain": "no"}
    ) gives 0.8
    """
    raise NotImplementedError


# %% [markdown]
# **Try it** (not graded). A new patient has a fever and a cough, but is not pale, and has a normal
# white blood count. Remove the `#` from the last line to get a diagnosis by Bayes' rule. How sure
# should twelve patients make you? Try other symptoms, and then only `PATIENTS[:3]`.


# %%
def explore_diagnosis(data: list[Row], symptoms: Row) -> None:
    for alpha in (1.1, 2, 5, 20, 100):
        tables = learn_network(data, STRUCTURE, STATES, alpha)
        ill = joint_probability(tables, STRUCTURE, symptoms | {"Pneumonia": "T"})
        well = joint_probability(tables, STRUCTURE, symptoms | {"Pneumonia": "F"})
        print(f"alpha = {alpha:3}: P(pneumonia | symptoms) = {ill / (ill + well):.3f}")


# explore_diagnosis(PATIENTS, {"Paleness": "F", "Fever": "T", "Cough": "T", "HighWBC": "F"})
