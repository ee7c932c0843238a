"""Grading from Canvas and posting back, against a stand-in for it on loopback."""

import itertools
from datetime import timedelta

import pytest
from flask import redirect, request

from grader.lms.canvas import http
from tests.cli.classes import COURSE, MISTAKEN, write_class
from tests.lms.canvas_server import DUE, TEST_STUDENT, TOKEN, CanvasServer
from tests.support import RIGHT, grades

pytestmark = pytest.mark.usefixtures("landlock")

FULL, PART = 20, 14.29  # 7 and 5 of the toy assignment's 7 points, out of Canvas's 20
LATE = ("late", "out", "--due", "2030-01-31 23:59:59", "--zone", "UTC", "--per-day", "10")


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(http, "sleep", taken.append)
    return taken


@pytest.fixture
def canvas(monkeypatch, pauses):
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    server = CanvasServer()
    yield server
    server.close()
    assert all(given is None for *_, given in server.store_requests), "the token left Canvas"


@pytest.fixture
def grade(grader, canvas):
    def run(address=canvas.address, status=0):
        return grader("grade", "toy", address, "--out", "out", "--jobs", 1, *COURSE, status=status)

    return run


@pytest.fixture
def post(grader):
    return lambda *options, status=0: grader("post", "out", "--yes", *options, status=status)


@pytest.fixture
def pair(canvas, grade):
    """101 is right and 102 mistaken, and both are graded."""
    canvas.enrol(101, 102)
    canvas.hand_in(101, RIGHT)
    canvas.hand_in(102, MISTAKEN)
    grade()


def on_nth(method, n, reply):
    """A fault for the server: `reply()` answers the nth request of that method."""
    count = itertools.count(1)
    return lambda: reply() if request.method == method and next(count) == n else None


def scores(canvas):
    return {user: canvas.score(user) for user in canvas.users}


def test_a_week_of_300_students(canvas, grader, grade, post, pauses, tmp_path):
    class_ = range(1000, 1300)
    canvas.enrol(*class_, TEST_STUDENT)
    canvas.late_deduction = 0.25
    for user in (*class_[:295], TEST_STUDENT):
        canvas.hand_in(user, RIGHT if user % 3 else MISTAKEN)
    throttled = itertools.cycle(
        [("429 Too Many Requests (Rate Limit Exceeded)", 429)] * 2
        + [("403 Forbidden (Rate Limit Exceeded)", 403)]
    )
    canvas.before = lambda: next(throttled) if len(canvas.requests) % 40 == 0 else None

    canvas.after = on_nth("GET", 150, lambda: setattr(canvas, "token", "a new one"))
    assert "has expired" in grade(status=1).err
    canvas.token = TOKEN
    grade()
    assert len(canvas.store_requests) == 295, "each file is fetched once"
    assert str(TEST_STUDENT) not in grades(tmp_path / "out")

    canvas.hand_in(1002, RIGHT, hours_late=30)  # was mistaken
    canvas.hand_in(1295, RIGHT, hours_late=1)
    canvas.hand_in(1296, RIGHT, hours_late=30)
    canvas.submissions[1296]["cached_due_date"] = DUE + timedelta(days=3)
    canvas.hand_in(1297, RIGHT, hours_late=30)
    canvas.submissions[1297]["late_policy_status"] = "none"
    canvas.submissions[1004]["excused"] = True
    canvas.grade(1006, 3.0)
    grade()
    assert len(canvas.store_requests) == 299
    assert grades(tmp_path / "out")["1299"]["status"] == "missing"
    grader(*LATE)

    preview = grader("post", "out").out
    assert "296 to post" in preview and "Student 1295 (1295): 18, with feedback" in preview
    assert canvas.writes() == []

    canvas.after = on_nth("PUT", 150, lambda: ("", 502))  # it took effect, but we never hear so
    assert "again to continue" in post(status=1).err
    assert 100 < sum(score is not None for score in scores(canvas).values()) < 200
    post()
    expected = {user: FULL if user % 3 else PART for user in class_[:295]}
    expected |= {1002: 16, 1295: 18, 1296: FULL, 1297: FULL, 1004: None, 1006: 3}
    assert scores(canvas) == expected | dict.fromkeys((1298, 1299, TEST_STUDENT))
    for user in expected.keys() - {1004, 1006}:
        assert canvas.pages(user) == [(tmp_path / f"out/feedback/{user}.html").read_text()]
    assert len(pauses) > 30

    writes = canvas.writes()
    assert "Nothing to post" in post().out
    assert canvas.writes() == writes
    for file in (tmp_path / "out").rglob("*"):
        assert file.is_dir() or TOKEN.encode() not in file.read_bytes()


@pytest.mark.usefixtures("pair")
def test_our_own_grade_is_replaced_but_one_set_in_canvas_only_if_asked(canvas, grader, post):
    post()
    canvas.grade(102, 17.0)
    for user in (101, 102):
        grader("override", "out", user, 3.5, "--reason", "Appeal")
    assert "someone set 17 in Canvas; --overwrite posts 10" in post().out
    assert scores(canvas) == {101: 10, 102: 17}
    assert (len(canvas.pages(101)), len(canvas.pages(102))) == (2, 1)
    canvas.grade(101, None)
    assert "someone set no grade" in post().out
    post("--overwrite")
    assert scores(canvas) == {101: 10, 102: 10}


@pytest.mark.usefixtures("pair")
def test_a_grade_set_in_canvas_during_the_post_is_kept(canvas, post):
    canvas.after = on_nth("PUT", 1, lambda: canvas.grade(102, 17.0))
    assert "changed in Canvas just now" in post(status=1).out
    assert "someone set 17" in post().out
    assert scores(canvas) == {101: FULL, 102: 17}


@pytest.mark.usefixtures("pair")
def test_one_refused_grade_does_not_hold_up_the_rest(canvas, post):
    canvas.before = on_nth("PUT", 1, lambda: ({"error": "Student must be enrolled"}, 400))
    assert "Student must be enrolled" in post(status=1).out
    assert scores(canvas) == {101: None, 102: PART}


@pytest.mark.usefixtures("pair")
def test_the_grade_of_older_work_is_not_posted(canvas, grade, post):
    canvas.hand_in(102, RIGHT, hours_late=-0.5)
    assert "newer work" in post().out
    assert scores(canvas) == {101: FULL, 102: None}
    grade()
    post()
    assert scores(canvas) == {101: FULL, 102: FULL}


def test_one_late_policy_applies_and_never_both(canvas, grader, grade, post):
    canvas.enrol(101)
    canvas.late_deduction = 0.25
    canvas.submissions[101]["entered_score"] = 0.0  # from Canvas's policy for missing work
    canvas.hand_in(101, RIGHT, hours_late=1)
    grade()
    assert "Canvas's own applies" in post().out
    assert canvas.score(101) == 15
    assert "Nothing to post" in post().out
    grader(*LATE, "--grace", "120")
    post()
    assert canvas.score(101) == FULL
    grader(*LATE, "--grace", "0")
    grade()  # what we posted is not mistaken for a teacher's pardon
    post()
    assert canvas.score(101) == 18


def test_a_groups_grade_reaches_its_members_and_no_one_else(canvas, grade, post, tmp_path):
    canvas.enrol(7, 101, 102, 103, 104, 105, 106)
    canvas.groups = {7: [101, 102, 103], 8: [104, 105]}
    canvas.hand_in(101, RIGHT)
    canvas.hand_in(104, MISTAKEN)
    canvas.submissions[103]["excused"] = True
    canvas.groups[8].append(106)  # after the work was handed in
    grade()
    assert grades(tmp_path / "out").keys() == {"group-7", "group-8", "7", "106"}
    assert "would give the same grade to Student 106" in post().out
    assert scores(canvas) == dict.fromkeys(canvas.users) | {101: FULL, 102: FULL}
    assert len(canvas.pages(101)) == len(canvas.pages(102)) == 1
    canvas.groups[8].remove(106)
    post()
    assert (canvas.score(105), canvas.score(106), canvas.score(7)) == (PART, None, None)


def test_members_who_are_graded_individually_get_their_own_rows(canvas, grader, grade, post):
    canvas.enrol(101, 102)
    canvas.groups = {7: [101, 102]}
    canvas.assignment["grade_group_students_individually"] = True
    canvas.hand_in(101, RIGHT)
    grade()
    grader("override", "out", 102, 3.5, "--reason", "Did half")
    post()
    assert scores(canvas) == {101: FULL, 102: 10}


def test_a_member_with_other_work_gets_their_own_row(canvas, grade, post):
    canvas.enrol(101, 102, 103)
    canvas.groups = {7: [101, 102, 103]}
    canvas.hand_in(101, MISTAKEN, hours_late=-2)
    canvas.groups[7].remove(103)
    canvas.hand_in(101, RIGHT)
    grade()
    post()
    assert scores(canvas) == {101: FULL, 102: FULL, 103: PART}


def test_those_who_handed_in_nothing_get_their_mailed_works_grade_or_in_time_a_zero(
    canvas, grader, grade, post, tmp_path
):
    canvas.enrol(101, 102, 103, 104)
    canvas.users[102]["login_id"] = "beta"
    canvas.submissions[104]["cached_due_date"] = DUE + timedelta(days=7)
    canvas.hand_in(101, RIGHT)
    grade()
    (tmp_path / "beta.py").write_text(MISTAKEN)
    grade("beta.py")
    grader("zero", "out")
    assert "(104): no zero before their own due time" in post().out
    assert scores(canvas) == {101: FULL, 102: PART, 103: 0, 104: None}


def test_another_sources_number_is_not_taken_for_a_canvas_id(canvas, grade, post, tmp_path):
    canvas.enrol(101)
    (tmp_path / "101.py").write_text(RIGHT)
    grade("101.py")
    assert "Only in the results\n  101" in post(canvas.address).out
    assert canvas.writes() == []


def test_work_graded_from_the_zip_can_be_posted(canvas, grader, post, tmp_path):
    canvas.enrol(101, 102)
    (tmp_path / "zip").mkdir()
    for user in (101, 102):
        file = canvas.hand_in(user, RIGHT)["id"]
        (tmp_path / f"zip/student_{user}_{file}_toy.py").write_text(RIGHT)
    canvas.hand_in(102, MISTAKEN)
    grader("grade", "toy", "zip", "--out", "out", *COURSE)
    assert "add the assignment's address" in post(status=2).err
    canvas.upload_status = 201
    post(canvas.address + "/submissions?zip=1")
    assert scores(canvas) == {101: FULL, 102: None}
    assert len(canvas.pages(101)) == 1


def test_a_file_that_cannot_be_had_is_flagged_and_a_hostile_name_stays_inside(
    canvas, grade, tmp_path
):
    canvas.enrol(101, 102, 103)
    canvas.hand_in(101, RIGHT, name="../../../toy.py")
    gone = canvas.files.pop(canvas.hand_in(102, RIGHT)["id"])
    canvas.hand_in(103, RIGHT)["size"] = 10**9
    out = grade().out
    assert "not found" in out and "over 100 MB" in out
    assert [row["total"] for row in grades(tmp_path / "out").values()] == ["7", "", ""]
    assert [file.relative_to(tmp_path).parts[:2] for file in tmp_path.rglob("*toy.py")] == [
        ("out", "canvas")
    ]
    canvas.files[gone[0]["id"]] = gone
    grade()
    assert grades(tmp_path / "out")["102"]["total"] == "7"


def test_a_login_page_in_place_of_a_file_is_not_graded(canvas, grade):
    canvas.enrol(101)
    attachment = canvas.hand_in(101, RIGHT)
    canvas.files[attachment["id"]] = attachment, b"<html>Log in</html>"
    assert "Canvas sent 19 bytes for toy.py" in grade(status=1).err


@pytest.mark.usefixtures("pair")
def test_a_page_that_a_student_attached_is_not_taken_for_our_latest(canvas, post):
    post()
    attachment = {"id": 1, "display_name": "feedback-0123456789ab.html"}
    comment = {"id": 99_999, "author_id": 101, "attachments": [attachment]}
    canvas.submissions[101]["submission_comments"].append(comment)
    assert "Nothing to post" in post().out


def test_the_token_goes_to_no_other_host(canvas, grade, monkeypatch):
    monkeypatch.setenv("http_proxy", canvas.store)
    monkeypatch.setenv("no_proxy", "")
    canvas.enrol(*range(101, 160))
    attachment = canvas.hand_in(101, RIGHT)
    attachment["url"] = f"{canvas.store}/{attachment['id']}"
    grade()
    assert canvas.store_requests == [("GET", f"/{attachment['id']}", None)]
    canvas.page_links = canvas.store
    assert "another host" in grade(status=1).err
    canvas.before = lambda: redirect(canvas.store + request.path)
    grade(status=1)
    assert len(canvas.store_requests) == 2


def test_plain_http_is_refused_beyond_loopback(canvas, grade, monkeypatch):
    monkeypatch.setattr(http, "_LOOPBACK", ())  # so that the stand-in counts as a remote host
    assert "Plain http" in grade(status=1).err
    assert canvas.requests == []


@pytest.mark.parametrize(
    ("reply", "cause", "tries"),
    [
        (("", 200), "reply was empty", 1),
        (("null", 200), "not the API's", 1),
        (("<html>Log in</html>", 200), "not the API's", 1),
        (({"status": "unauthorized"}, 401), "not allowed", 1),
        (({"status": "unauthorized"}, 403), "not allowed", 1),
        (("", 429), "throttling", 7),
        (("", 503), "503", 7),
        (([], 200), "Nobody has handed in", 1),
    ],
)
def test_a_reply_that_is_no_use_ends_in_one_line(canvas, grade, pauses, reply, cause, tries):
    canvas.before = lambda: reply if request.path.endswith("/submissions") else None
    assert cause in grade(status=2 if reply[0] == [] else 1).err
    assert len(pauses) + 1 == tries


@pytest.mark.parametrize("token", ["", "secret\nsecret", "sécret"])
def test_a_token_that_cannot_be_sent_is_not_printed(canvas, grade, monkeypatch, token):
    monkeypatch.setenv("CANVAS_TOKEN", token)
    error = grade(status=2).err
    assert "Set CANVAS_TOKEN" in error and "cret" not in error


@pytest.mark.usefixtures("pair")
def test_what_cannot_be_graded_or_posted_is_refused_with_its_cause(canvas, grade, post):
    assert "not the address" in grade(f"{canvas.origin}/courses/12", status=2).err
    assert "not found" in grade(f"{canvas.address}6", status=1).err
    other = canvas.address.replace("127.0.0.1", "localhost")
    assert "a folder of its own" in grade(other, status=2).err
    canvas.assignment |= {"moderated_grading": True, "grades_published": False}
    assert "moderated" in post(status=2).err
    canvas.assignment["grading_type"] = "pass_fail"
    assert "takes no points" in post(status=2).err
    canvas.assignment["anonymize_students"] = True
    assert "anonymously" in grade(status=2).err
    assert canvas.writes() == []


def test_canvass_zip_of_the_same_attempts_keeps_their_times(canvas, grader, grade, post, tmp_path):
    canvas.enrol(101, 102)
    canvas.submissions[102]["cached_due_date"] += timedelta(days=1)
    first, second = (canvas.hand_in(user, RIGHT, hours_late=30)["id"] for user in (101, 102))
    grade()
    grader(*LATE)
    before = grades("out")
    names = f"student101_LATE_101_{first}_toy", f"student102_LATE_102_{second}_toy"
    download = write_class(tmp_path / "zip", **dict.fromkeys(names, RIGHT))
    grader("grade", "toy", download, "--out", "out", *COURSE)
    post()
    assert scores(canvas) == {101: 16, 102: 18}
    assert grades("out") == before


def test_no_zero_is_posted_during_an_extension_that_canvas_does_not_know(
    canvas, grader, grade, post
):
    canvas.enrol(101, 102, 103)
    canvas.hand_in(101, RIGHT)
    grade()
    grader(*LATE, "--extend", 102, "2030-02-03 23:59", "--extend", 103, "2030-02-01 23:59")
    grader("zero", "out")
    assert "no zero before" in post().out
    assert scores(canvas) == {101: FULL, 102: None, 103: 0}
