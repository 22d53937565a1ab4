"""Finding elements in a parsed HTML text."""

from typing import Any


def select(root: Any, selector: str) -> list[Any]:
    """Lists the elements under `root` that match a CSS selector."""
    found = root.query_selector_all(selector)
    return list(found[:]) if len(found) else []  # the slice is linear; resiliparse 2's iteration is quadratic
