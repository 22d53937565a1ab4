"""Each vector's nearest neighbours, found in blocks that can be compared on different workers.

Vectors are compared only where they share a key: a strong term or, with a model, a direction of meaning.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamsum.core.news._tables import Table, products, scramble
from beamsum.core.news._vectors import (
    MEANING_KEYS,
    UNIT,
    as_vectors,
    embeddings_in,
    key_terms,
    meaning_keys,
    short_terms,
    uid_in,
    with_meaning,
)
from beamsum.core.numerics import Floats, Ints, opens_run

_BLOCK = 400  # vectors that share a key are dealt into blocks of about this many at most
_KEYS_POSTED = 10  # the strongest shared terms, under each of which a vector meets others
_NEIGHBOURS, _REMEMBERED_NEIGHBOURS = 16, 4
_WEAKEST_EDGE = 0.08  # an edge too weak to join on still counts towards a mean
# Similarity is scaled by how many of the two are remembered stories. To hide a new event under an old id is
# the worse error, and two old stories merge only through articles of tonight that tell both.
_BY_REMEMBERED = np.array([1, 0.88, 0])
# Teasers share few words even within a story, which makes their mean short. Two means whose lengths have less
# than this product are compared by their directions, or one event would stay in several stories.
_LOOSE = 0.43
_DAYS_OF_GRACE = 3
_DAYS_TO_FADE = 14
_FADE = 0.2  # the share of their similarity that articles lose by being far apart in time
_VECTORS_AT_ONCE = 100  # small blocks are compared together, since setting up a product costs the most

# From one of tonight's vectors to another vector, by their uids. `to_story` says that `b` is remembered.
EDGE = np.dtype([("a", "<i8"), ("b", "<i8"), ("strength", "<u2"), ("to_story", "?")])
Edges = NDArray[Any]  # rows of that type
NEIGHBOUR = np.dtype([("b", "<i8"), ("strength", "<u2")])  # an edge beside its vector


def keys_of(vector: bytes) -> Ints:
    """The keys under which a vector may meet similar ones, strongest first."""
    (embedding,) = embeddings_in([vector])
    if not embedding:
        return key_terms(vector)
    return np.concatenate((short_terms(meaning_keys(embedding)), key_terms(vector)))


def blocks_of(vector: bytes, sharers: Table) -> list[int]:
    """The blocks that a vector joins, given how many vectors have each key that is shared."""
    keys, most = keys_of(vector), _KEYS_POSTED + (MEANING_KEYS if any(embeddings_in([vector])) else 0)
    counts = sharers.of(keys)
    chosen = counts.nonzero()[0][:most]
    return list(dealt(uid_in(vector), keys[chosen], counts[chosen]).tolist())


def dealt(uids: Ints | int, keys: Ints, sharers: Ints) -> Ints:
    """The block that a vector joins under a key which so many have."""
    # The deal differs from key to key, so vectors that share several hot keys get several chances to meet.
    return scramble(keys) ^ (scramble(keys ^ uids) % -(-sharers // _BLOCK))


def link_similar(blocks: Iterable[list[bytes]], threshold: float) -> Edges:
    """The edges from each of tonight's vectors to the nearest of those that share a block with it."""
    edges = [_nearest_within(batch, threshold) for batch in _batches(blocks)]
    return _nearest_edges(np.concatenate([np.empty(0, EDGE), *edges]))


def _batches(blocks: Iterable[list[bytes]]) -> Iterator[list[tuple[bytes, int]]]:
    """Whole blocks together, as each vector with its block's number."""
    batch: list[tuple[bytes, int]] = []
    for number, block in enumerate(blocks):
        if batch and len(batch) + len(block) > _VECTORS_AT_ONCE:
            yield batch
            batch = []
        batch += [(vector, number) for vector in block]
    if batch:
        yield batch


def _nearest_within(batch: list[tuple[bytes, int]], threshold: float) -> Edges:
    records, numbers = zip(*sorted(batch), strict=True)
    vectors = as_vectors(list(records))
    uids, is_story = vectors["uid"], vectors["remembered"]
    similarity = similarities(list(records)) * np.equal.outer(numbers, numbers)
    similarity[is_story] = 0
    is_near = (similarity >= min(_WEAKEST_EDGE, threshold / 2) * UNIT) & np.not_equal.outer(uids, uids)
    if len(uids) > _VECTORS_AT_ONCE:  # a first cut, which spares sorting most edges of a large block
        least = np.sort(similarity * ~is_story, axis=1)[:, -_NEIGHBOURS - 1 :][:, :1]
        is_near &= is_story | (np.floor(similarity) >= np.floor(least))
    a, b = is_near.nonzero()
    edges = np.empty(len(a), EDGE)
    edges["a"], edges["b"], edges["to_story"] = uids[a], uids[b], is_story[b]
    edges["strength"] = np.minimum(similarity[a, b], UNIT)
    return _nearest_edges(edges) if len(uids) > _VECTORS_AT_ONCE else edges


def _nearest_edges(edges: Edges) -> Edges:
    """Each vector's strongest distinct edges. The result is the same whether taken at once or in parts."""
    # Ties fall by a hash of both ends, lest many equal vectors all choose the same few neighbours.
    ties = scramble(edges["a"] ^ edges["b"])
    edges = edges[np.lexsort((ties, -edges["strength"].astype(np.int64), edges["to_story"], edges["a"]))]
    edges = edges[opens_run(edges["a"]) | opens_run(edges["b"])]
    runs = (opens_run(edges["a"]) | opens_run(edges["to_story"])).cumsum()
    most = np.where(edges["to_story"], _REMEMBERED_NEIGHBOURS, _NEIGHBOURS)
    kept: Edges = edges[np.arange(len(edges)) - runs.searchsorted(runs) < most]
    return kept


def as_neighbours(edges: Edges) -> bytes:
    """One vector's `_nearest_edges`, in at most 200 bytes."""
    return _nearest_edges(edges)[["b", "strength"]].astype(NEIGHBOUR).tobytes() if len(edges) else b""


def similarities(block: list[bytes]) -> Floats:
    """Of every two vectors, in the order of `as_vectors`."""
    vectors, embeddings = as_vectors(block), embeddings_in(block)
    similarity = products(vectors["terms"], vectors["weights"]) / UNIT
    lengths = np.sqrt(similarity.diagonal() / UNIT, where=vectors["of_teasers"], out=np.ones(len(block)))
    if lengths.min() < _LOOSE**0.5:
        similarity /= np.clip(np.outer(lengths, lengths) / _LOOSE, _LOOSE, 1)
    gaps = np.fmax(np.abs(np.subtract.outer(vectors["day"], vectors["day"])) - _DAYS_OF_GRACE, 0)
    if any(embeddings):
        similarity = with_meaning(similarity / UNIT, embeddings, gaps) * UNIT
    similarity *= 1 - _FADE * gaps / (gaps + _DAYS_TO_FADE)
    remembered = vectors["remembered"].astype(int)
    similarity *= _BY_REMEMBERED[np.add.outer(remembered, remembered)]
    np.fill_diagonal(similarity, 0)
    return similarity
