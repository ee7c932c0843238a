"""The part of a question that students may see. All that they are shown passes through here."""

from grader.grading.answer_key import AnswerKey
from grader.records.suite import Question
from grader.runtime import public_tests
from grader.runtime.values.checks import wants_expected
from grader.runtime.values.plain import Raised


def public_indexes(question: Question) -> list[int]:
    """The cases that students may run. A variable's is one, even if its value is secret."""
    return [i for i, case in enumerate(question.cases) if case.public or question.probe.in_place]


def public_question(key: AnswerKey) -> public_tests.PublicTest:
    question = key.question
    if question.written:
        return public_tests.PublicTest(question.name, question.probe, place=question.written.place)
    return public_tests.PublicTest(
        question.name,
        question.probe,
        question.parameters,
        question.tolerance,
        None if question.secret_check else key.check,
        question.seconds,
        [_example(key, index) for index in public_indexes(question)],
    )


def _example(key: AnswerKey, index: int) -> public_tests.Example:
    if not key.question.cases[index].public:
        return public_tests.Example([], is_secret=True)
    expected, arguments = key.expected[index], key.arguments(index)
    if key.check is None or type(expected) is Raised:
        return public_tests.Example(arguments, expected)
    if key.question.secret_check:
        return public_tests.Example(arguments, is_secret=True)
    return public_tests.Example(arguments, expected if wants_expected(key.check) else None)
