"""Synthetic questions and standings for the tests of the pages."""

import random

from msgspec.structs import replace

from grader.records.results import Concern, Failure, FinalGrade, LineComment, Mark, Result, Shown
from grader.records.suite import Misconception, Question
from grader.records.work import Student
from grader.runtime.probe import calling
from grader.runtime.values.compare import Tolerance

HOSTILE = "</script></pre></title>\"'><img src=x onerror=alert(1)><script>alert(1)</script>{{7*7}}"
HINT = "That is the posterior's mean. MAP asks where its peak is."


def question(name, points=2, **changes):
    plain = Question(
        name, calling(name), f"The {name.replace('_', ' ')} of the flips.", points, ("flips",), (),
        (Misconception("posterior_mean", HINT, 0.5, b""),), Tolerance(), None, 1, 0.25,
    )  # fmt: skip
    return replace(plain, **changes)


QUESTIONS = (question("likelihood"), question("coin_mle", 3), question("coin_map", 5))
FAILURE = Failure(
    "coin_map([1, 1, 0], 2, 2)",
    public=False,
    expected=Shown("0.6"),
    returned=Shown("0.571429"),
    problem="The result is too small.",
)


def mark(question, share=1, **changes):
    verdict = "correct" if share == 1 else "wrong"
    plain = Mark(question.name, "", verdict, share * question.points, question.points)
    return replace(plain, **{"failure": None if share == 1 else FAILURE, **changes})


def standing(student_id, *marks, name="", result=None, **changes):
    """A student with the given marks, who is right on every other question."""
    by_question = {q.name: mark(q) for q in QUESTIONS} | {m.question: m for m in marks}
    scores = {name: mark.score for name, mark in by_question.items()}
    graded = Result(**{"marks": tuple(by_question.values()), "file": "coin.py", **(result or {})})
    student = Student(student_id, name=name)
    return replace(
        FinalGrade(student, graded, "graded", scores, sum(scores.values()), 10), **changes
    )


def faulted(student_id, fault="the disk is full"):
    return standing(
        student_id,
        result={"marks": (), "fault": fault},
        status="grader fault",
        scores={question.name: None for question in QUESTIONS},
        total=None,
        attention=(fault,),
        concerns=(Concern("fault", "", fault),),
    )


def hostile():
    """A student with markup, and a word too long for a phone, wherever text can go."""
    text = HOSTILE + "W" * 200
    table = Shown(text, ((text, text), (text, text)))
    failure = Failure(text, False, text, table, Shown(text), f"`{text}`", text, text)
    words = {"hint": text, "answer": text, "failure": failure, "fingerprint": text}
    return standing(
        text,
        mark(QUESTIONS[0], 0, diagnosis=text, **words),
        mark(QUESTIONS[1], 0, misconception=text, **words),
        name=text,
        result={"file": text, "unused": (text,), "notes": (text,)},
        remarks={"": text, "coin_map": text},
        attention=(text,),
        concerns=(Concern("flag", text, text),),
        comments=(LineComment(text, 1, 1, text, text, text),),
    )


def whole_class(size):
    rng = random.Random(size)

    def attempt(question):
        draw = rng.random()
        if draw < 0.12:
            return mark(question, 0.5, misconception="posterior_mean", hint=HINT)
        if draw < 0.17:
            return mark(question, 0, diagnosis="returned None", fingerprint="none")
        if draw < 0.3:
            return mark(question, 0, fingerprint=str(int(rng.paretovariate(0.5))))
        return mark(question)

    return [
        faulted(f"student-{n}")
        if n % 25 == 0
        else standing(f"student-{n}", *map(attempt, QUESTIONS))
        for n in range(1, size + 1)
    ]
