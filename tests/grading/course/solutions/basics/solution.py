import math


def average(numbers):
    return sum(numbers) / len(numbers)


def area(radius):
    return math.pi * radius**2


def celsius(fahrenheit):
    return (fahrenheit - 32) * 5 / 9


def factorial(n):
    return math.factorial(n)


def fibonacci(n):
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a


def is_prime(n):
    return n > 1 and all(n % k for k in range(2, math.isqrt(n) + 1))


def largest(numbers):
    return max(numbers)


def position(numbers, wanted):
    return numbers.index(wanted) if wanted in numbers else -1


def evens(numbers):
    return [n for n in numbers if n % 2 == 0]


def unique(items):
    return list(dict.fromkeys(items))


def descending(numbers):
    return sorted(numbers, reverse=True)


def ends(numbers):
    return min(numbers), max(numbers)


def vowels(text):
    return sum(letter in "aeiou" for letter in text.lower())


def greet(name):
    return f"Hello, {name}!"


def counts(words):
    return {word: words.count(word) for word in words}


def percent(part, whole):
    return 100 * part / whole


seconds_in_a_week = 7 * 24 * 60 * 60
third = 1 / 3
