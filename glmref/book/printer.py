"""Prints an HTML document to PDF with the Chromium on PATH."""

import io
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

from playwright.sync_api import Browser, Error, Route, sync_playwright
from pypdf import PdfReader

from glmref.book.command import CommandError

PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "msedge",
)
ORIGIN = "http://handout.invalid/"  # Answered from memory and from disk, so never looked up.
COLUMN = 660  # pixels between the margins, so that plots are drawn at their printed size
NUMBER_CONTENTS = """pages => document.querySelectorAll(".folio").forEach(
    folio => folio.textContent = pages[folio.closest("a").hash.slice(1)])"""


@contextmanager
def chromium() -> Iterator[Browser]:
    """A running browser, or a `CommandError` that says why there is none."""
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if program is None:
        raise CommandError(
            f"a PDF needs Chromium, and none of these is on PATH: {', '.join(PROGRAMS)}.\n"
            "Install it (on Debian: apt-get install chromium), or add its folder to PATH. "
            "Any browser can also print a card from the site."
        )
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=program)
        except Error as error:
            raise CommandError(f"{program} did not start: {error.message}") from None
        yield browser


def to_pdf(browser: Browser, html: str, files: Mapping[str, Path]) -> tuple[bytes, int]:
    """The PDF and its number of pages. The document can load `files` and nothing else.

    An element of the class `folio` gets the number of the page that the link around it leads to.
    """

    def answer(route: Route) -> None:
        name = unquote(route.request.url.removeprefix(ORIGIN))
        if not name:
            route.fulfill(body=html, content_type="text/html")
        elif name in files:
            route.fulfill(path=files[name])
        else:
            route.abort()

    with browser.new_page(viewport={"width": COLUMN, "height": 1000}) as page:
        page.route("**/*", answer)
        page.emulate_media(media="print")
        page.goto(ORIGIN, timeout=0)
        page.evaluate("document.fonts.ready")
        if page.locator(".folio").count():
            draft = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True)))
            numbers = {
                name.lstrip("/"): index + 1
                for name, place in draft.named_destinations.items()
                if (index := draft.get_destination_page_number(place)) is not None
            }
            page.evaluate(NUMBER_CONTENTS, numbers)
        data = page.pdf(prefer_css_page_size=True, outline=True, tagged=True)
    return data, len(PdfReader(io.BytesIO(data)).pages)
