import io
import sys

import pytest

from grader.runtime.helpers import run
from grader.runtime.transcript import transcript
from grader.runtime.values.plain import Raised

STACK = """
from .helpers import attempt
def probe(student, operations):
    stack = student.Stack()
    for operation in operations:
        match operation:
            case ("push", item):
                stack.push(item)
            case ("pop",):
                yield attempt(stack.pop)
"""


def test_branches_on_the_arguments_are_unrolled_and_expected_errors_are_caught():
    operations = [("pop",), ("push", -1), ("pop",), ("push", [2]), ("pop",), ("pop",)]
    assert transcript(STACK, [operations], [Raised(("IndexError",)), -1], 2).split("\n") == [
        "stack = Stack()",
        "try: print(stack.pop())",
        "except IndexError: pass  # as it should",
        "stack.push(-1)",
        "print(stack.pop())  # -1",
        "item = [2]",
        "stack.push(item)",
        "print(stack.pop())",
    ]


def test_a_loop_over_the_students_values_is_shown_as_written():
    source = "def probe(student, n):\n    for x in student.up_to(n):\n        yield x"
    assert transcript(source, [3], [0], 1) == (
        "for x in up_to(3):\n    print(x)\n# Look at value number 2 that this prints."
    )


def test_many_steps_are_cut_in_the_middle_unless_asked_for_whole():
    operations = [[("push", n) for n in range(99)] + [("pop",)]]
    short, whole = (transcript(STACK, operations, whole=w).split("\n") for w in (False, True))
    assert len(short) < 35 < len(whole) == 101 and short[-9:] == whole[-9:]


@pytest.mark.parametrize("call", ["run(student,", "attempt(run, student,"])
def test_a_program_is_shown_as_what_to_type(call):
    source = f"def probe(student, n):\n    return {call} 'a b', n, input=f'{{n}}\\ny')"
    assert transcript(source, [7]) == (
        "# Run your program with the arguments: 'a b' 7\n# Type these lines:\n7\ny"
    )


def test_a_run_can_keep_prompts_and_tells_of_a_failing_exit():
    def program():
        sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8")
        print("\n  Hello,", input("Name? "), " ")
        raise SystemExit("bad")

    assert run(program, input="Al") == "  Hello, Al\n[exit status 1]"
    assert run(program, input="Al", prompts=True).startswith("Name? Al\n\n  Hello")
    assert run(lambda: print(sys.argv[1:]), 7) == "['7']"
    with pytest.raises(EOFError):
        run(program)
