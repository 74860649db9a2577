"""What happens when a part of glmref is used without the extra that it needs."""


def missing(name: str, extra: str) -> ImportError:
    """The error that says what to install."""
    return ImportError(
        f"glmref.{name} needs the extra glmref[{extra}]. In a clone of the repository, run: "
        f'python -m pip install ".[{extra}]"'
    )


def stand_in(name: str, extra: str, cause: ImportError) -> type:
    """A class that can be imported and listed, and that raises when it is called."""

    def refuse(*args: object, **kwargs: object) -> None:
        raise missing(name, extra) from cause

    return type(name, (), {"__new__": refuse, "__doc__": str(missing(name, extra))})
