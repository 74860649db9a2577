"""Writes files into a user's folder without ever costing them work of their own."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path


def publish(files: Mapping[str, bytes], folder: Path, kind: str) -> list[Path]:
    """Make `folder` hold `files`, and return the paths that had to be left as they were.

    A manifest for each `kind` of output records the hash of what was written. A file is
    replaced, or removed once it is no longer wanted, only while it still has that hash.
    """
    folder.mkdir(parents=True, exist_ok=True)
    folder = folder.resolve()
    manifest, written = _manifest(folder, kind)
    kept = []
    try:
        for name in sorted({*written, *files}):
            path, wanted = folder / name, files.get(name)
            if not _is_ours(folder, name, written):
                if wanted not in (None, path.read_bytes() if path.is_file() else None):
                    kept.append(path)
            elif wanted is None:
                path.unlink(missing_ok=True)
                del written[name]
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(wanted)
                written[name] = _hash(wanted)
    finally:
        manifest.write_text(json.dumps(written, indent=0), encoding="utf-8")
    return kept


def may_write(path: Path, kind: str) -> bool:
    """Whether `publish` would write this file, for a command to ask before it does long work."""
    folder = path.parent.resolve()
    return _is_ours(folder, path.name, _manifest(folder, kind)[1])


def _manifest(folder: Path, kind: str) -> tuple[Path, dict[str, str]]:
    path = folder / f".glmref-{kind}.json"
    return path, json.loads(path.read_bytes()) if path.exists() else {}


def _is_ours(folder: Path, name: str, written: Mapping[str, str]) -> bool:
    """Whether the file is inside the folder, and either absent or just as it was written."""
    path = folder / name
    if path.resolve() != path or not path.is_relative_to(folder):
        return False
    return not path.exists() or (path.is_file() and _hash(path.read_bytes()) == written.get(name))


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
