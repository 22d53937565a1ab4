"""How long a summary may be."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Budget:
    """Exactly one of these is set. `ratio` is a share of the group's words."""

    words: int | None = None
    bytes: int | None = None
    sentences: int | None = None
    ratio: float | None = None
