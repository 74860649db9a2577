"""Binds pages into one HTML document for printing, whose links stay inside it."""

import posixpath
import re
from collections.abc import Container, Sequence
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

from jinja2 import Environment, FileSystemLoader

from glmref.book import links, plot_display, website
from glmref.book.excerpt import Chapter
from glmref.book.layout import Book

THEME = Path(str(files("material") / "templates/assets/stylesheets"))
TAG = re.compile(r"<[a-z][^>]*>")
NAME = re.compile(r' id="|url\(#')
REFERENCE = re.compile(r'(?P<attribute>href|src)="(?P<target>[^"]*)"')
TABLE = re.compile(r"<table>.*?</table>", re.S)


def html(
    book: Book, title: str, chapters: Sequence[Chapter], *, solutions: bool, paper: str
) -> str:
    """The document. With more than one chapter, it opens with a table of contents."""
    markdown = website.converter(book)
    addresses = {chapter.address for chapter in chapters}

    def body(chapter: Chapter) -> str:
        text = chapter.page.for_reader(markdown.reset().convert(chapter.page.markdown))
        text = TABLE.sub(r'<div class="md-typeset__table">\g<0></div>', text)
        return TAG.sub(lambda tag: _rebased(tag[0], chapter.address, addresses), text)

    templates = Environment(loader=FileSystemLoader(book.root / "docs/theme"), autoescape=True)
    templates.filters |= {"anchor": _anchor, "body": body, "css": _css_string}
    return templates.get_template("handout.html").render(
        title=title,
        chapters=chapters,
        solutions=solutions,
        paper=paper,
    )


def resources(book: Book) -> dict[str, Path]:
    """The files that the document may load, by their paths on the site."""
    paths = [*book.root.glob("docs/**/*.*"), *book.root.glob("cards/**/*.*")]
    return {links.site_path(book.name(path)): path for path in paths} | {
        "theme.css": next(THEME.glob("main.*.css")),
        plot_display.BUNDLE: plot_display.bundle(),
    }


def _rebased(tag: str, address: str, addresses: Container[str]) -> str:
    """A tag with its page's prefix on every id, and with no link to a page that is left out."""

    def reference(found: re.Match[str]) -> str:
        url = urlsplit(found["target"])
        if url.scheme:
            return found[0]
        path = posixpath.join(posixpath.dirname(address), url.path) if url.path else address
        path = posixpath.normpath(path)
        section = f"--{url.fragment}" if url.fragment else ""
        if url.path and not tag.startswith("<a "):
            return f'{found["attribute"]}="{path}"'
        return f'href="#{_anchor(path)}{section}"' if path in addresses else ""

    named = NAME.sub(rf"\g<0>{_anchor(address)}--", REFERENCE.sub(reference, tag))
    return named.replace("<details", "<details open")


def _anchor(address: str) -> str:
    return re.sub(r"\W", "-", address.removesuffix(".md"))


def _css_string(text: str) -> str:
    return "".join(f"\\{ord(character):06x}" for character in text)
