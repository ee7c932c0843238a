# %% [markdown]
# # Basics


# %%
def average(numbers):
    raise NotImplementedError


def area(radius):
    raise NotImplementedError


def celsius(fahrenheit):
    raise NotImplementedError


def factorial(n):
    raise NotImplementedError


def fibonacci(n):
    raise NotImplementedError


def is_prime(n):
    raise NotImplementedError


def largest(numbers):
    raise NotImplementedError


def position(numbers, wanted):
    raise NotImplementedError


def evens(numbers):
    raise NotImplementedError


def unique(items):
    raise NotImplementedError


def descending(numbers):
    raise NotImplementedError


def ends(numbers):
    raise NotImplementedError


def vowels(text):
    raise NotImplementedError


def greet(name):
    raise NotImplementedError


def counts(words):
    raise NotImplementedError


def percent(part, whole):
    raise NotImplementedError


seconds_in_a_week = ...
third = ...
