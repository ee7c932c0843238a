"""The command that runs the marking app."""

import re
from pathlib import Path

import click

from grader.cli import options
from grader.cli.terminal import say
from grader.errors import UsageError


@click.command()
@options.results
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 picks one."
)
@click.option("--name", help="Recorded with your decisions. [default: your login name]")
@click.option(
    "--url", help="Where an HTTPS proxy offers the app, such as https://marks.example.edu"
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The IPv4 address to use.")
def serve(results: Path, port: int, name: str | None, url: str | None, host: str) -> None:
    """Open the marking app: see the code, mark by group or by hand, and settle flags."""
    import getpass
    import logging
    import signal
    import socket

    from waitress.server import create_server

    from grader.gradebook.store import open_gradebook
    from grader.web import access
    from grader.web.app import create_app
    from grader.web.outputs import OutputWriter

    owner, public = name or getpass.getuser(), _origin(url) if url else None
    with open_gradebook(results) as book:
        title, token = book.outline().title, access.admit(book, owner)
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        raise UsageError(
            f"Cannot listen on {host}:{port} ({error.strerror}); choose another --port, or 0."
        ) from None
    local = "127.0.0.1" if host == "0.0.0.0" else host
    address = public or f"http://{local}:{listener.getsockname()[1]}"
    outputs = OutputWriter(results)
    outputs.request()  # the app may have been killed before it wrote them
    app = create_app(results, address, owner, outputs)
    server = create_server(app, sockets=[listener], max_request_body_size=10**6)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request waits
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    say(f"Marking {title} as {owner}. Ctrl-C stops. Open your link, and keep it secret:")
    say(access.link(address, token))
    if not public and not local.startswith(("127.", "localhost")):
        say("Links and work will cross the network unencrypted; see --url.", colour="red")
    server.run()
    outputs.close()
    say("\nStopped. Every mark is saved.")


def _origin(url: str) -> str:
    """The address as a browser writes it in its Origin header."""
    origin = url.lower().removesuffix("/").removesuffix(":443")
    if not re.fullmatch(r"https://[\w.-]+(:\d+)?", origin):
        raise UsageError(
            f"{url!r} cannot be used as --url; give https:// and a host, with no path."
        )
    return origin
