"""The app as markers use it: a real server, and a real browser driven mostly by keyboard."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from benchmarks.marking import serving
from tests.gradebook.sums import COURSE
from tests.reports.reading import PHONE, overflows, unfold, words
from tests.reports.synthetic_class import HOSTILE
from tests.support import grades, wait_until
from tests.web.conftest import DOUBLES, NASTY, source


def press(page, key):
    """Press a key that leads to a page, and wait for it."""
    with page.expect_navigation():
        page.keyboard.press(key)


def click(page, selector):
    with page.expect_navigation():
        page.click(selector)


def type_in(page, shortcut, text):
    page.keyboard.press("Escape")
    page.keyboard.press(shortcut)
    page.keyboard.type(text)


def column(results, name):
    return {student: row[name] for student, row in grades(results).items() if student.isalpha()}


def feedback(results, student):
    return words((results / "feedback" / f"{student}.html").read_text())


def test_two_markers_mark_by_group_through_a_conflict_a_restart_and_a_regrade(
    results, open_link, grader, tmp_path
):
    with serving(results, "--name", "Marker A") as link:
        first = open_link(link)
        assert "token" not in first.url
        click(first, "nav :text('Markers')")
        first.fill("label [name=name]", "Marker B")
        press(first, "Enter")
        second = open_link(first.inner_text("code.call"))
        assert second.locator("nav :text('Markers')").count() == 0

        press(first, "h")
        press(first, "1")
        assert first.inner_text("#answer h2") == "wrong 3 students"
        assert DOUBLES in first.inner_text("#answer .code")
        assert "total([1, 2])" in first.inner_text("#answer")
        press(second, "1")
        assert second.url != first.url, "each marker is sent to different answers"
        second.goto(largest := first.url)
        assert "Marker A has this open too" in second.inner_text("#answer")

        type_in(first, "s", "lots")
        first.keyboard.press("Enter")
        expect(first.locator("#decision .problem").first).to_contain_text("not a number")
        type_in(first, "s", "1")
        press(first, "Enter")
        assert first.url != largest

        type_in(second, "s", "2,5")
        type_in(second, "c", "You count each number twice.")
        press(second, "Enter")
        assert "Not saved. Marker A decided this" in second.inner_text("#decision")
        assert "Given 1 by Marker A" in second.inner_text("#decision")
        assert second.input_value("[name=comment]") == "You count each number twice."

    assert column(results, "total (question)")["bo"] == "1"
    with serving(results, "--name", "Marker A", "--port", str(urlsplit(link).port)) as again:
        assert again == link
        press(second, "Enter")  # on the page from before the restart, having seen the other mark
        first.goto(largest)
        assert "Given 2.5 by Marker B" in first.inner_text("#decision")
        unfold(first)
        assert "@total.misconception(credit=0.625)" in first.inner_text("#misconception")
        click(first, "#members form:has-text('dee') button")
        assert "dee, taken out of a group" in first.inner_text("#answer h2")
        wait_until(lambda: column(results, "total (question)")["dee"] == "0")

        (tmp_path / "gus.py").write_text(source("sum(2 * n for n in numbers)"))
        grader("grade", "sums", "gus.py", "--out", results, "--course", COURSE, "--seed", 1)
        first.goto(largest)
        assert first.inner_text("#answer h2") == "wrong 3 students"
        scores = column(results, "total (question)")
        assert [scores[s] for s in ("bo", "cy", "gus", "dee")] == ["2.5", "2.5", "2.5", "0"]
        assert "You count each number twice." in feedback(results, "gus")
        click(first, "button:text('Undo')")
    assert column(results, "total (question)")["bo"] == "0"
    history = (results / "history.csv").read_text()
    assert "Marker A" in history and "Marker B" in history


def test_marking_by_hand_with_rubric_items_reaches_every_output(
    results, open_link, grader, tmp_path
):
    with serving(results) as link:
        page = open_link(link)
        press(page, "3")
        assert "Why is an empty sum 0?" in page.inner_text("main")
        assert page.locator("#answer mfrac, #answer strong").count() == 2
        assert "0 of 6 students marked" in page.inner_text("main header")

        type_in(page, "c", "Good start.")
        type_in(page, "r", "No example")
        page.keyboard.press("Tab")
        page.keyboard.type("-0.5")
        press(page, "Enter")
        assert page.input_value("[name=comment]") == "Good start.", "a draft outlives other saves"
        page.keyboard.press("r")
        expect(page.locator("#items [name=text]").last).to_be_focused()
        page.keyboard.press("Escape")
        page.keyboard.press("1")
        assert page.inner_text("output") == "1.5"
        press(page, "Enter")
        assert "3 of 6 students marked" in page.inner_text("main header")

        assert "dee" in page.text_content("#members")
        press(page, "a")
        assert "dee" not in page.text_content("#members")
        page.keyboard.press("1")
        press(page, "Enter")
        unfold(page)
        page.fill("#items [name=points]", "-1")
        press(page, "Enter")
        press(page, "Enter")
        assert "3 of 3 answers marked" in page.inner_text("main")

    assert column(results, "why") == dict.fromkeys(["ann", "bo", "cy", "dee", "eve"], "1") | {
        "fay": ""
    }
    assert "No example (-1) Good start." in feedback(results, "ann")
    (tmp_path / "lms.csv").write_text(
        "Student,ID,SIS User ID,Section,sums (1)\n    Points Possible,,,,7\nAnn,1,ann,A,\n"
    )
    grader("export", "lms", results, "lms.csv", "--out", "filled.csv")
    assert "Ann,1,ann,A,6" in (tmp_path / "filled.csv").read_text()


def test_a_student_page_and_the_queue_settle_what_needs_a_person(
    results, open_link, grader, tmp_path
):
    (changed := tmp_path / "bo.py").write_text(source())
    grader("late", results, "--due", "2030-02-01 12:00", "--zone", "UTC", "--per-day", 10)
    with serving(results, "--name", "Marker A") as link:
        page = open_link(link)
        press(page, "/")
        expect(page.get_by_label("Search students")).to_be_focused()
        page.keyboard.type("BO")
        press(page, "Enter")
        click(page, "tbody a")
        bo = page.url
        for line, text in (4, "Not saved yet"), (2, "Why twice?"):
            page.click(f"[aria-label='Comment on line {line}']")
            page.keyboard.type(text)
        press(page, "Enter")
        assert page.locator("#code textarea").last.input_value() == "Not saved yet"
        for name, score in ("total", "3"), ("why", "2"):
            unfold(page)
            card = page.locator(f".answer:has(h2:text-is('{name}'))")
            card.locator("[name=score]").fill(score)
            card.locator("[name=reason]").fill("Appeal upheld")
            press(page, "Enter")
        page.fill(".notice [name=time]", "2030-02-04 11:00")
        press(page, "Enter")
        page.fill("#total [name=time]", "2030-02-03 12:00")
        press(page, "Enter")
        assert page.inner_text("main header .total") == "5.4 / 7"
        assert "Override total 0 → 3 Appeal upheld Marker A" in page.inner_text("#history")

        press(page, "q")
        unreadable = page.locator("section:has-text('Ask for the right file')")
        unreadable.locator("[name=score]").fill("4")
        unreadable.locator("[name=reason]").fill("Marked on paper.")
        press(page, "Enter")
        click(page, "section:has(h2:has-text('ann')) button:has-text('Dismiss')")
        assert page.locator("main h2").all_inner_texts()[1:] == ["cy", "dee", "eve"]
        grader("grade", "sums", changed, "--out", results, "--course", COURSE)
        page.goto(bo)
        assert "On earlier work: bo.py, line 2" in page.inner_text("#code")
    assert f"line 2 return {DOUBLES} Why twice?" in feedback(results, "bo")
    assert "The course staff set your total. Marked on paper." in feedback(results, "fay")


def test_hostile_text_stays_text_on_every_page_and_fits_a_phone(results, open_link):
    with serving(results, "--name", HOSTILE[:60]) as link:
        page = open_link(link)
        page.set_viewport_size({"width": PHONE, "height": 700})
        shown = []
        for path in (
            "",
            "queue",
            "markers",
            "students",
            f"students?search={HOSTILE}",
            "student?id=<img src=x onerror=alert(1)>",
            "mark?question=total&student=<img src=x onerror=alert(1)>",
            "mark?question=why&student=<img src=x onerror=alert(1)>",
        ):
            page.goto(link.partition("?")[0] + path)
            unfold(page)
            assert page.locator("img, svg, main script, main [href^=j], math [href]").count() == 0
            assert not overflows(page), path
            shown.append(page.inner_text("main"))
    assert NASTY in shown[-3] and all("<script>alert(1)</script>" in text for text in shown[-3:])
