# %% [markdown]
# # A toy assignment


# %%
def double(x):
    raise NotImplementedError


# %%
def mean(numbers):
    raise NotImplementedError


# %%
def tally(words):
    raise NotImplementedError
