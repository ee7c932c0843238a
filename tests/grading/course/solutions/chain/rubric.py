"""Answers that are built on one another, for testing follow-through marks."""

from grader.rubric import Settings, probe, question, variable

settings = Settings(packages=())


@question(points=1, seconds=0.3)
def double(x):
    return x + x


@question(points=1, seconds=0.3)
def quadruple(x):
    return 4 * x


@quadruple.misconception(credit=0.5)
def sextuple(x):
    """Double twice."""
    return 6 * x


@question(points=1, seconds=0.3)
def octuple(x):
    return 8 * x


@question(points=1)
def size(x):
    return abs(x)


@question(points=1)
def twice_the_size(x):
    return abs(2 * x)


@probe(points=1)
def counting(student, step):
    counter = student.Counter()
    counter.add(step)
    yield counter.count


@probe(points=1)
def doubling(student, step):
    counter = student.Doubler()
    counter.add(step)
    yield counter.count


@variable(points=1)
def six():
    return 6


@variable(points=1)
def seven():
    return 7


for asked in (double, quadruple, octuple, size, twice_the_size, counting, doubling):
    asked.example(3)
    asked.hidden(-777001)
del asked
