"""How long the site takes to build and reload."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import urlopen

from benchmarks.timing import table


def copy_book(root: Path) -> None:
    """Copy the book to this folder."""
    source = Path(__file__).parents[1]
    for folder in ("glmref", "cards", "docs"):
        shutil.copytree(source / folder, root / folder)
    shutil.copy(source / "mkdocs.yml", root)


def wait_for(url: str, text: str) -> float:
    """Seconds until the page holds the text."""
    began = time.perf_counter()
    while time.perf_counter() - began < 300:
        with suppress(OSError), urlopen(url) as page:
            if text in page.read().decode():
                return time.perf_counter() - began  # the request waits while a build runs
        time.sleep(0.1)
    raise TimeoutError(url)


def measure() -> str:
    """The table of seconds."""
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        root, command = Path(folder), [sys.executable, "-m", "glmref"]
        copy_book(root)
        env = os.environ | {"XDG_CACHE_HOME": str(root / "cache")}
        for label in ("first build, running every example", "a later build"):
            began = time.perf_counter()
            build = [*command, "build", "out"]
            subprocess.run(build, cwd=root, env=env, check=True, stdout=subprocess.DEVNULL)
            seconds[label] = time.perf_counter() - began

        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        url = f"http://127.0.0.1:{port}/cards/foundations/observed-hessian.html"
        serve, quiet = [*command, "serve", "--port", str(port)], subprocess.DEVNULL
        with subprocess.Popen(serve, cwd=root, env=env, stdout=quiet, stderr=quiet) as server:
            try:
                wait_for(url, "Hessian")
                with (root / "cards/foundations/observed-hessian.md").open("a") as card:
                    card.write("\nFreshly edited.\n")
                seconds["reload after editing a card"] = wait_for(url, "Freshly edited")
            finally:
                server.terminate()
    return table(["The site", "Seconds"], ([k, f"{v:.1f}"] for k, v in seconds.items()))
