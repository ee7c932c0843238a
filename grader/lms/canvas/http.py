"""How requests reach Canvas, and how its refusals reach the instructor.

canvasapi would send the token to whatever host a file's address names, and it neither retries nor
times out. So it never gets the token: the adapter below adds it to each request for Canvas itself.
"""

import contextlib
import os
import re
from collections.abc import Iterator
from time import sleep
from typing import Any

import msgspec
import requests
from canvasapi import exceptions
from canvasapi.requester import Requester
from requests.adapters import HTTPAdapter
from urllib3.util import parse_url

from grader.errors import GraderError, UsageError

TOKEN_VARIABLE = "CANVAS_TOKEN"
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_TIMEOUT = 60  # seconds of silence
_PAUSES = (1, 2, 4, 8, 16, 32)  # seconds before each further try


class CanvasRequester(Requester):  # type: ignore[misc]  # canvasapi has no type annotations
    def __init__(self, origin: str) -> None:
        token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]+", token):
            raise UsageError(
                f"Set {TOKEN_VARIABLE} to an access token, and nothing else. "
                "Canvas makes one under Account, Settings, New Access Token."
            )
        super().__init__(origin, access_token="withheld")
        adapter = _Adapter(origin, token)
        self._session.mount("https://", adapter)
        self._session.mount("http://", adapter)


class _Adapter(HTTPAdapter):
    """Sees every request that leaves, each step of a redirect included."""

    def __init__(self, origin: str, token: str) -> None:
        super().__init__()
        self._canvas, self._token = _origin(origin), token

    def send(self, request: requests.PreparedRequest, *_: Any, **options: Any) -> requests.Response:
        scheme, host, _port = origin = _origin(request.url or "")
        if scheme != "https":
            if host not in _LOOPBACK or self._canvas[1] not in _LOOPBACK:
                raise GraderError(f"Plain http to {host} is not safe, so nothing was sent there.")
            options["proxies"] = {}  # a proxy would see the token
        request = request.copy()
        request.headers.pop("Authorization", None)
        if origin == self._canvas:
            request.headers["Authorization"] = f"Bearer {self._token}"
        options["timeout"] = _TIMEOUT
        for pause in _PAUSES:
            response = super().send(request, **options)
            if not _is_worth_repeating(request, response):
                return response
            response.close()
            sleep(pause)
        return super().send(request, **options)


def _origin(url: str) -> tuple[str | None, str | None, int]:
    parts = parse_url(url)  # the parser that decides where the connection goes
    return parts.scheme, parts.host, parts.port or (443 if parts.scheme == "https" else 80)


def _is_worth_repeating(request: requests.PreparedRequest, response: requests.Response) -> bool:
    status = response.status_code
    if status == 429 or (status == 403 and "Rate Limit Exceeded" in response.text):  # older Canvas
        return True
    # A write that failed may still have happened, and repeating it would double a comment.
    return status >= 500 and request.method == "GET"


@contextlib.contextmanager
def explained(doing: str) -> Iterator[None]:
    """Turn a failure into one line. It quotes no address, since a file's address gives access."""
    again = "run the same command again to continue"
    try:
        yield
        return
    except exceptions.InvalidAccessToken:
        why = f"the token is wrong or has expired; put a new one in {TOKEN_VARIABLE}, and {again}"
    except (exceptions.RateLimitExceeded, exceptions.Forbidden, exceptions.Unauthorized) as error:
        if "Rate Limit Exceeded" in str(error):
            why = f"it is throttling this token; wait a few minutes, and {again}"
        else:
            raise Refused(f"Canvas would not {doing}: this token is not allowed to.") from None
    except exceptions.ResourceDoesNotExist:
        raise Refused(f"Canvas could not {doing}: it was not found.") from None
    except exceptions.BadRequest as error:  # as for a student who has left the course
        raise Refused(f"Canvas would not {doing}: {str(error)[:200]}") from None
    except exceptions.CanvasException as error:
        why = f"{str(error)[:200]}; {again}"
    except (requests.JSONDecodeError, msgspec.MsgspecError):
        why = f"its reply was empty, or not the API's; {again}"
    except requests.RequestException as error:
        why = f"the connection failed ({type(error).__name__}); {again}"
    raise GraderError(f"Canvas could not {doing}: {why}.")


class Refused(GraderError):
    """Canvas works, but will not do this one thing."""
