"""A real Chromium, in which a page may neither fetch anything nor log an error."""

import shutil

import pytest

from tests.support import needs

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
QUIET += ["--disable-gpu", "--disable-quic", "--no-first-run"]


@pytest.fixture(scope="module")  # Playwright's event loop must not outlive these tests
def browser():
    executable = shutil.which("chromium")
    needs(executable, "chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Opens HTML from a file, as a reader would, and returns the browser's page."""
    page = browser.new_page(offline=True)
    page.set_default_timeout(10_000)
    trouble = []
    page.on("request", lambda r: r.url.startswith(tmp_path.as_uri()) or trouble.append(r.url))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))

    def visit(html, width=1200):
        path = tmp_path / "page.html"
        path.write_text(html, encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert not trouble
