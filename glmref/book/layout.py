"""Where the book's files are, in a checkout and in an installed wheel."""

from dataclasses import dataclass
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
PACKAGED = PACKAGE / "book" / "content"


@dataclass(frozen=True)
class Book:
    """A folder that holds `cards/`, `docs/` and `mkdocs.yml`."""

    root: Path = PACKAGED if PACKAGED.is_dir() else PACKAGE.parent

    @property
    def cards(self) -> dict[str, Path]:
        """Each card's file, by id."""
        return {path.stem: path for path in sorted(self.root.glob("cards/*/[!.]*.md"))}

    @property
    def docs(self) -> list[Path]:
        """The pages that are not cards."""
        return sorted(self.root.glob("docs/**/[!.]*.md"))

    @property
    def weeks(self) -> list[Path]:
        """The pages of the course's weeks, in order."""
        return sorted(self.root.glob("docs/course/week-[0-9][0-9].md"))

    def name(self, path: Path) -> str:
        """A page's path within the repository, such as `cards/classical/newton.md`."""
        return path.relative_to(self.root).as_posix()


def module_name(card: Path) -> str:
    """The import name of the module that pairs with a card's file."""
    return f"glmref.{card.parent.name}.{card.stem.replace('-', '_')}"


def module_path(card: Path) -> str:
    """The path of that module within the repository."""
    return module_name(card).replace(".", "/") + ".py"
