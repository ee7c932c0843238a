"""Sums."""


def total(numbers):
    """The sum of the numbers, which is 0 if there are none."""
    raise NotImplementedError


base = ...  # the number in base.txt
why = ""  # Why is an empty sum 0?
