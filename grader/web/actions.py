"""What each form does. An action returns the page to go to, or None to stay on the same one."""

from flask import g, request, url_for

from grader.errors import UsageError
from grader.gradebook import decisions
from grader.gradebook.lateness import parse_time
from grader.gradebook.store import Gradebook
from grader.records.results import HistoryEntry
from grader.reports.spreadsheet import parse_number
from grader.web import access
from grader.web.views import next_free


def mark_group(book: Gradebook) -> str | None:
    question, key = request.form["question"], request.form["group"]
    items = tuple(request.form.getlist("item"))
    decisions.mark_group(book, question, key, _number("score"), _text("comment"), items)
    if "remove" in request.form:
        return None
    following = next_free(book, question, key)
    return url_for("mark", question=question, group=following) if following else url_for("home")


def take_out(book: Gradebook) -> str:
    question = request.form["question"]
    if "remove" in request.form:
        decisions.put_back(book, request.form["student"], question)
    else:
        decisions.take_out(book, request.form["student"], question)
    return url_for("mark", question=question, student=request.form["student"])


def set_item(book: Gradebook) -> None:
    question, item = request.form["question"], request.form["item"]
    decisions.set_item(book, question, _text("text"), _number("points"), item)


def override(book: Gradebook) -> None:
    student, question = request.form["student"], request.form["question"]
    decisions.override(book, student, question, _number("score"), _text("reason"))


def extend(book: Gradebook) -> None:
    decisions.extend(book, request.form["student"], _text_unless_removed("time"))


def submitted(book: Gradebook) -> None:
    if policy := book.late_policy():
        time = parse_time(_text("time"), policy.zone)
        decisions.record(book, HistoryEntry("submitted", request.form["student"], when=time))


def comment(book: Gradebook) -> None:
    form = request.form
    place = form["file"], form.get("cell", None, int), form.get("line", 0, int)
    decisions.comment(book, form["student"], *place, _text_unless_removed("text"))


def dismiss(book: Gradebook) -> None:
    student, wanted = request.form["student"], (request.form["question"], _text("text"))
    for concern in book.final_grade(student).concerns:
        if (concern.question, concern.text.strip()) == wanted:
            decisions.dismiss(book, student, concern)


def set_marker(book: Gradebook) -> None:
    access.require_owner()
    if "remove" not in request.form:
        access.admit(book, _text("name"))
    elif _text("name") != g.marker:
        access.revoke(book, _text("name"))


ALL = mark_group, take_out, set_item, override, extend, submitted, comment, dismiss, set_marker


def _text(field: str) -> str:
    return request.form[field].replace("\r\n", "\n").strip()


def _text_unless_removed(field: str) -> str:
    return "" if "remove" in request.form else _text(field)


def _number(field: str) -> float | None:
    """None if the form's button for undoing or deleting was pressed."""
    if "remove" in request.form:
        return None
    if (number := parse_number(_text(field).replace("−", "-"))) is None:
        raise UsageError(f"{_text(field)!r} is not a number.")
    return number
