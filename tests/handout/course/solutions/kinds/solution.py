from pathlib import Path


def parse(text):
    return int(text)


def colour(index):
    return Path("colours.txt").read_text().split()[index]


def t_test(numbers):
    middle = sum(numbers) / len(numbers)
    return float(middle)


def pairs(table):
    return {frozenset(key): value for key, value in table.items()}


def roll(rng):
    return rng.integers(1, 7)


lucky = 90210

reason = "Because it is a postcode."
