"""Each guard both ways, on an app of the test's own that listens on no socket."""

import socket
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from grader.errors import GraderError
from grader.gradebook.store import open_gradebook
from grader.runtime.cells import Cell
from grader.web import access
from grader.web.app import create_app
from grader.web.outputs import OutputWriter
from tests.reports.reading import words
from tests.sources import courses

PROXY = "https://marks.example.edu"
OVERRIDE = {"student": "ann", "question": "", "score": "1", "reason": "Because", "seen": 99}


@pytest.fixture
def app(results):
    return create_app(results, PROXY, "A", SimpleNamespace(problem="", request=lambda: None))


def signed_in(app, name, site="http://localhost"):
    with open_gradebook(app.config["RESULTS"]) as book:
        token = access.admit(book, name)
    client = app.test_client()
    assert client.get(f"{site}/?token={token}").status_code == 200
    return client


def total(results):
    with open_gradebook(results) as book:
        return book.final_grade("ann").total


def test_no_page_and_no_action_works_without_a_token(app):
    signed_in(app, "A")
    for rule in app.url_map.iter_rules():
        for query in "", "?token=", "?token=wrong", "?token=é":
            method = "POST" if "POST" in rule.methods else "GET"
            answer = app.test_client().open(
                rule.rule + query, method=method, headers={"Origin": "http://localhost"}
            )
            assert answer.status_code == 403 and "Sums" not in answer.text


@pytest.mark.parametrize(
    "site, status",
    [
        ("http://localhost:9000", 200),
        ("http://127.0.0.1:8765", 200),
        (PROXY, 200),
        ("http://other.example", 403),
        ("http://localhost.other.example", 403),
    ],
)
def test_only_its_own_host_names_are_answered(app, results, site, status):
    with open_gradebook(results) as book:
        token = access.admit(book, "A")
    answer = app.test_client().get(f"{site}/?token={token}")
    assert answer.status_code == status
    cookie = answer.headers.get("Set-Cookie", "")
    assert ("HttpOnly" in cookie, "Secure" in cookie) == (status == 200, site == PROXY)
    assert "frame-ancestors 'none'" in answer.headers["Content-Security-Policy"]


@pytest.mark.parametrize("site", ["http://localhost", PROXY])
def test_a_write_is_taken_only_from_the_apps_own_pages(app, results, site):
    client = signed_in(app, "A", site)
    for origin in "http://other.example", "http://localhost:8888", "null", None:
        headers = {"Origin": origin} if origin else {}
        answer = client.post(f"{site}/save/override", data=OVERRIDE, headers=headers)
        assert answer.status_code == 403
    assert client.get(f"{site}/save/override", query_string=OVERRIDE).status_code == 405
    assert total(results) is None
    client.post(f"{site}/save/override", data=OVERRIDE, headers={"Origin": site})
    assert total(results) == 1


def test_only_the_owner_sees_links_and_a_revoked_link_stops_working(app):
    owner, other = signed_in(app, "A"), signed_in(app, "B")
    own_page = {"Origin": "http://localhost"}
    assert other.get("/markers").status_code == 403
    assert other.post("/save/set_marker", data={"name": "C"}, headers=own_page).status_code == 403
    assert f"{PROXY}/?token=" in owner.get("/markers").text
    owner.post("/save/set_marker", data={"name": "B", "remove": ""}, headers=own_page)
    assert (owner.get("/").status_code, other.get("/").status_code) == (200, 403)


@pytest.mark.parametrize("score", ["", "nan", "inf", "-1", "8", "1e99"])
def test_a_score_that_makes_no_sense_is_refused_with_a_reason(app, results, score):
    answer = signed_in(app, "A").post(
        "/save/override", data=OVERRIDE | {"score": score}, headers={"Origin": "http://localhost"}
    )
    assert "number" in answer.json["problem"] or "range" in answer.json["problem"]
    assert total(results) is None


@pytest.mark.parametrize(
    "path",
    ["/student", "/student?id=nobody", "/mark?question=none", "/mark?question=base", "/nowhere"],
)
def test_an_address_that_leads_nowhere_says_so(app, path):
    answer = signed_in(app, "A").get(path, follow_redirects=True)
    assert answer.status_code in (400, 404) and "Go to the questions" in answer.text


def test_serve_names_what_it_cannot_use(grader, results):
    assert "no gradebook" in grader("serve", ".", status=2).err
    assert "https://" in grader("serve", results, "--url", "http://x.example", status=2).err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "another --port" in grader("serve", results, "--port", port, status=2).err


def test_an_edited_output_is_left_alone_and_reported(results):
    (results / "grades.csv").write_text("mine")
    (results / "report.html").unlink()
    outputs = OutputWriter(results)
    outputs.request()
    with pytest.raises(GraderError, match=r"grades\.csv is not as the grader wrote it"):
        outputs.close()
    assert (results / "grades.csv").read_text() == "mine"


def test_a_very_large_file_is_shown_only_in_part(app, results):
    with open_gradebook(results) as book:
        work_hash = book.record("bo").work_hash
        huge = Cell(None, "def total(numbers):\n" + "    x = 1\n" * 300_000)
        book.put_work(work_hash, replace(book.work(work_hash), cells=(huge,)))
    for path in "/student?id=bo", "/mark?question=total&student=bo":
        page = signed_in(app, "A").get(path, follow_redirects=True).text
        assert "too long to show" in page and len(page) < 2_000_000


def test_a_marker_sees_the_hidden_test_that_an_otter_answer_fails(grader, tmp_path):
    master = courses.otter_master(tmp_path / "course")
    courses.edited(master, tmp_path / "ann.ipynb", ("n ** 3", "abs(n) ** 3"))
    grader("grade", master, "ann.ipynb", "--out", "otter")
    outputs = SimpleNamespace(problem="")
    client = signed_in(create_app(tmp_path / "otter", PROXY, "A", outputs), "A")
    page = words(client.get("/mark?question=q1", follow_redirects=True).text)
    assert "fails the hidden test in hw.ipynb, cell 10" in page and "misconception" not in page
    assert "hidden test in" not in (tmp_path / "otter/feedback/ann.html").read_text()
