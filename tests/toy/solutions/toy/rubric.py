"""A small, quick assignment with short limits, for testing the engine."""

from collections import Counter

from hypothesis import strategies as st

from grader.rubric import Settings, question

settings = Settings(memory_mb=256, setup_seconds=0.5)


@question(points=1, seconds=0.3)
def double(x):
    return x + x


double.example(21, expect=42)
double.hidden(777001)
double.hidden(777002)
double.random(st.integers(-99, 99), draws=20)


@question(points=4, seconds=0.3, forbid=["numpy.mean", "statistics.fmean"])
def mean(numbers):
    if not numbers:
        raise ValueError("no numbers")
    return sum(numbers) / len(numbers)


mean.example([10, 20, 40, 100, 1000], expect=234)
mean.hidden([0.1, 0.2, -0.3], expect=0)
mean.edge("no numbers", lambda numbers: not numbers, example=([],), raises=ValueError)
mean.random(st.lists(st.integers(-9, 9), max_size=12), draws=40)
mean.large(lambda rng: (rng.integers(0, 9, 500).tolist(),))


@mean.misconception(credit=0.5)
def one_too_few(numbers):
    """Count again."""
    return sum(numbers) / (len(numbers) - 1)


@mean.misconception(credit=0)
def total(numbers):
    """That is the sum."""
    return sum(numbers)


@question(points=2, seconds=0.3)
def tally(words):
    return Counter(words)


tally.example(["a", "b", "a"], expect={"a": 2, "b": 1})
tally.random(st.lists(st.sampled_from("abc"), min_size=1), draws=20)
