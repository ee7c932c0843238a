"""Decisions on groups, from several markers at once, through the real engine."""

import json
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from grader.errors import Conflict
from grader.gradebook import decisions, queries
from grader.gradebook.store import open_gradebook
from grader.records.behaviour import describe
from grader.reports import folder
from tests.cli.classes import write_class
from tests.gradebook.sums import COURSE, SKIPS, fill_sheet, source
from tests.support import edit, grades

pytestmark = pytest.mark.usefixtures("landlock")
DOUBLES, RAISES = "2 * sum(numbers)", "sum(nombres)"
FAILS_ON_EDGE = "numbers[0] + sum(numbers[1:])"


@pytest.fixture
def course(tmp_path):
    return shutil.copytree(COURSE, tmp_path / "course")


@pytest.fixture
def grade(grader, tmp_path):
    def grade(course=COURSE, **sources):
        work = write_class(tmp_path / "class", **sources)
        grader("grade", "sums", work, "--out", "out", "--course", course, "--jobs", 1)

    return grade


@pytest.fixture
def book(grade):
    """It stays open while the tests grade."""
    totals = {"a": DOUBLES, "b": DOUBLES, "c": DOUBLES, "d": RAISES, "e": FAILS_ON_EDGE}
    grade(**{name: source(total) for name, total in totals.items()}, f=source(SKIPS, "Other."))
    with open_gradebook(Path("out"), author="Ann") as book:
        yield book


def largest(book, question="total"):
    return queries.groups(book, question, 0, 1)[0].key


def scores(book, question="total"):
    return [grade.scores[question] for grade in book.final_grades()]


def test_every_kind_of_wrong_answer_has_a_group(book):
    groups = queries.groups(book, "total", 0, 9)
    assert [group.size for group in groups] == [3, 1, 1, 1]
    assert {describe(group.mark) for group in groups[1:]} == {
        "raises NameError",
        "fails on the edge case: no numbers",
        "skips_the_first",
    }
    keys = [group.key for group in groups]
    assert [queries.rank(book, "total", key) for key in keys] == [0, 1, 2, 3]
    decisions.mark_group(book, "total", keys[1], 1)
    assert [queries.next_undecided(book, "total", key) for key in keys] == [
        keys[n] for n in (2, 2, 3, 0)
    ]
    assert queries.next_undecided(book, "total", skip=keys[:1]) == keys[2]
    assert queries.progress(book) == {"total": (4, 6, 3, 5), "base": (0,) * 4, "why": (2, 6, 2, 6)}


def test_a_decision_takes_in_late_work_spares_who_is_taken_out_and_can_be_undone(book, grade):
    key = largest(book)
    decisions.mark_group(book, "total", key, 1.5, "Why twice?")
    decisions.take_out(book, "b", "total")
    grade(g=source("sum(numbers + numbers)"))
    assert scores(book) == [1.5, 0, 1.5, 0, 3, 2, 1.5]
    assert [student.id for student in queries.members(book, "total", key, 1, 9)] == ["c", "g"]
    assert "Why twice?" in Path("out/feedback/g.html").read_text()
    decisions.put_back(book, "b", "total")
    assert scores(book)[1] == 1.5
    decisions.mark_group(book, "total", key, None)
    assert scores(book) == [0, 0, 0, 0, 3, 2, 0]
    assert queries.progress(book)["total"].students_left == 7


def test_a_decision_survives_new_cases_new_points_and_a_fault(book, grade, course, monkeypatch):
    key = largest(book)
    decisions.mark_group(book, "total", key, 1)
    decisions.mark_alone(book, "b", "total", 2, "")
    edit(course / "solutions/sums/rubric.py", "[5, 7, 9]", "[5, 7, 11]")
    edit(course / "solutions/sums/rubric.py", "points=4", "points=8")
    with monkeypatch.context() as patch, pytest.raises(AssertionError, match="grader fault"):
        patch.setattr("grader.grading.feedback.incorrect", lambda *_, **__: 1 / 0)
        grade(course)
    grade(course, g=source(DOUBLES))
    assert largest(book) != key
    assert scores(book) == [2, 4, 2, 0, 6, 4, 2]


def test_a_decision_gives_way_when_the_tests_come_to_give_more(book, grade, course):
    decisions.mark_group(book, "total", largest(book), 1)
    edit(course / "solutions/sums/rubric.py", "sum(numbers[1:])", DOUBLES)
    grade(course)
    assert scores(book)[:3] == [2, 2, 2]


def test_identical_answers_are_marked_once_and_an_item_changes_for_everyone(book):
    vague = decisions.set_item(book, "why", "Vague", -0.5)
    for group in queries.groups(book, "why", 0, 9):
        decisions.mark_group(book, "why", group.key, 2, items=[vague])
    assert scores(book, "why") == [1.5] * 6
    decisions.set_item(book, "why", "Too vague", -1, vague)
    decisions.comment(book, "a", "a.py", None, 2, "No need to double.")
    folder.refresh(book)
    assert [row["why"] for row in grades("out").values()] == ["1"] * 6
    assert ",written,,why,0,1.5,,Ann," in Path("out/history.csv").read_text()
    assert "Too vague" in Path("out/feedback/f.html").read_text()
    assert book.final_grade("a").comments[0].code == f"    return {DOUBLES}"
    decisions.set_item(book, "why", "", None, vague)
    assert (scores(book, "why"), queries.items(book, "why")) == ([2] * 6, [])


def test_a_decision_on_a_stale_view_is_refused(book, grade):
    with open_gradebook(Path("out"), author="Bo", seen=book.revision()) as stale:
        decisions.mark_group(book, "why", largest(book, "why"), 2, "Good.")
        with pytest.raises(Conflict, match=r"Ann .*2, Good\."):
            decisions.mark_group(stale, "why", largest(book, "why"), 0)
        grade(a=source())
        with pytest.raises(Conflict, match="New work"):
            decisions.override(stale, "a", "total", 1, "Appeal")
        decisions.override(stale, "b", "total", 1, "Appeal")
    assert [(e.author, e.after) for e in book.history("b")] == [("Ann", 2), ("Bo", 1)]


def test_a_score_typed_before_the_points_changed_is_refused(book):
    suite = book.finished_suite()
    with open_gradebook(Path("out"), seen=book.revision()) as stale:
        book.use_suite(replace(suite, questions=[replace(q, points=9) for q in suite.questions]))
        with pytest.raises(Conflict, match="points changed"):
            decisions.override(stale, "a", "total", 4, "Full marks")


def test_a_groups_mark_clears_no_members_flag_but_a_mark_of_their_own_does(book):
    record = book.record("a")
    first, *others = record.result.marks
    flagged = replace(record.result, marks=(replace(first, flag="Look"), *others))
    book.save(record._replace(result=flagged), "")
    decisions.mark_group(book, "total", largest(book), 1)
    assert "total: Look." in book.final_grade("a").attention
    decisions.mark_alone(book, "a", "total", 1, "")
    assert "total: Look." not in book.final_grade("a").attention


def test_a_flag_leaves_the_queue_when_dismissed_or_overridden(book, grade):
    grade(x="x = 1", y="y = 1")
    [(_, concern), _] = queries.queue(book, 0, 9)
    decisions.dismiss(book, "x", concern)
    decisions.override(book, "y", "total", 1, "On paper")
    assert queries.queue_length(book) == 0
    grade(x="x = 2")
    assert [grade.student.id for grade, _ in queries.queue(book, 0, 9)] == ["x"]


def test_a_second_markers_sheet_undoes_nothing_unasked(book, grader):
    first, second = Path("first.csv"), Path("second.csv")
    decisions.mark_alone(book, "a", "why", 0, "Draft")
    grader("export", "written", "out", "--out", first)
    fill_sheet(first, second, b=(0, ""), c=(1, ""))
    fill_sheet(first, a=(2, "Good."), b=(2, ""))
    grader("mark", "out", first)
    assert "b, why: 2 by first.csv, 0 here" in grader("mark", "out", second).out
    assert scores(book, "why")[:4] == [2, 2, 1, None]
    fill_sheet(first, a=(1.5, "Fair."))
    grader("mark", "out", first)
    grader("mark", "out", second, "--overwrite")
    assert scores(book, "why")[:4] == [1.5, 0, 1, None]


def test_reading_a_notebooks_prose_too_does_not_make_it_new_work(grader, grade, course, tmp_path):
    cells = [("markdown", "Mine."), ("code", source(DOUBLES))]
    notebook = json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in cells]})
    (tmp_path / "class").mkdir()
    for name in "ab":
        (tmp_path / f"class/{name}.ipynb").write_text(notebook)
    edit(course / "solutions/sums/rubric.py", "@written(points=2)", "")
    grade(course)
    grader("override", "out", "a", 1, "--question", "total", "--reason", "Appeal")
    mailed = write_class(tmp_path / "mail", b=source()) / "b.py"
    grader("grade", "sums", mailed, "--out", "out", "--course", course)
    grade()
    assert [row["total (question)"] for row in grades("out").values()] == ["1", "4"]
    assert "New work" not in grades("out")["a"]["attention"]
    grade(course)
    assert [row["total (question)"] for row in grades("out").values()] == ["1", "4"]


def test_a_written_question_added_later_is_no_zero_for_stored_notebooks(grader, course, tmp_path):
    def grade(path):
        grader("grade", "sums", path, "--out", "out", "--course", course, "--jobs", 1)
        return grades("out")["a"]

    cells = [("markdown", "Adding zero changes nothing."), ("code", source().partition("why")[0])]
    notebook = json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in cells]})
    for name in "ab":
        (tmp_path / f"{name}.ipynb").write_text(notebook)
    edit(course / "solutions/sums/rubric.py", "@written(points=2)", "# written")
    grade("a.ipynb")
    edit(course / "solutions/sums/rubric.py", "# written", "@written(points=2)")
    row = grade("b.ipynb")
    assert (row["why"], row["total"]) == ("", "")
    assert "stored without its text" in row["attention"]
    assert "stored without" not in grade("a.ipynb")["attention"]
    assert "Adding zero changes nothing." in Path("out/feedback/a.html").read_text()


def test_a_module_from_the_handout_is_no_sign_of_copying(grader, course, tmp_path):
    given = "".join(
        f"def f{n}(x):\n    return [x * {n} - y for y in x[{n}:] if y]\n" for n in (1, 2)
    )
    given += (
        "def g(table):\n    return sorted(table.items(), key=lambda item: (-item[1], item[0]))\n"
    )
    (course / "assignments/sums/tools.py").write_text(given)
    (tmp_path / "class").mkdir()
    for name in "abcdef":
        project = write_class(tmp_path / "class" / name, sums=source())
        if name in "ab":
            write_class(project, tools=given)
    grader("grade", "sums", "class", "--out", "out", "--course", course, "--jobs", 1)
    assert "0 pairs" in grader("similar", "out").out


def test_a_file_that_many_hand_in_is_stored_once(grader, tmp_path):
    data = bytes(range(256)) * 4000
    (tmp_path / "class").mkdir()
    for name in "abcde":
        project = write_class(tmp_path / "class" / name, sums=f"{source()}# {name}")
        (project / "data.csv").write_bytes(data)
    grader("grade", "sums", "class", "--out", "out", "--course", COURSE, "--jobs", 1)
    assert Path("out/gradebook.sqlite").stat().st_size < 2 * len(data)
    with open_gradebook(Path("out")) as book:
        assert book.work(book.record("e").work_hash).files == {"data.csv": data}


def test_a_sheet_from_before_the_points_changed_is_scaled(book, grader, grade, course):
    grader("export", "written", "out", "--out", "sheet.csv")
    fill_sheet(Path("sheet.csv"), a=(2, ""), f=(0.5, ""))
    edit(course / "solutions/sums/rubric.py", "points=2", "points=10")
    grade(course)
    grader("mark", "out", "sheet.csv")
    assert scores(book, "why") == [10, None, None, None, None, 2.5]


def test_an_undone_mark_does_not_return_with_the_old_cases(book, grade, course):
    rubric, old, new = course / "solutions/sums/rubric.py", "[5, 7, 9]", "[5, 7, 10]"
    decisions.mark_group(book, "total", largest(book), 3)
    edit(rubric, old, new)
    grade(course)
    decisions.mark_group(book, "total", largest(book), None)
    tested = scores(book)
    edit(rubric, new, old)
    grade(course)
    assert scores(book) == tested
    assert queries.groups(book, "total", 0, 1)[0].size == 3


def test_a_changed_mark_keeps_its_group_when_the_old_cases_return(book, grade, course):
    rubric, old, new = course / "solutions/sums/rubric.py", "[5, 7, 9]", "[5, 7, 10]"
    decisions.mark_group(book, "total", largest(book), 3)
    edit(rubric, old, new)
    grade(course)
    decisions.mark_group(book, "total", largest(book), 1)
    edit(rubric, new, old)
    grade(course, a2=source(DOUBLES))
    assert scores(book)[:4] == [1, 1, 1, 1]
