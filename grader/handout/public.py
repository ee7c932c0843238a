"""The part of a question that students may see. All that they are shown passes through here."""

from grader.portable import selfcheck
from grader.portable.plain import Raised
from grader.records.suite import Question
from grader.scoring.key import Key


def public_indexes(question: Question) -> list[int]:
    """A variable's one case has no arguments to hide, though its value is secret."""
    is_function = question.kind == "function"
    return [index for index, case in enumerate(question.cases) if case.public or not is_function]


def public_question(key: Key) -> selfcheck.Question:
    question = key.question
    if question.kind != "function":
        return selfcheck.Question(question.name, question.kind, examples=[selfcheck.Example([])])
    return selfcheck.Question(
        question.name,
        question.kind,
        question.parameters,
        question.tolerance,
        key.check,
        question.repeat,
        question.forbid,
        question.seconds,
        [_example(key, index) for index in public_indexes(question)],
    )


def _example(key: Key, index: int) -> selfcheck.Example:
    expected = key.expected[index]
    is_compared = key.check is None or type(expected) is Raised
    return selfcheck.Example(key.arguments(index), expected if is_compared else None)
