"""ROUGE-1, 2, L and SU4 (Lin 2004), pooled over the references as ROUGE-1.5.5 pools them."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

Tokens = Sequence[str]

_MAX_SKIP = 4


def rouge(summary: Tokens, references: Sequence[Tokens]) -> dict[str, float]:
    """Recall, precision and F1 of each ROUGE, from 0 to 1, under names such as `rouge2_recall`."""
    scores: dict[str, float] = {}
    for name, units in (
        ("rouge1", _unigrams),
        ("rouge2", _bigrams),
        ("rougeSU4", _skip_bigrams_and_unigrams),
    ):
        found, wanted = units(summary), [units(reference) for reference in references]
        hits = sum((found & each).total() for each in wanted)
        scores |= _ratios(name, hits, found.total() * len(wanted), sum(each.total() for each in wanted))
    hits = sum(longest_common_subsequence(summary, reference) for reference in references)
    return scores | _ratios("rougeL", hits, len(summary) * len(references), sum(map(len, references)))


def longest_common_subsequence(first: Tokens, second: Tokens) -> int:
    """Its length. One integer holds a row of the usual table, with a zero bit wherever the row steps up."""
    places: dict[str, int] = {}
    for place, token in enumerate(second):
        places[token] = places.get(token, 0) | 1 << place
    row = ones = (1 << len(second)) - 1
    for token in first:
        matches = row & places.get(token, 0)
        row = ((row + matches) | (row - matches)) & ones
    return len(second) - row.bit_count()


def _unigrams(tokens: Tokens) -> Counter[tuple[str, ...]]:
    return Counter(zip(tokens, strict=True))


def _bigrams(tokens: Tokens) -> Counter[tuple[str, ...]]:
    return Counter(pairwise(tokens))


def _skip_bigrams_and_unigrams(tokens: Tokens) -> Counter[tuple[str, ...]]:
    units = _unigrams(tokens)
    for skipped in range(_MAX_SKIP + 1):
        units.update(zip(tokens, tokens[skipped + 1 :], strict=False))
    return units


def _ratios(name: str, hits: int, found: int, wanted: int) -> dict[str, float]:
    return {
        f"{name}_recall": hits / max(wanted, 1),
        f"{name}_precision": hits / max(found, 1),
        f"{name}_f1": 2 * hits / max(found + wanted, 1),
    }
