"""The MkDocs hook. It only hands an `Edition` to MkDocs; a fault fails a strict build."""

import logging
from pathlib import Path

from jinja2 import Environment
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import event_priority
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import TableOfContents
from mkdocs.utils.templates import TemplateContext

from glmref.book import plot_display
from glmref.book.arena.pages import FRONT_MATTER
from glmref.book.edition import Edition, prepare
from glmref.book.layout import PACKAGE, Book
from glmref.book.listings import navigation

log = logging.getLogger("mkdocs.glmref")
edition: Edition
serving = False
converted: dict[tuple[str, bytes], tuple[str, TableOfContents, set[str] | None]] = {}


def on_startup(command: str, dirty: bool) -> None:
    """Note whether this process will build the site again and again."""
    global serving
    serving = command == "serve"


def on_serve(server: LiveReloadServer, config: MkDocsConfig, **_: object) -> LiveReloadServer:
    """Reload when a card or the package changes."""
    server.watch(str(Path(config.config_file_path).with_name("cards")))
    server.watch(str(PACKAGE))
    return server


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the cards, their notebooks, the arena and plotly, and complete the navigation."""
    global edition
    edition = prepare(Book(Path(config.config_file_path).resolve().parent))
    for fault in edition.faults:
        log.warning(fault)
    docs = [file.src_uri for file in files.documentation_pages()]
    config.nav = navigation(config.nav or [], edition.cards.values(), docs, edition.problems)
    for uri in edition.generated:
        files.append(File.generated(config, uri, content=FRONT_MATTER))
    for card in edition.cards.values():
        files.append(File.generated(config, card.name, abs_src_path=str(card.path)))
        if text := edition.notebooks.get(card.id):
            uri = card.name.removesuffix(".md") + ".ipynb"
            files.append(File.generated(config, uri, content=text))
    if any(page.has_plots for page in edition.pages.values()):
        source = str(plot_display.bundle())
        files.append(File.generated(config, plot_display.BUNDLE, abs_src_path=source))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """Swap a page's text for its rendered form, or for nothing if its HTML can be reused."""
    if page.file.src_uri.startswith("cards/"):  # a search finds a card before the pages about it
        page.meta["search"] = {"boost": 2}
    return "" if _version(page) in converted else edition.pages[page.file.src_uri].markdown


def on_page_content(html: str, page: Page, **_: object) -> str:
    """While serving, convert a card's Markdown again only when it or its module has changed."""
    if serving and page.file.src_uri.startswith("cards/"):
        fresh = (html, page.toc, page.present_anchor_ids)
        html, page.toc, page.present_anchor_ids = converted.setdefault(_version(page), fresh)
    return html


@event_priority(-100)
def on_env(env: Environment, files: Files, **_: object) -> Environment:
    """Set each page's HTML aside, and leave its text for the search index."""
    for file in files.documentation_pages():
        if (page := file.page) and page.content is not None:
            page.meta["html"] = page.content
            page.content = edition.pages[file.src_uri].for_search(page.content)
    return env


def on_page_context(context: TemplateContext, page: Page, **_: object) -> TemplateContext:
    """Put the formulas and figures in, now that the search index has read the page."""
    page.content = edition.pages[page.file.src_uri].for_reader(page.meta.pop("html"))
    return context


def _version(page: Page) -> tuple[str, bytes]:
    rendered = edition.pages[page.file.src_uri]
    return rendered.markdown, rendered.source
