"""Who may use the app. Each marker has a secret link, whose token is then kept in a cookie."""

import hmac
import re
import secrets
from urllib.parse import urlsplit

from flask import Response, current_app, g, request
from werkzeug.exceptions import Forbidden

from grader.errors import UsageError
from grader.gradebook.store import Gradebook
from grader.records.folders import content_hash

_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")  # any port, for SSH tunnels
_LONGEST_NAME = 60
_HEADERS = {
    # The rest of the policy is in page.html, so that the offline pages have it too.
    "Content-Security-Policy": "frame-ancestors 'none'; form-action 'self'; base-uri 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def markers(book: Gradebook) -> dict[str, str]:
    """Each marker's token, by name. They are kept in the gradebook, so links outlive a restart."""
    return book.setting("markers", dict[str, str]) or {}


def admit(book: Gradebook, name: str) -> str:
    """The marker's token, which is made if they have none."""
    if not (name and name.isprintable() and len(name) <= _LONGEST_NAME):
        raise UsageError(f"A marker needs a name of 1 to {_LONGEST_NAME} printable characters.")
    with book.transaction("housekeeping"):
        known = markers(book)
        known.setdefault(name, secrets.token_urlsafe(24))
        book.configure("markers", known)
    return known[name]


def revoke(book: Gradebook, name: str) -> None:
    with book.transaction("housekeeping"):
        book.configure("markers", {k: v for k, v in markers(book).items() if k != name})


def link(address: str, token: str) -> str:
    return f"{address}/?token={token}"


def require_owner() -> None:
    if g.marker != current_app.config["OWNER"]:
        raise Forbidden("Only whoever started the app can see and change the markers' links.")


def refuse_other_sites() -> None:
    """Guard against DNS rebinding with the Host header, and against forged forms with Origin."""
    address = current_app.config["ADDRESS"]
    if not _LOOPBACK.fullmatch(request.host) and request.host != urlsplit(address).netloc:
        raise Forbidden("The app does not answer to this host name. Behind a proxy, give it --url.")
    # A SameSite cookie is not enough: to a browser, every port of this machine is the same site.
    if request.method == "POST" and request.origin not in (f"http://{request.host}", address):
        raise Forbidden("Marks can be saved only from the app's own pages.")


def identify(book: Gradebook) -> str:
    """The name of the marker who sent this request."""
    offered = request.args.get("token") or request.cookies.get(_cookie(), "")
    for name, token in markers(book).items():
        if hmac.compare_digest(token.encode(), offered.encode()):
            g.token = token
            return name
    raise Forbidden("Open your own link, which `grader serve` printed or a colleague sent you.")


def protect(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if "token" in g and "token" in request.args:
        is_https = current_app.config["ADDRESS"] == f"https://{request.host}"
        response.set_cookie(_cookie(), g.token, httponly=True, samesite="Lax", secure=is_https)
    return response


def _cookie() -> str:
    """Named after the gradebook, so that two assignments can be open at once."""
    return "grader-" + content_hash(bytes(current_app.config["RESULTS"]))[:12]
