"""First-year exercises. No misconception is named, so every hint is the grader's own."""

import math

from hypothesis import strategies as st

from grader.rubric import Settings, question, variable

settings = Settings(packages=(), memory_mb=128)

exercise = question(points=4, seconds=0.1)
lists = st.lists(st.integers(-20, 20), min_size=1, max_size=8)


def long_list(rng):
    return (rng.integers(-500, 500, 2000).tolist(),)


@exercise
def average(numbers):
    return sum(numbers) / len(numbers)


average.example([2, 4, 9])
average.random(lists, draws=30)
average.large(long_list)


@exercise
def area(radius):
    return math.pi * radius**2


area.example(3)
area.random(st.floats(0.5, 50), draws=30)


@exercise
def celsius(fahrenheit):
    return (fahrenheit - 32) * 5 / 9


celsius.example(100)
celsius.random(st.integers(-40, 300), draws=30)


@exercise
def factorial(n):
    return math.factorial(n)


factorial.example(4)
factorial.edge("zero", lambda n: n == 0, example=(0,))
factorial.random(st.integers(0, 15), draws=30)
factorial.large(lambda rng: (1200,))


@exercise
def fibonacci(n):
    pair = 0, 1
    for _ in range(n):
        pair = pair[1], sum(pair)
    return pair[0]


fibonacci.example(7)
fibonacci.random(st.integers(0, 14), draws=30)
fibonacci.large(lambda rng: (90,))


@exercise
def is_prime(n):
    return n > 1 and all(n % k for k in range(2, math.isqrt(n) + 1))


is_prime.example(7)
is_prime.hidden(25)
is_prime.edge("one", lambda n: n == 1, example=(1,))
is_prime.random(st.integers(1, 60), draws=50)
is_prime.large(lambda rng: (1_000_000_007,))


@exercise
def largest(numbers):
    return max(numbers)


largest.example([3, 9, 4])
largest.random(lists, draws=30)
largest.large(long_list)


@exercise
def position(numbers, wanted):
    return numbers.index(wanted) if wanted in numbers else -1


position.example([5, 7, 9], 5)
position.random(st.lists(st.integers(0, 5), max_size=8), st.integers(0, 5), draws=40)
position.large(lambda rng: (list(range(2000)), 1999))


@exercise
def evens(numbers):
    return [n for n in numbers if n % 2 == 0]


evens.example([1, 2, 3, 4])
evens.edge("an empty list", lambda numbers: not numbers, example=([],))
evens.random(lists, draws=30)
evens.large(long_list)


@exercise
def unique(items):
    return list(dict.fromkeys(items))


unique.example([5, 2, 1, 2, 3])
unique.random(st.lists(st.integers(0, 5), max_size=8), draws=30)


@exercise
def descending(numbers):
    return sorted(numbers, reverse=True)


descending.example([2, 7, 4])
descending.random(lists, draws=30)


@exercise
def ends(numbers):
    return min(numbers), max(numbers)


ends.example([2, 7, 4])
ends.random(lists, draws=30)


@exercise
def vowels(text):
    return sum(letter in "aeiou" for letter in text.lower())


vowels.example("banana")
vowels.random(st.text("abeuAE ", max_size=10), draws=30)


@exercise
def greet(name):
    return f"Hello, {name}!"


greet.example("Ada")
greet.random(st.sampled_from(["Bo", "Grace", "Mary Ann"]))


@exercise
def counts(words):
    return {word: words.count(word) for word in words}


counts.example(["a", "b", "a"])
counts.random(st.lists(st.sampled_from("abc"), max_size=8), draws=30)


@exercise
def percent(part, whole):
    return 100 * part / whole


percent.example(1, 8)
percent.random(st.integers(1, 50), st.integers(50, 99), draws=30)


@variable(points=4)
def seconds_in_a_week():
    return 604800


@variable(points=4)
def third():
    return 1 / 3
