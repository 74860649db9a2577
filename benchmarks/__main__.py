"""Prints the tables of docs/performance.md, and with --write puts them there."""

import argparse
import platform
import warnings
from importlib.metadata import version
from pathlib import Path

from threadpoolctl import threadpool_info, threadpool_limits

from benchmarks import book, costs, fits, gee, growth, shapes, stack, streams
from benchmarks.others import section as others
from benchmarks.paths import section as paths
from glmref.arena.setting import processor

PAGE = Path(__file__).parents[1] / "docs/performance.md"


def setting() -> str:
    """The machine and the versions."""
    blas = next(pool for pool in threadpool_info() if pool["user_api"] == "blas")
    packages = ("numpy", "scipy", "statsmodels", "glum", "scikit-learn")
    return (
        f"{processor()}, {platform.system()}, "
        f"{blas['internal_api']} {blas['version']}, Python {platform.python_version()}, "
        f"{', '.join(f'{name} {version(name)}' for name in packages)}."
    )


SECTIONS = {
    "fits": fits.measure,
    "shapes": shapes.measure,
    "paths": lambda: paths.measure(arguments.workloads, not arguments.no_peers, arguments.limit),
    "streams": streams.measure,
    "gee": gee.measure,
    "others": others.measure,
    "costs": costs.measure,
    "stack": stack.measure,
    "growth": growth.measure,
    "book": book.measure,
    "setting": setting,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
parser.add_argument("--write", action="store_true")
options = parser.add_argument_group("paths")
options.add_argument("--workloads", nargs="+", choices=paths.NAMES, default=paths.NAMES)
options.add_argument("--no-peers", action="store_true", help="time glmref alone")
options.add_argument("--limit", type=float, metavar="SECONDS", help="for one run of a peer")
arguments: argparse.Namespace = parser.parse_args()
if arguments.write and (arguments.no_peers or set(arguments.workloads) != set(paths.NAMES)):
    parser.error("--write needs every workload, and the peers")

warnings.simplefilter("ignore")  # peers warn at the loose tolerances that are tried
with threadpool_limits(1):
    for section in arguments.only:
        text = SECTIONS[section]()
        print(text, end="\n\n", flush=True)
        if arguments.write:
            begin, end = f"<!-- {section} -->", f"<!-- /{section} -->"
            page = PAGE.read_text(encoding="utf-8")
            page = f"{page[: page.index(begin)]}{begin}\n\n{text}\n\n{page[page.index(end) :]}"
            PAGE.write_text(page, encoding="utf-8")
