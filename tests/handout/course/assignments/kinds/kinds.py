# %% [markdown]
# # Every kind of question: ½ of the fun


# %%
def parse(text):
    raise NotImplementedError


# %%
def colour(index):
    raise NotImplementedError


# %%
def t_test(numbers):
    raise NotImplementedError


# %%
def pairs(table):
    raise NotImplementedError


# %%
def roll(rng):
    raise NotImplementedError


# %%
lucky = ...

reason = """..."""
