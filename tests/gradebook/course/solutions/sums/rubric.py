"""A tiny assignment with a question of each kind that gradebook format 1 knew."""

from pathlib import Path

from grader.rubric import Settings, question, variable, written

settings = Settings(packages=())


@question(points=4)
def total(numbers):
    return sum(numbers)


total.example([1, 2], expect=3)
total.hidden([5, 7, 9])
total.edge("no numbers", lambda numbers: not numbers, example=([],))


@total.misconception(credit=0.5)
def skips_the_first(numbers):
    """Start at 0."""
    return sum(numbers[1:])


@variable(points=1)
def base():
    return int(Path("base.txt").read_text())


@written(points=2)
def why():
    """Why is an empty sum 0?"""
