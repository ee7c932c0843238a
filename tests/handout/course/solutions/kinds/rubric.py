"""Every kind of question and of value that a public test has to carry.

`parse` is also a function of the self-check's own, and pytest would collect a file named t_test.py.
"""

import math

import numpy as np
from assignments.kinds.checks import is_a_die

from grader.rubric import Settings, Tolerance, question, variable, written

settings = Settings(setup_seconds=0.3)


@question(points=1, seconds=0.2)
def parse(text):
    return int(text)


parse.example("12", expect=12)
parse.example("twelve", expect=ValueError)
parse.hidden("-770011223344556677")
parse.hidden("0")


@parse.misconception(credit=0.5)
def sign_dropped(text):
    """The minus sign is part of the number."""
    return abs(int(text))


@question(points=1)
def colour(index):
    return ["red", "green", "blue"][index]


colour.example(1)


@question(points=2, tolerance=Tolerance(relative=0.01), forbid=["numpy.mean"])
def t_test(numbers):
    return sum(numbers) / len(numbers)


t_test.example(np.array([1, 2, 4], dtype="int8"))


@question(points=1)
def pairs(table):
    return {frozenset(key): value for key, value in table.items()}


pairs.example({("a", "é"): math.inf, (): math.nan, (1,): 2j})


@question(points=1, check=is_a_die, repeat=200)
def roll(rng):
    return 1 + int(6 * rng.random())


roll.example(np.random.default_rng(5))


@variable(points=1)
def lucky():
    return 90210


@written(points=3)
def reason():
    """Why that number?"""
