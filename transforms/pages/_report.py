"""A run's counts, rejects and first summaries, each with the themes that explain it."""

from collections.abc import Iterable
from typing import Any

from beamsum.schemas import Reject, Story, Summary
from beamsum.transforms.pages._card import card_of
from beamsum.transforms.pages._rejects import count_rejects
from beamsum.transforms.pages._render import render
from beamsum.transforms.pages._themes import explain


def report_page(manifest: Any, rows: list[Summary], rejects: Iterable[Reject]) -> bytes:
    """`rows` are the summaries to show, and `rejects` are all those of the run."""
    summaries = [
        {
            "heading": _heading(row),
            "status": row.status if isinstance(row, Story) else None,
            "card": card_of(row),
            "explanation": explain(row),
        }
        for row in rows
    ]
    return render(
        "report.html",
        manifest=manifest,
        summaries=summaries,
        rejects=count_rejects(rejects),
        shards=[name for name in manifest.files if name.startswith("rejects/")],
    )


def _heading(row: Summary) -> str:
    if isinstance(row, Story):
        return row.headline
    alone = len(row.documents) == 1 and row.documents[0].id == row.group
    return (row.documents[0].title if alone else None) or row.group
