"""A small synthetic class, graded once, and markers who each have a browser of their own."""

import shutil

import pytest

from grader.cli import main
from tests.gradebook.sums import COURSE, RIGHT, SKIPS, ZERO
from tests.reports.conftest import browser  # noqa: F401
from tests.reports.synthetic_class import HOSTILE

DOUBLES = "2 * sum(numbers)"
SHARED_ANSWER = r"Adding $\frac{0}{1}$ changes **nothing**."
NASTY = f"{HOSTILE} [go](javascript:alert(1)) <svg onload=alert(1)> $\\href{{//x}}{{y}}$"


def source(total=RIGHT, why="It changes nothing."):
    return f"def total(numbers):\n    return {total}\n\nbase = 10\nwhy = r'''{why}'''\n"


CLASS = {
    "ann": source(why=SHARED_ANSWER),
    "bo": source(DOUBLES, SHARED_ANSWER),
    "cy": source("sum(numbers + numbers)", SHARED_ANSWER),
    "dee": source(DOUBLES, "It is a convention."),
    "eve": source(SKIPS, "It is a convention."),
    "<img src=x onerror=alert(1)>": f"# {NASTY}\n" + source(f"{NASTY!r} or {ZERO}", NASTY),
}


@pytest.fixture(scope="session")
def graded(tmp_path_factory, own_cache):
    folder = tmp_path_factory.mktemp("class")
    (folder / "work").mkdir()
    for student, code in CLASS.items():
        (folder / "work" / f"{student}.py").write_text(code)
    (folder / "work" / "fay.ipynb").write_text('{"cells": [')
    arguments = "grade", "sums", folder / "work", "--out", folder / "out", "--course", COURSE
    assert main([str(argument) for argument in arguments]) == 0
    return folder / "out"


@pytest.fixture
def results(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "out")


@pytest.fixture
def open_link(browser):  # noqa: F811
    """Opens a marker's link. No page may log an error, or ask any other host for anything."""
    trouble, pages = [], []

    def open_link(link):
        own = link.partition("?")[0], "data:"
        page = browser.new_page()
        page.set_default_timeout(20_000)
        page.on("request", lambda r: r.url.startswith(own) or trouble.append(r.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.goto(link)
        pages.append(page)
        return page

    yield open_link
    for page in pages:
        page.close()
    assert not trouble
