from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from glmref.book import printer
from glmref.book.cli import main

CLIPPED = """() => {
    document.body.classList.add("with-solutions");
    dispatchEvent(new Event("beforeprint"));
    const margin = document.querySelector("article").getBoundingClientRect().right + 2;
    return [...document.querySelectorAll("article :is(math, table, pre > code, .drawing > svg)")]
        .filter(part => part.getBoundingClientRect().right > margin
            || part.matches("code") && part.scrollWidth > part.clientWidth + 1)
        .map(part => part.textContent.slice(0, 60));
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """The built site."""
    folder = tmp_path_factory.mktemp("www") / "glmref"
    assert main(["build", str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def site(folder):
    """The address of the built site, served under a sub-path as on GitHub Pages."""
    root = folder.parent
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=root)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/glmref/"
        server.shutdown()


@pytest.fixture(scope="package")
def browser():
    with printer.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, site):
    """A tab that fails its test on any console error or any request that leaves the site."""
    faults = []

    def refuse(route):
        faults.append(f"request to {route.request.url}")
        route.abort()

    page = browser.new_page(base_url=site)
    page.context.route(lambda url: not url.startswith(site), refuse)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def clipped_on_paper(page):
    """Lay the page out as on A4 with its solutions, and return whatever crosses the margin."""

    def clipped():
        page.set_viewport_size({"width": printer.COLUMN, "height": 1000})
        page.emulate_media(media="print")
        return page.evaluate(CLIPPED)

    return clipped
