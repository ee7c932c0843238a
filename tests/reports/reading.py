"""What a reader would see of a page."""

import html
import re

PHONE = 320  # pixels


def words(page_source):
    """The text of a page, without starting a browser."""
    without_code = re.sub(r"<(style|script).*?</\1>", "", page_source, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", without_code)).split())


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
