"""A run's counts, rejects and first summaries, with each document's themes drawn as in Zha's Figure 1."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from beamsum.schemas import Reject, Story, Summary
from beamsum.transforms.pages._card import card_of
from beamsum.transforms.pages._render import render

_STRIPS = 25


@dataclass
class Strip:
    """One document. `runs` holds the start, length and theme of each stretch of sentences."""

    title: str
    length: int
    runs: list[tuple[int, int, int]]
    chosen: list[tuple[int, str]]


def report_page(manifest: Any, rows: list[Summary], examples: dict[str, list[Reject]]) -> bytes:
    """`examples` has a few rejects of each reason."""
    summaries = [
        {
            "row": row,
            "heading": _heading(row),
            "status": row.status if isinstance(row, Story) else None,
            "card": card_of(row),
            "strips": _strips(row),
        }
        for row in rows
    ]
    return render("report.html", manifest=manifest, summaries=summaries, examples=examples, most=_STRIPS)


def _heading(row: Summary) -> str:
    if isinstance(row, Story):
        return row.headline
    alone = len(row.documents) == 1 and row.documents[0].id == row.group
    return (row.documents[0].title if alone else None) or row.group


def _strips(row: Summary) -> list[Strip]:
    """Empty unless the run had `--explain`."""
    themes: dict[str, dict[int, int]] = defaultdict(dict)
    for theme in row.themes:
        if theme.parent is None:
            for member in theme.members:
                themes[member.doc_id][member.index] = theme.id
    chosen = defaultdict(list)
    for sentence in row.sentences:
        chosen[sentence.doc_id].append((sentence.index, sentence.text))
    strips = []
    for document in row.documents:
        if theme_at := themes.get(document.id):
            length = max(theme_at) + 1
            title = document.title or document.id
            strips.append(Strip(title, length, _runs(theme_at, length), chosen[document.id]))
    return strips


def _runs(theme_at: dict[int, int], length: int) -> list[tuple[int, int, int]]:
    runs = []
    for theme, stretch in groupby(range(length), theme_at.get):
        indices = list(stretch)
        if theme is not None:
            runs.append((indices[0], len(indices), theme))
    return runs
