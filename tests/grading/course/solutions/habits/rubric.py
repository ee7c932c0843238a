"""One function and one variable, for testing how submissions are run."""

from grader.rubric import Settings, question, variable

settings = Settings(packages=("numpy", "pandas"), locked=["fixed.py"])


@question(points=1, seconds=1)
def odd(x):
    return x + x + 1


odd.example(1, expect=3)
odd.hidden(777001)
odd.hidden(5)


@variable(points=1)
def total():
    return 42
