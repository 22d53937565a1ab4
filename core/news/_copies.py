"""Exact and near copies, found by MinHash over pairs of adjacent words (Broder 1997).

An article's fingerprint is a fixed-size record in bytes, so a block of them is one array with no decoding.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamsum.core.news._routing import Links, links
from beamsum.core.news._tables import scramble, stable_hash, uid_of
from beamsum.core.news._vectors import uid_in
from beamsum.core.news._wording import runs_of, words_in
from beamsum.core.numerics import Bools, Ints, factorize
from beamsum.core.text import Article
from beamsum.schemas import Document

BANDS = 16  # of four hashes each: a pair with a Jaccard index of 0.7 shares one 99 times in 100
_SHARE_OF_SHORTER = 0.75
_SHARE_OF_LONGER = 0.55
_FORMULA_PAIRS = 4  # on top of the share: short notices differ in little more than a name
_LONGEST_FOOTER = 250  # words
_FIRST_PAIRS = 12
_PAIRS_AT_ONCE = 4096

# The state holds fingerprints, so these and `fingerprint` are part of its format.
_HASHES = 128
_OPENING = 40
TEASER_WORDS = 12  # a text this short, such as "Read more", says nothing without its title
_MULTIPLIERS = scramble(np.arange(1, _HASHES + 1)).view(np.uint64) * np.uint64(2) + np.uint64(1)
FINGERPRINT = np.dtype(
    [("uid", "<i8"), ("size", "<u4"), ("signature", "u1", _HASHES), ("opening", "<u2", _OPENING)]
)


def fingerprint(document: Document, words: Ints) -> bytes:
    """`words` are those of the document's text."""
    if len(words) < TEASER_WORDS:
        words = np.concatenate((words_in(document.title or ""), words))
    in_order = runs_of(words, 2) if len(words) > 1 else np.array([stable_hash(document.text)])
    pairs = factorize(in_order)[0]
    lowest = np.full(_HASHES, np.iinfo(np.uint64).max, dtype=np.uint64)
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        hashes = pairs[start : start + _PAIRS_AT_ONCE, None].view(np.uint64) * _MULTIPLIERS
        lowest = np.minimum(lowest, hashes.min(axis=0))
    signature = scramble(lowest.view(np.int64)).astype(np.uint8)  # a byte of each is enough to compare
    opening = np.resize(in_order, _OPENING).astype(np.uint16)
    return np.array((uid_of(document), len(pairs), signature, opening), FINGERPRINT).tobytes()


def band_keys(record: bytes) -> Ints:
    """The keys under which an article meets its likely copies."""
    bands = np.frombuffer(record, FINGERPRINT)["signature"][0, : 4 * BANDS].view("<u4")
    return scramble(bands.astype(np.int64) * BANDS + np.arange(BANDS))


@dataclass(frozen=True, order=True)
class Signature:
    """An article's fingerprint, from tonight or an earlier night, with the hashes of its id and address."""

    is_remembered: bool
    fingerprint: bytes
    names: tuple[int, ...] = ()

    @property
    def name_key(self) -> int:
        return stable_hash(*self.names) if self.names else self.uid

    @property
    def keys(self) -> Ints:
        """Those under which it meets its other versions, however they are worded, and its likely copies."""
        return np.append(self.name_key, band_keys(self.fingerprint))

    @property
    def uid(self) -> int:
        return uid_in(self.fingerprint)


def link_copies(block: list[Signature]) -> Links:
    """Links each article of a block to its copy or namesake of the lowest uid.

    No two remembered ones are compared.
    """
    block = sorted(block, key=lambda each: each.uid)
    records = np.frombuffer(b"".join(each.fingerprint for each in block), FINGERPRINT)
    tonight = np.flatnonzero([not each.is_remembered for each in block])
    copies = np.zeros((len(block), len(block)), dtype=bool)
    names = np.array([each.name_key for each in block])
    copies[tonight] = _are_copies(records[tonight], records) | np.equal.outer(names[tonight], names)
    copies |= copies.T
    np.fill_diagonal(copies, False)
    linked = copies.any(axis=1)
    return links(records["uid"][linked], records["uid"][copies.argmax(axis=1)[linked]])


def _are_copies(rows: NDArray[Any], columns: NDArray[Any]) -> Bools:
    """For each two fingerprints, whether their texts are copies."""
    agreement = np.count_nonzero(rows["signature"][:, None] == columns["signature"], axis=2) / _HASHES
    jaccard = (agreement - 1 / 256) / (1 - 1 / 256)  # bytes also agree by chance
    sizes = rows["size"].astype(np.float64), columns["size"].astype(np.float64)
    shared = jaccard / (1 + jaccard) * np.add.outer(*sizes)
    shorter = np.minimum.outer(*sizes)
    copies: Bools = shared >= np.minimum(_SHARE_OF_SHORTER * shorter + _FORMULA_PAIRS, 0.95 * shorter)
    copies &= shared >= _SHARE_OF_LONGER * np.maximum.outer(*sizes)
    if (in_doubt := copies & (shorter < _LONGEST_FOOTER)).any():
        one, other = rows["opening"], columns["opening"]
        copies &= ~in_doubt | _has_first_words(one, other) | _has_first_words(other, one).T
    return copies


def _has_first_words(openings: NDArray[Any], others: NDArray[Any]) -> Bools:
    """Whether each text has each other's first words early on. Not so for teasers that share a footer."""
    pairs, places = factorize(np.concatenate((openings, others)).ravel().astype(np.int64))
    own, firsts = np.split(places.reshape(-1, _OPENING), [len(openings)])
    has = np.zeros((len(openings), len(pairs)), dtype=bool)
    np.put_along_axis(has, own, True, axis=1)
    return np.asarray(2 * has[:, firsts[:, :_FIRST_PAIRS]].sum(axis=2) >= _FIRST_PAIRS)


def precedence(article: Article) -> tuple[bool, str, int, str, int]:
    """Sorts an original before its copies: the earliest, and among equals the one with the least added."""
    document = article.document
    date = document.published
    return date is None, date or "", int(article.words.sum()), document.id, uid_of(document)
