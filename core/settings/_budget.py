"""How long a summary may be."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Budget:
    """Exactly one of the first five is set. `ratio` is a share of the group's words."""

    words: int | None = None
    bytes: int | None = None
    sentences: int | None = None
    ratio: float | None = None
    tokens: int | None = None
    count_tokens: Callable[[str], int] = len
    held_back: int = 0  # tokens that are kept free, because sentences count for more once they are joined
