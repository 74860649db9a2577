"""What the subcommands share."""

from collections.abc import Mapping
from pathlib import Path

from glmref.book.publish import publish


class CommandError(Exception):
    """A command cannot do what was asked."""


def write(files: Mapping[str, bytes], folder: Path, kind: str) -> bool:
    """Publish the files, name each one that was in the way, and return whether none was."""
    kept = publish(files, folder, kind)
    for path in kept:
        print(f"kept {path}: it is yours, or you edited it. Move it away to get a new one.")
    return not kept
