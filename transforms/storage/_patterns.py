"""Glob patterns for remote paths."""

import fnmatch
import re
from collections.abc import Iterable

WILDCARD = re.compile(r"[*?\[]")
_STARS = r"(?<=/)\*\*/|\*\*|\*|\?"
_BRACKETS = r"\[!?+\]?+[^\]/]*\]"
# `**.jsonl` reaches into folders, as it does in Beam's own patterns.
_MEANINGS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def literal_start(pattern: str) -> str:
    """The part of a pattern before its first wildcard."""
    return WILDCARD.split(pattern)[0]


def matching(paths: Iterable[str], pattern: str, literal_brackets: bool) -> list[str]:
    """Keeps the paths that match a pattern, or lie in a folder that does."""
    wildcards = _STARS if literal_brackets else f"{_STARS}|{_BRACKETS}"
    expression = ""
    for place, token in enumerate(re.split(f"({wildcards})", pattern)):
        if place % 2 == 0:  # the text between two wildcards
            expression += re.escape(token)
        else:  # `fnmatch` ends its expression with an anchor of two characters
            expression += _MEANINGS.get(token) or f"(?!/){fnmatch.translate(token)[:-2]}"
    wanted = re.compile(expression + ("" if pattern.endswith("/") else r"(?:/|\Z)"), re.DOTALL)
    return list(filter(wanted.match, paths))
