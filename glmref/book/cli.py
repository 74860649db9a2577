"""The `glmref` command.

The subcommand NAME is the module `NAME_command`. It defines `add_arguments(parser)`, and a function
`NAME(book, **options)` that returns the exit status and whose docstring is the help. That function
imports whatever needs an extra, so that the help needs none.
"""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from inspect import cleandoc

from glmref.book.command import CommandError
from glmref.book.layout import Book

COMMANDS = {  # each with the extra that installs everything it needs
    "serve": "site",
    "build": "site",
    "check": "site",
    "notebooks": "site",
    "pdf": "pdf",
    "assignments": "site",
    "grade": "site",
}
MISSING = (
    "this needs the `{extra}` extra, and {package} is not installed.\n"
    'In a clone of the repository, run:  python -m pip install ".[{extra}]"'
)


def main(arguments: Sequence[str] | None = None, book: Book | None = None) -> int:
    """Run a command and return its exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    named = [name for name in arguments[:1] if name in COMMANDS]
    options = vars(_parser(named or [*COMMANDS]).parse_args(arguments))
    command = options.pop("command")
    logging.basicConfig(format="%(message)s")
    os.environ["MPLBACKEND"] = "agg"
    try:
        status: int = command(book or Book(), **options)
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        extra = COMMANDS[arguments[0]]
        print("glmref:", MISSING.format(extra=extra, package=package), file=sys.stderr)
        return 2
    except (CommandError, OSError, ValueError) as error:
        print(f"glmref: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return status


def _parser(names: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="glmref", description="Read, check and export the book.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in names:
        module = import_module(f"glmref.book.{name}_command")
        command = getattr(module, name)
        text = cleandoc(command.__doc__)
        own = commands.add_parser(name, help=text.partition("\n\n")[0], description=text)
        own.set_defaults(command=command)
        module.add_arguments(own)
    return parser
