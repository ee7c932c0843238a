"""What the HTML pages share: the templates, and the way that they write scores and links."""

import base64
import hashlib
import os
import pickle
import re
import stat
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal
from urllib.parse import quote

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from grader.records.folders import cache_folder, content_hash
from grader.records.results import Mark
from grader.reports.markup import highlight, markdown
from grader.reports.spreadsheet import number

Credit = Literal["full", "part", "none", "pending"]

_TEMPLATES = Path(__file__).with_name("templates")
_ORDINARY_ID = re.compile(r"\w[\w .,'@+()-]*")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_LONGEST_ID = 200  # bytes; file systems allow 255
_BACKTICKS = re.compile(r"`([^`\n]+)`")


def page_name(student_id: str) -> str:
    """The file name of a student's feedback: the id itself, wherever that is safe."""
    encoded = student_id.encode(errors="surrogatepass")
    if (
        _ORDINARY_ID.fullmatch(student_id)
        and not _WINDOWS_DEVICE.match(student_id)
        and len(encoded) <= _LONGEST_ID
    ):
        return f"{student_id}.html"
    # No ordinary id has a tilde, so these names cannot collide with theirs.
    stem = re.sub(r"[^A-Za-z0-9]+", "-", student_id).strip("-")[:40] or "student"
    return f"{stem}~{content_hash(encoded)[:20]}.html"


def feedback_link(student_id: str) -> str:
    """The address of a student's feedback, from a page in the output folder."""
    return f"feedback/{quote(page_name(student_id))}"


def credit(score: float | None, points: float, mark: Mark | None) -> Credit:
    """How much of a question was earned. For one worth 0 points, the verdict decides."""
    if score is None:
        return "pending"
    if not points:
        return "full" if mark and mark.verdict in ("correct", "written") else "none"
    return "full" if score >= points else "part" if score > 0 else "none"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def rounded(score: float | None) -> str:
    """A score for reading, such as 2.667. Files and form fields hold more decimals."""
    return number(None if score is None else round(score, 3))


def percent(share: float) -> str:
    """A whole percentage that reads 0% only for none, and 100% only for all."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def prose(text: str) -> Markup:
    """Escaped text, with `this` set as code."""
    return Markup(_BACKTICKS.sub(r"<code>\1</code>", str(escape(text))))


def breakable(name: str) -> Markup:
    """A name such as coin_log_likelihood, which a narrow screen may break after an underscore."""
    return Markup("_<wbr>").join(name.split("_"))


def in_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def script_hash(script: str) -> str:
    """The hash by which a content security policy allows this script to run."""
    return f"sha256-{in_base64(hashlib.sha256(script.encode()).digest())}"


def template(name: str) -> jinja2.Template:
    return environment().get_template(name)


@cache
def environment(*more_folders: Path) -> jinja2.Environment:
    loader = jinja2.FileSystemLoader([_TEMPLATES, *more_folders])
    jinja = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_TemplateCache(str(cache_folder())),
    )
    for function in (breakable, counted, script_hash, feedback_link, in_base64, percent, prose):
        jinja.filters[function.__name__] = function
    jinja.filters.update(highlight=highlight, markdown=markdown, number=rounded, exact=number)
    # One of our own style sheets or scripts, to be inlined as it is.
    jinja.globals = {"asset": cache(lambda name: Markup(loader.get_source(jinja, name)[0]))}
    return jinja


class _TemplateCache(jinja2.FileSystemBytecodeCache):
    """Compiling the templates takes as long as rendering hundreds of pages, so it is done once.

    If the cache cannot be read or written, the pages are only slower.
    """

    def get_source_checksum(self, source: str) -> str:
        """The compiled code also depends on Jinja's version, and on the settings in this file."""
        stamps = [Path(file).stat().st_ctime_ns for file in (jinja2.__file__, __file__)]
        return super().get_source_checksum(f"{stamps}{source}")

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            if self._is_private():
                super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(mode=0o700, parents=True, exist_ok=True)
            if self._is_private():
                super().dump_bytecode(bucket)

    def _is_private(self) -> bool:
        """What is loaded gets run, so nobody else may be able to put a file there."""
        status = Path(self.directory).stat()
        return not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH) and status.st_uid == os.geteuid()
