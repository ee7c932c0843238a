"""The Flask app: every request is checked, then shows one page or records one decision."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from flask import Flask, current_app, g, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from grader.errors import Conflict, GraderError
from grader.gradebook import queries
from grader.gradebook.store import Gradebook, open_gradebook
from grader.reports.pages import environment
from grader.web import access, actions, views
from grader.web.outputs import OutputWriter

_TEMPLATES = Path(__file__).with_name("templates")
_LARGEST_REQUEST = 200_000  # bytes


def create_app(results: Path, address: str, owner: str, outputs: OutputWriter) -> Flask:
    """`address` is where markers reach the app. Only `owner` may hand out links."""
    app = Flask(__name__, static_folder=None)
    app.config.update(RESULTS=results.resolve(), ADDRESS=address, OWNER=owner, OUTPUTS=outputs)
    app.config.update(MAX_CONTENT_LENGTH=_LARGEST_REQUEST, OPEN_ANSWERS=views.OpenAnswers())
    app.before_request(_check)
    app.after_request(access.protect)
    app.register_error_handler(GraderError, _explain)
    app.register_error_handler(HTTPException, _explain)
    for path, view in views.PAGES.items():
        app.add_url_rule(path, view.__name__, partial(_show, view))
    for action in actions.ALL:
        name = action.__name__
        app.add_url_rule(f"/save/{name}", name, partial(_save, action), methods=["POST"])
    return app


def _check() -> None:
    access.refuse_other_sites()
    with open_gradebook(current_app.config["RESULTS"]) as book:
        g.marker = access.identify(book)


def _show(view: Callable[[Gradebook], dict[str, Any]]) -> str:
    with open_gradebook(current_app.config["RESULTS"]) as book, book.transaction("read"):
        g.suite, is_unfinished = book.outline(), book.setting("unfinished", bool)
        values = view(book) | {"revision": book.revision(), "waiting": queries.queue_length(book)}
    return _render(
        f"{view.__name__}.html",
        suite=g.suite,
        is_unfinished=is_unfinished,
        marker=g.marker,
        is_owner=g.marker == current_app.config["OWNER"],
        output_problem=current_app.config["OUTPUTS"].problem,
        page_size=views.PAGE,
        offset=views.offset("from"),
        **values,
    )


def _save(action: Callable[[Gradebook], str | None]) -> ResponseReturnValue:
    """Answers app.js with where to go next."""
    seen = request.form.get("seen", 0, int)
    results = current_app.config["RESULTS"]
    with open_gradebook(results, author=g.marker, seen=seen) as book, book.transaction():
        next_page = action(book)
    current_app.config["OUTPUTS"].request()
    return {"next": next_page}


def _explain(error: Exception) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        problem, status = error.description, error.code or 500
    else:
        problem, status = str(error), 400
    if request.method != "POST":
        return _render("problem.html", problem=problem), status
    # A mistyped score or a colleague's newer mark is an ordinary answer, for the form to show.
    answer = {"problem": problem, "conflict": isinstance(error, Conflict)}
    return answer, 200 if isinstance(error, GraderError) else status


def _render(name: str, **values: object) -> str:
    page = environment(_TEMPLATES).get_template(name)
    return page.render(url=url_for, request=request, **values)
