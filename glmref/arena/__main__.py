"""Regenerates the arena's stored results."""

from glmref.arena.command import main

if __name__ == "__main__":
    main()
