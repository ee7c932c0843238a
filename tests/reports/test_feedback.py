import io
from datetime import datetime
from typing import get_args
from unittest import mock

import pytest
from msgspec.structs import replace

from grader.records.results import Decision, Shown, Verdict
from grader.records.suite import Written
from grader.reports.feedback import feedback_page
from grader.reports.pages import environment, page_name
from tests.reports.reading import PHONE, overflows, unfold, words
from tests.reports.synthetic_class import (
    FAILURE,
    HINT,
    HOSTILE,
    QUESTIONS,
    faulted,
    hostile,
    mark,
    question,
    standing,
)

MAP = QUESTIONS[2]


def page_of(student, questions=QUESTIONS):
    return feedback_page("Coin", questions, student)


@pytest.mark.parametrize("student", ["1234", "student-01", "a.b@example.edu", "Étudiant Alpha"])
def test_an_ordinary_id_names_its_page(student):
    assert page_name(student) == f"{student}.html"


def test_odd_ids_get_safe_names_of_their_own():
    odd = ["", ".", "..", "../up", "a/b", "a\\b", "a:b", "a\nb", "a\n", "-rf", "NUL", "con.txt"]
    odd += ["x" * 300, "x" * 301, "é" * 150, "\udc80", "\udc81", HOSTILE]
    odd += [page_name("a/b").removesuffix(".html")]
    names = [page_name(student) for student in odd]
    assert len(set(names)) == len(odd)
    for name in names:
        assert len(name) < 70
        assert name.isascii() and name[0].isalnum()
        assert name.removesuffix(".html").replace("-", "").replace("~", "").isalnum()


def test_a_wrong_answer_shows_the_call_both_values_and_the_hint():
    failure = replace(FAILURE, traceback="ValueError: no", printed="checking")
    text = words(page_of(standing("s", mark(MAP, 0.5, hint=HINT, failure=failure))))
    for part in ("7.5 / 10", "2.5 / 5", "Wrong answer", failure.call, failure.problem, HINT):
        assert part in text
    for part in ("Expected 0.6", "Your code gave 0.571429", "ValueError: no", "checking"):
        assert part in text


def test_students_with_the_same_mark_never_get_each_others_score_or_remark():
    wrong = mark(MAP, 0)
    appealed = standing("a", wrong, scores={"coin_map": 4}, remarks={"coin_map": "Upheld."})
    pages = [words(page_of(s)) for s in (appealed, standing("b", wrong), appealed)]
    assert [("4 / 5" in page, "Upheld." in page) for page in pages] == [
        (True, True),
        (False, False),
        (True, True),
    ]


def test_a_template_cache_that_cannot_be_used_is_done_without(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert "<html" in environment.__wrapped__().get_template("page.html").render()


@pytest.fixture
def compiled(tmp_path, monkeypatch):
    """The file in which the cache holds page.html."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    environment.__wrapped__().get_template("page.html")
    [file] = (tmp_path / "grader").iterdir()
    return file


def is_compiled_again():
    jinja = environment.__wrapped__()
    with mock.patch.object(jinja, "compile", wraps=jinja.compile) as compile_:
        assert "<html" in jinja.get_template("page.html").render()
    return compile_.called


@pytest.mark.parametrize("length", [0, 15, 25, 200])
def test_a_cached_template_that_was_cut_short_is_compiled_again(compiled, length):
    compiled.write_bytes(compiled.read_bytes()[:length])
    assert is_compiled_again()
    assert not is_compiled_again()


@pytest.mark.parametrize("mode", [0o770, 0o707])
def test_no_template_is_loaded_from_a_folder_that_others_can_write(compiled, mode):
    compiled.parent.chmod(mode)
    assert is_compiled_again()


def test_no_template_is_loaded_from_another_users_folder(compiled, monkeypatch):
    monkeypatch.setattr("os.geteuid", lambda: compiled.stat().st_uid + 1)
    assert is_compiled_again()


@pytest.mark.parametrize("module", ["jinja2", "grader.reports.pages"])
def test_an_upgrade_has_the_templates_compiled_again(compiled, tmp_path, monkeypatch, module):
    (tmp_path / "newer.py").touch()
    monkeypatch.setattr(f"{module}.__file__", str(tmp_path / "newer.py"))
    assert is_compiled_again()


def test_backticks_in_a_hint_mark_code():
    page = page_of(standing("s", mark(MAP, 0, hint="Is `a < b` here?")))
    assert "Is <code>a &lt; b</code> here?" in page


def test_every_verdict_has_words_of_its_own():
    verdicts = get_args(Verdict)
    pages = {words(page_of(standing("s", mark(MAP, 0, verdict=v)))) for v in verdicts}
    assert len(pages) == len(verdicts)


def test_a_student_learns_whether_the_self_check_could_have_caught_it():
    public = mark(MAP, 0, failure=replace(FAILURE, public=True))
    assert "example from the handout" in page_of(standing("s", public))
    assert "passes the handout's" in page_of(standing("s", mark(MAP, 0, public_passed=True)))


def test_what_is_meant_for_staff_is_never_shown():
    flagged = standing(
        "s",
        mark(MAP, 0, flag="SECRET", misconception="SECRET", fingerprint="SECRET"),
        result={"flags": ("SECRET",)},
        status="flagged",
        attention=("SECRET",),
    )
    for student in flagged, faulted("s", "SECRET"):
        assert "SECRET" not in page_of(student)
        assert "flag" not in page_of(student)


def test_a_grader_fault_does_not_read_as_a_zero():
    text = words(page_of(faulted("s")))
    assert "No score yet" in text and "not your fault" in text
    assert "/ 10" not in text


def test_an_unreadable_submission_says_why():
    unreadable = {"marks": (), "unreadable": "It is a PDF."}
    student = standing("s", result=unreadable, status="unreadable", scores={}, total=0)
    assert "could not be read It is a PDF." in words(page_of(student))


def test_a_total_set_by_staff_says_so_and_asks_for_nothing_more():
    unreadable = {"marks": (), "unreadable": "It is a PDF."}
    waiting = standing("s", result=unreadable, status="unreadable", scores={}, total=None)
    assert "tell the course staff" in words(page_of(waiting))
    decisions = {"": Decision("override", 7, "Marked on paper.", "A", datetime(2030, 1, 1))}
    settled = replace(waiting, total=7, decisions=decisions, remarks={"": "Marked on paper."})
    text = words(page_of(settled))
    assert "The course staff set your total. Marked on paper." in text
    assert "tell the course staff" not in text


def test_an_unmarked_written_answer_leaves_the_score_open():
    essay = question("essay", written=Written())
    student = standing("s", mark(essay, 0, verdict="written", failure=None, answer="Because."))
    scores = student.scores | {"essay": None}
    student = replace(student, status="incomplete", scores=scores, total=None, maximum=12)
    text = words(page_of(student, (*QUESTIONS, essay)))
    for part in ("10 / 12 so far", "not final", "Waiting to be marked", "Because."):
        assert part in text


def test_overrides_and_lateness_are_explained():
    student = standing("s", mark(MAP, 0), penalty=1.5, total=8.5)
    remarks = {"coin_map": "Appeal upheld.", "": "See me."}
    student = replace(student, scores=student.scores | {"coin_map": 5}, remarks=remarks)
    text = words(page_of(student))
    for part in ("8.5 / 10", "5 / 5", "set by the course staff", "−1.5", *remarks.values()):
        assert part in text


def test_tables_are_tables_and_long_things_start_folded(visit):
    table = Shown("{'H': 0.5}", (("key", "value"), ("'H'", "0.5")))
    failure = replace(FAILURE, call="f([1, …])", full_call="f([1, 0])", expected=table)
    files = {"notes": ("Cell 3 failed.",), "unused": ("a.txt",)}
    page = visit(page_of(standing("s", mark(MAP, 0, failure=failure), result=files)))
    assert page.locator("th, td").all_inner_texts() == ["key", "value", "'H'", "0.5"]
    assert "Cell 3 failed." in page.inner_text("body")
    folded = ("f([1, 0])", "a.txt")
    assert not any(part in page.inner_text("body") for part in folded)
    unfold(page)
    assert all(part in page.inner_text("body") for part in folded)


def test_a_figure_is_shown_and_anything_else_posing_as_one_does_nothing(visit):
    from matplotlib.figure import Figure

    Figure((1, 1), dpi=20).savefig(png := io.BytesIO())
    svg = b"<svg xmlns='http://www.w3.org/2000/svg' onload='alert(1)' width='9' height='9'/>"
    drawn = mark(MAP, 0, verdict="written", failure=None, figures=(png.getvalue(), svg))
    page = visit(page_of(standing("s", drawn)))
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [20, 0]


def test_a_long_number_in_a_table_fits_a_phone(visit):
    failure = replace(FAILURE, expected=Shown("", (("key", "value"), ("'H'", str(2**200)))))
    page = visit(page_of(standing("s", mark(MAP, 0, failure=failure))), PHONE)
    assert page.locator(".scroll").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_one_click_selects_the_call(visit):
    page = visit(page_of(standing("s", mark(MAP, 0))))
    page.get_by_text(FAILURE.call).click()
    assert page.evaluate("getSelection().toString()").strip() == FAILURE.call


def test_hostile_text_stays_text_and_fits_a_phone(visit):
    page = visit(feedback_page(HOSTILE, QUESTIONS, hostile()), PHONE)
    unfold(page)
    assert page.locator("script, img").count() == 0
    assert page.inner_text("h1") == HOSTILE
    assert page.inner_text(".call").startswith(HOSTILE)
    assert not overflows(page)
