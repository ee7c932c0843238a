"""The part of a question that students may see. All that they are shown passes through here."""

from grader.grading.answer_key import AnswerKey
from grader.records.suite import Question
from grader.runtime import public_tests
from grader.runtime.values.plain import Raised


def public_indexes(question: Question) -> list[int]:
    """A variable's one case has no arguments to hide, though its value is secret."""
    is_function = question.kind == "function"
    return [index for index, case in enumerate(question.cases) if case.public or not is_function]


def public_question(key: AnswerKey) -> public_tests.PublicTest:
    question = key.question
    if question.probe.in_place:
        return public_tests.PublicTest(
            question.name, question.probe, examples=[public_tests.Example([])]
        )
    return public_tests.PublicTest(
        question.name,
        question.probe,
        question.parameters,
        question.tolerance,
        key.check,
        question.seconds,
        [_example(key, index) for index in public_indexes(question)],
    )


def _example(key: AnswerKey, index: int) -> public_tests.Example:
    expected = key.expected[index]
    is_compared = key.check is None or type(expected) is Raised
    return public_tests.Example(key.arguments(index), expected if is_compared else None)
