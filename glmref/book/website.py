"""Builds and serves the site with MkDocs."""

import logging
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from markdown import Markdown  # type: ignore[import-untyped]
from mkdocs.commands.build import build as mkdocs_build
from mkdocs.commands.serve import serve as mkdocs_serve
from mkdocs.config import load_config
from mkdocs.utils import CountHandler

from glmref.book.layout import PACKAGE, Book


def build(book: Book) -> tuple[dict[str, bytes], int]:
    """The site's files by path, and the number of faults that were logged on the way."""
    logger, counter = logging.getLogger("mkdocs"), CountHandler(level=logging.WARNING)
    logger.addHandler(counter)
    try:
        with TemporaryDirectory() as folder:
            config = load_config(site_dir=folder, **_settings(book))
            config.plugins.on_startup(command="build", dirty=False)
            mkdocs_build(config)
            config.plugins.on_shutdown()
            paths = filter(Path.is_file, Path(folder).rglob("*"))
            files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    finally:
        logger.removeHandler(counter)
    return files, sum(count for _, count in counter.get_counts())


def serve(book: Book, port: int) -> None:
    """Serve the site on localhost until interrupted, rebuilding it when a file changes."""
    logging.getLogger("mkdocs").setLevel(logging.INFO)
    mkdocs_serve(dev_addr=f"127.0.0.1:{port}", livereload=True, **_settings(book))


def converter(book: Book) -> Markdown:
    """Turns Markdown into HTML as the site does, but for the directives of mkdocstrings."""
    config = load_config(**_settings(book))
    return Markdown(extensions=config.markdown_extensions, extension_configs=config.mdx_configs)


def _settings(book: Book) -> dict[str, Any]:
    """In a wheel the package is not beside `mkdocs.yml`, so the hook's path is given here."""
    os.environ["NO_MKDOCS_2_WARNING"] = "1"
    hook = str(PACKAGE / "book" / "hook.py")
    return {"config_file": str(book.root / "mkdocs.yml"), "hooks": [hook]}
