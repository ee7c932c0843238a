from datetime import datetime

import pytest
from msgspec.structs import replace

from grader.cli.summary import print_questions
from grader.records.results import Decision
from grader.records.suite import Suite
from grader.reports.feedback import feedback_page
from grader.reports.pages import page_name
from grader.reports.report import deciles, report_page, tally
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
    whole_class,
)
from tests.support import script

LIKELIHOOD, MLE, MAP = QUESTIONS
MEAN = mark(MAP, 0.5, misconception="posterior_mean", fingerprint="a", hint=HINT)
CLASS = [
    standing("s1", name="Étudiant Alpha"),
    standing("s2", MEAN, mark(MLE, 0, misconception="counts_tails")),
    standing("s3", MEAN, mark(LIKELIHOOD, 0, fingerprint="b", diagnosis="returned None")),
    standing("s4", mark(MAP, 0, fingerprint="b")),
    standing("s10", mark(MAP, 0, fingerprint="b"), penalty=1, total=4),
    faulted("s11"),
]


def report(standings=CLASS, unattributed=()):
    return report_page("Coin", QUESTIONS, standings, unattributed)


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def listed(page):
    return texts(page, "#students td > a")


def test_a_grader_fault_is_left_out_of_the_figures():
    text = words(report())
    assert "6 1 without a total" in text
    assert "Mean5.8 / 10" in text and "Median5 / 10" in text
    assert "coin_map 20% 2 / 5" in text


def test_only_full_marks_reach_the_last_column():
    totals = [0, 0.99, 1, 2.9999999999, 9.99, 10, 11, None]
    bands = deciles([standing("s", total=total) for total in totals])
    assert bands == [[0, 1], [2], [], [3], [], [], [], [], [], [4], [5, 6]]


def test_a_pass_rate_of_100_percent_means_everyone():
    nearly = [standing("s")] * 999 + [standing("t", mark(MAP, 0))]
    text = words(report(nearly))
    assert "likelihood 100%" in text and "coin_map >99%" in text


@pytest.mark.parametrize("standings", [[], [faulted("s")]])
def test_a_class_without_scores_has_a_report(visit, standings):
    assert "Nobody has a total yet" in visit(report(standings)).inner_text("body")


def test_the_report_counts_and_ranks_what_went_wrong(visit):
    page = visit(report(unattributed=["stray.py"]))
    assert texts(page, ".histogram a") == ["2", "2", "1"]
    assert texts(page, "#mistakes h3, #mistakes li") == [
        "likelihood 1 student",
        "returned None 1 student 17%",
        "coin_mle 1 student",
        "counts tails 1 student 17%",
        "coin_map 4 students",
        f"posterior mean {HINT} 2 students 33%",
        "wrong 2 students 33%",
    ]
    unfold(page)
    assert FAILURE.call in page.inner_text("#mistakes")
    fault, stray = texts(page, "#attention li, #attention pre")
    assert fault.startswith("the disk is full") and "grader grade" in fault and stray == "stray.py"


def test_every_lost_mark_is_in_exactly_one_group(visit, capsys):
    kinds = {
        40: mark(MAP, 0.75, verdict="wrong on an edge case", edge="no flips"),
        30: mark(MAP, 0, verdict="raised an error", error="NameError"),
        5: MEAN,
        4: mark(MAP, 0, verdict="timed out"),
        3: mark(MAP, 0, verdict="crashed"),
        2: mark(MAP, 0, verdict="not attempted"),
    }
    class_ = [standing("s", kind) for count, kind in kinds.items() for _ in range(count)]
    class_ += [standing("s", mark(MAP, 0, fingerprint=text)) for text in "abc"]
    class_ += [standing("lowered", scores={"coin_map": 1}), standing("right"), faulted("s")]
    class_ += [standing("raised", MEAN, scores={"coin_map": 5})]
    found = tally(MAP, class_)
    assert [len(mistake.students) for mistake in found.mistakes] == [*kinds, 1, 1, 1, 1]
    assert sorted(n for mistake in found.mistakes for n in mistake.students) == [*range(88)]

    counts = texts(visit(report(class_)), "#mistakes li > div > a")
    assert [int(count.split()[0]) for count in counts] == [*kinds, 4]
    print_questions(Suite("coin", questions=(MAP,)), class_)
    assert " ".join(capsys.readouterr().out.split()).endswith(
        "40 fails on the edge case: no flips 30 raises NameError 5 posterior_mean "
        "13 in 7 more groups"
    )


def test_the_table_says_who_set_a_score_and_why(visit):
    decision = Decision("override", 4, "Appeal upheld", "Marker A", datetime(2030, 1, 1))
    page = visit(report([standing("s", decisions={"coin_map": decision})]))
    assert "coin_map set to 4 by Marker A: Appeal upheld" in page.inner_text("#students")


def test_the_table_sorts_naturally_and_keeps_missing_scores_last(visit):
    page = visit(report())
    assert listed(page) == ["Étudiant Alpha", "s2", "s3", "s4", "s10", "s11"]
    page.get_by_role("button", name="Total").click()
    assert listed(page) == ["s10", "s2", "s4", "s3", "Étudiant Alpha", "s11"]
    page.get_by_role("button", name="Total").click()
    assert listed(page) == ["Étudiant Alpha", "s3", "s4", "s2", "s10", "s11"]


def test_search_ignores_case_accents_and_word_order(visit):
    page = visit(report())
    for query, found in ("ALPHA etud", ["Étudiant Alpha"]), ("late", ["s10"]), ("nobody", []):
        page.fill("#search", query)
        assert listed(page) == found


def test_a_count_lists_its_students(visit):
    page = visit(report())
    page.click("#mistakes li:has-text('posterior') > div a")
    assert listed(page) == ["s2", "s3"]
    page.click("#narrowed")
    assert len(listed(page)) == len(CLASS)


@pytest.mark.parametrize("student_id", ["Étudiant (2)", "javascript:a/b#c?%41"])
def test_a_row_links_to_the_feedback_and_the_code(visit, tmp_path, student_id):
    student = standing(student_id)
    path = tmp_path / "feedback" / page_name(student_id)
    path.parent.mkdir()
    path.write_text(feedback_page("Coin", QUESTIONS, student, script("x = 1")), encoding="utf-8")
    page = visit(report([student]))
    with page.expect_navigation():
        page.click("#students a:text-is('code')")
    assert page.get_by_text("x = 1").is_visible()
    assert page.inner_text(".kicker") == f"Feedback for {student_id}"


def test_ten_thousand_students_are_searchable_but_not_all_laid_out(visit):
    page = visit(report(whole_class(10_000)))
    assert page.locator("*").count() < 3000
    assert page.inner_text("#count") == "Showing 100 of 10,000"
    page.click("#more")
    assert page.inner_text("#count") == "Showing 600 of 10,000"
    page.fill("#search", "student-9999")
    assert listed(page) == ["student-9999"]


def test_back_returns_to_the_same_filter_and_order(visit, tmp_path):
    (tmp_path / "feedback").mkdir()
    (tmp_path / "feedback" / "s3.html").write_text("Feedback")
    page = visit(report())
    page.get_by_role("button", name="Student").click()
    page.click("#questions a:has-text('coin_map')")
    page.fill("#search", "graded")
    page.click("nav a")
    page.click("#students a:text('s3')")
    page.go_back()
    assert listed(page) == ["s10", "s4", "s3", "s2"]
    assert page.input_value("#search") == "graded"


def test_a_long_table_keeps_its_header_and_the_focus_and_prints_whole(visit):
    page = visit(report(whole_class(150)))
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert len(listed(page)) == 150
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    page.click("#more")
    assert page.inner_text(":focus") == "student-101"
    assert 0 <= page.locator("#students thead th").first.bounding_box()["y"] < 800


def test_seven_long_questions_fit_a_laptop(visit):
    questions = [question(f"posterior_log_likelihood_{n}") for n in range(7)]
    page = visit(report_page("Coin", questions, CLASS, ()), 1280)
    assert page.locator("#students .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_a_phone_keeps_a_name_whole(visit):
    page = visit(report([standing("s", name="Wolfeschlegelsteinhausen")]), PHONE)
    assert page.locator("#students td > a").evaluate("name => name.getClientRects().length") == 1


def test_hostile_text_stays_text_and_fits_a_phone(visit):
    questions = [replace(question, title=HOSTILE) for question in QUESTIONS]
    page = visit(report_page(HOSTILE, questions, [hostile(), hostile()], [HOSTILE]), PHONE)
    page.click("#attention a[data-students]")
    unfold(page)
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 2
    assert listed(page)[0].startswith(HOSTILE)
    assert not overflows(page)
