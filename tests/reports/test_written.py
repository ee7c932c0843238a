import csv
import io
from types import SimpleNamespace

import pytest

from grader.errors import UsageError
from grader.records.results import FinalGrade, Mark, Result
from grader.records.work import Student
from grader.reports.written import WrittenMark, marking_sheet, read_marks

QUESTIONS = [SimpleNamespace(name="code", points=3), SimpleNamespace(name="why", points=2)]
ANSWER = 'θ is "small";\n- so,\tno'


def standing(id, answer=ANSWER, score=None, remark="", verdict="written"):
    marks = (Mark("code", "", "correct", 3, 3), Mark("why", "", verdict, 0, 2, answer=answer))
    scores = {"code": 3, "why": score}
    return FinalGrade(Student(id), Result(marks), "incomplete", scores, None, 5, 0, {"why": remark})


def opened(standings, questions=QUESTIONS):
    text = marking_sheet(questions, standings).decode("utf-16")
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter="\t"))


def saved(rows, separator=",", encoding="utf-8"):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode(encoding, "replace")


def test_the_sheet_has_a_row_for_each_written_answer():
    [row] = opened([standing("a"), standing("b", verdict="not attempted")])
    assert (row["student"], row["question"], row["answer"]) == ("a", "why", ANSWER)
    assert (row["max"], row["score"], row["comment"]) == ("2", "", "")


def test_an_untouched_row_undoes_no_later_mark_and_an_edited_one_is_known_as_stale():
    first, second = opened([standing("a", score=1.5, remark="- thin"), standing("b")])
    now = [standing("a", score=2), standing("b", score=0)]
    assert read_marks(saved([first, second | {"score": "1"}]), QUESTIONS, now) == [
        WrittenMark("b", "why", 1, "", is_stale=True)
    ]


def test_nothing_in_the_sheet_is_a_formula_a_date_or_too_long_for_a_cell():
    [row] = opened([standing("=A1", "=1+1" * 10_000, score=1.5)])
    assert (row["student"], row["answer"][:5], row["score"]) == ("'=A1", "'=1+1", "'1.5")
    assert len(row["answer"]) < 32_767
    assert "Cut short" in row["answer"]


@pytest.mark.parametrize(
    ("separator", "encoding", "mark"),
    [(",", "utf-8-sig", "."), (";", "cp1252", ","), ("\t", "utf-16", ",")],
)
def test_marks_find_their_students_after_excel_has_mangled_and_sorted(separator, encoding, mark):
    mangled = {"007": "7", "7": "7", "1234567890123456": "1.23457E+15", "1-2": "02-Jan"}
    standings = [standing(id) for id in mangled]
    rows = [
        row
        | {"student": mangled[row["student"]], "score": f"1{mark}{n}", "comment": "Très\r\nbien"}
        for n, row in enumerate(opened(standings))
    ]
    assert read_marks(saved(rows[::-1], separator, encoding), QUESTIONS, standings) == [
        WrittenMark(id, "why", float(f"1.{n}"), "Très\nbien") for n, id in enumerate(mangled)
    ]


def test_a_mark_is_never_applied_to_an_answer_that_has_changed():
    first, second = opened([standing("a"), standing("b")])
    now = [standing("a"), standing("b", "Second thoughts.")]
    first["score"] = "1"
    assert read_marks(saved([first, second]), QUESTIONS, now) == [WrittenMark("a", "why", 1, "")]
    with pytest.raises(UsageError, match=r"Row 3 .* changed \(b, why\)"):
        read_marks(saved([first, second | {"score": "2"}]), QUESTIONS, now)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        *(({"score": bad}, "from 0 to 2") for bad in ("2.01", "-1", "good", "nan", "01. Mai")),
        ({"score": "1", "key": ""}, "no written answer"),
        ({"score": "1", "comment": "#NAME?"}, "formula"),
    ],
)
def test_a_bad_row_is_refused_by_number(cells, cause):
    standings = [standing("a"), standing("b")]
    first, second = opened(standings)
    with pytest.raises(UsageError, match=f"Row 3 .*{cause}"):
        read_marks(saved([first, second | cells]), QUESTIONS, standings)


def test_a_repeated_row_counts_once_and_must_agree():
    standings = [standing("a")]
    row = opened(standings)[0] | {"score": "1"}
    assert len(read_marks(saved([row, row]), QUESTIONS, standings)) == 1
    with pytest.raises(UsageError, match="differently"):
        read_marks(saved([row, row | {"score": "2"}]), QUESTIONS, standings)


def test_the_maximum_as_shown_is_full_marks():
    questions, standings = [SimpleNamespace(name="why", points=2 / 3)], [standing("a")]
    [row] = opened(standings, questions)
    [mark] = read_marks(saved([row | {"score": row["max"]}]), questions, standings)
    assert mark.score == 2 / 3
