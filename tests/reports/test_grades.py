import csv
import io
from datetime import datetime
from types import SimpleNamespace

import pytest

from grader.records.results import FinalGrade, Result
from grader.records.work import Student
from grader.reports.grades import grades_csv


def table(*standings):
    questions = [SimpleNamespace(name=name) for name in standings[0].scores]
    text = grades_csv(questions, standings).decode()
    return list(csv.DictReader(io.StringIO(text, newline="")))


def graded(student, scores, total=1.0, **rest):
    return FinalGrade(student, Result(), "graded", scores, total, 3.0, **rest)


def test_a_row_holds_the_fixed_columns_then_the_questions_then_the_rest():
    student = Student("101", name="Älpha, Student", time=datetime(2030, 1, 31, 23, 59), late=True)
    [row] = table(graded(student, {"b": 2.0, "a": 0.0}, 1.8, penalty=0.2, attention=("x", "y")))
    assert list(row.items()) == [
        ("student", "101"),
        ("total", "1.8"),
        ("max", "3"),
        ("status", "graded"),
        ("b", "2"),
        ("a", "0"),
        ("name", "Älpha, Student"),
        ("submitted", "2030-01-31T23:59:00"),
        ("late", "yes"),
        ("penalty", "0.2"),
        ("attention", "x | y"),
    ]


def test_a_fault_of_the_grader_leaves_the_scores_empty():
    [row] = table(FinalGrade(Student("101"), Result(), "grader fault", {"a": None}, None, 3))
    assert (row["total"], row["a"], row["max"], row["late"]) == ("", "", "3", "")


def test_rows_are_sorted_by_student():
    rows = table(graded(Student("b"), {}), graded(Student("a"), {}))
    assert [row["student"] for row in rows] == ["a", "b"]


def test_a_question_named_like_a_column_hides_nothing():
    [row] = table(graded(Student("a"), {"total": 2, "penalty": 3}, 4.5, penalty=0.5))
    assert (row["total"], row["total (question)"]) == ("4.5", "2")
    assert (row["penalty"], row["penalty (submission)"]) == ("3", "0.5")


@pytest.mark.parametrize("text", ["=1+1", " @A1", "-1+1", "a;=1+1", "a\r=1+1", "a\n+1"])
@pytest.mark.parametrize("separator", ",;")
def test_no_text_becomes_a_formula_whichever_separator_excel_expects(text, separator):
    data = grades_csv([], [graded(Student(text, name=text), {}, attention=(text,))])
    rows = list(csv.reader(io.StringIO(data.decode(), newline=""), delimiter=separator))
    assert len(rows) == 2
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in rows[1])
