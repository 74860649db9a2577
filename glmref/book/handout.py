"""Binds pages into one HTML document for printing, whose links stay inside it."""

import posixpath
import re
from collections.abc import Container, Sequence
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

from jinja2 import Environment, FileSystemLoader

from glmref.book import website
from glmref.book.excerpt import Chapter
from glmref.book.layout import Book

STYLES = Path(str(files("material") / "templates/assets/stylesheets"))
TAG = re.compile(r"<[a-z][^>]*>")
NAME = re.compile(r' id="|url\(#')
REFERENCE = re.compile(r'(?P<attribute>href|src)="(?P<target>[^"]*)"')
TABLE = re.compile(r"<table>.*?</table>", re.S)


def html(book: Book, title: str, chapters: Sequence[Chapter], *, solutions: bool, paper: str) -> str:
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
        theme=next(STYLES.glob("main.*.css")).name,
    )


def folders(book: Book) -> list[Path]:
    """Where the files that the document refers to are."""
    return [book.root / "docs", book.root, STYLES]


def _rebased(tag: str, address: str, addresses: Container[str]) -> str:
    """A tag with its page's prefix on every id, and with no link to a page that is left out."""

    def reference(found: re.Match[str]) -> str:
        url = urlsplit(found["target"])
        if url.scheme:
            return found[0]
        path = posixpath.join(posixpath.dirname(address), url.path) if url.path else address
        path = posixpath.normpath(path)
        if found["attribute"] == "src":
            return f'src="{path}"'
        section = f"--{url.fragment}" if url.fragment else ""
        return f'href="#{_anchor(path)}{section}"' if path in addresses else ""

    tag = NAME.sub(rf"\g<0>{_anchor(address)}--", REFERENCE.sub(reference, tag))
    return tag.replace("<details", "<details open")


def _anchor(address: str) -> str:
    return re.sub(r"\W", "-", address.removesuffix(".md"))


def _css_string(text: str) -> str:
    return "".join(f"\\{ord(character):06x}" for character in text)
