"""`glmref serve`."""

from argparse import ArgumentParser

from glmref.book.layout import Book


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="default: 8000")


def serve(book: Book, port: int) -> int:
    """Serve the site on localhost, and reload it when a file changes."""
    from glmref.book import website

    website.serve(book, port)
    return 0
