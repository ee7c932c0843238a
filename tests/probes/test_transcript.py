import io
import sys
from copy import deepcopy
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from grader.runtime.calling import Observation
from grader.runtime.helpers import run
from grader.runtime.loaded import Loaded
from grader.runtime.probe import Probe
from grader.runtime.public_tests import Example, PublicTest, objection
from grader.runtime.transcript import transcript
from grader.runtime.values.plain import Raised, plain

TABLE = pd.DataFrame({"a": [1], "b": ["x"]})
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


@pytest.mark.parametrize(
    ("items", "first"), [("table.values", "[1, 'x']"), ("[table.columns]", "['a', 'b']")]
)
def test_a_part_of_an_argument_that_could_not_be_sent_is_still_shown(items, first):
    source = f"def probe(student, table):\n    for x in {items}:\n        yield student.f(x)"
    assert transcript(source, [TABLE], [], 0) == f"x = {first}\nprint(f(x))"


def test_the_self_check_unrolls_a_loop_over_a_table_as_grading_does():
    source = "def probe(student, table):\n    for name in table:\n        yield student.f(name)"
    test = PublicTest("f", Probe(source, ()), examples=[Example([plain(TABLE)], [1, 2])])
    text = objection(test, Loaded({}), lambda index: Observation([1, 0]))
    assert text.startswith("Steps:\n    print(f('a'))  # 1\n    print(f('b'))\n")


def test_writing_the_steps_out_leaves_the_arguments_as_they_were():
    source = "def probe(student, xs):\n    if xs.pop():\n        yield student.f(xs)"
    arguments = [[1, 2]]
    assert transcript(source, arguments) == "xs = [1]\nprint(f(xs))"
    assert arguments == [[1, 2]]


@pytest.mark.parametrize("rows", [[[1], [2]], np.array([[1], [2]])], ids=["list", "array"])
@pytest.mark.parametrize(
    "body",
    [
        "for row in rows: row[0] += 1\n yield int(sum(row[0] for row in rows))",
        "for row in rows: yield student.bump(row)\n yield student.bump(rows[0])",
        "for row in rows: yield student.bump(row)\n if rows[0][0] > 1: yield 0",
        "for _ in range(2):\n  for row in rows: yield student.bump(row)",
        "for row in rows:\n  yield student.bump(rows[1])\n  yield int(row[0])",
        "for pair in enumerate(rows):\n  match pair:\n   case (_, row): student.bump(row)\n"
        " yield int(rows[1][0])",
    ],
)
def test_the_steps_print_what_the_probe_yields_when_a_part_changes(body, rows, capsys):
    def bump(row):
        row[0] += 1
        return int(row[0])

    source = f"def probe(student, rows):\n {body}"
    yields = Probe(source, ()).function(SimpleNamespace(bump=bump))(deepcopy(rows))
    exec(transcript(source, [rows]), {"bump": bump, "np": np})
    assert capsys.readouterr().out.split() == list(map(str, yields))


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
