"""Measures that match what was found with what was wanted: keyphrases, themes and stories."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

Item = TypeVar("Item", bound=Hashable)


def keyphrase_scores(found: Sequence[Item], wanted: set[Item], top: int) -> dict[str, float]:
    """Recall, precision and F1 of the first `top` phrases. A shorter list still counts as `top` tries."""
    hits = len(wanted.intersection(found[:top]))
    return {
        "keyphrases_recall": hits / len(wanted),
        "keyphrases_precision": hits / top,
        "keyphrases_f1": 2 * hits / (top + len(wanted)),
    }


def clustering_accuracy(found: Mapping[Item, Hashable], wanted: Mapping[Item, Hashable]) -> float:
    """The share of items in the right cluster under the best one-to-one matching (Zha 2002, section 4)."""
    rows: dict[Hashable, int] = {}
    columns: dict[Hashable, int] = {}
    cells = Counter(
        (rows.setdefault(found[item], len(rows)), columns.setdefault(label, len(columns)))
        for item, label in wanted.items()
        if item in found
    )
    confusion = np.zeros((len(rows), len(columns)))
    for cell, count in cells.items():
        confusion[cell] = count
    return float(confusion[linear_sum_assignment(confusion, maximize=True)].sum()) / len(wanted)


def b_cubed(places: Sequence[tuple[str, int] | None]) -> dict[str, float]:
    """Mean B-cubed precision and recall over the documents of one true story.

    `places` gives, for each document, the id and size of the story that it was put in, or None if in none.
    """
    shared = Counter(place for place in places if place is not None)
    return {
        "stories_recall": sum(count**2 for count in shared.values()) / len(places) ** 2,
        "stories_precision": sum(count**2 / size for (_, size), count in sorted(shared.items()))
        / len(places),
    }
