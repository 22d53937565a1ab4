"""A text's wording as hashes, and its exact and near copies, which MinHash finds (Broder 1997).

The digest's state holds these hashes, so none may depend on a language, a stemmer, a list of stop words or
a sentence splitter, and any change needs a new version of the state.

An article's fingerprint is a fixed-size record in bytes, so a block of them is one array with no decoding.
"""

import string
from collections.abc import Iterable, Iterator
from typing import Any
from zlib import crc32

import numpy as np
import regex
from numpy.typing import NDArray

from beamsum.core.inputs import normalized
from beamsum.core.news._tables import scramble, stable_hash, uid_of
from beamsum.core.news._vectors import uid_in
from beamsum.core.numerics import Bools, Ints, factorize, kernel, sums
from beamsum.core.summary import Group
from beamsum.core.text import Article, in_ascii, keeping
from beamsum.schemas import Document

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_NUMBER = regex.compile(r"\d+")
_ASCII_WORDS = keeping(string.ascii_letters + string.digits)
_BITS_PER_ITEM = 14  # one unknown item in 800 passes for known
_PROBES = np.arange(1, 9)

_BANDS, _BAND_WIDTH = 16, 4  # a pair with a Jaccard index of 0.7 shares a band 99 times in 100
_NEIGHBOURS_IN_BAND = 32  # that each is compared with, so that a band which thousands share takes linear time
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
FINGERPRINT = np.dtype(
    [("uid", "<i8"), ("size", "<u4"), ("signature", "u1", _HASHES), ("opening", "<u2", _OPENING)]
)
_SIGNATURE = np.dtype([("print", FINGERPRINT), ("name", "<i8"), ("remembered", "?")])


def wording_of(text: str, words: Ints) -> bytes:
    """A Bloom filter of a text's runs of three words, and of its numbers."""
    numbers = _hashes([number.encode() for number in _NUMBER.findall(text)])
    items = factorize(np.concatenate((runs_of(words, 3), numbers)))[0]
    bits = np.zeros(8 * (len(items) * _BITS_PER_ITEM // 8 + 8), dtype=bool)
    bits[probes_of(items) % len(bits)] = True
    return np.packbits(bits).tobytes()


def are_in(wording: bytes, probes: Ints) -> Bools:
    """Whether the filter has each item, given the items' `probes_of`."""
    bits = np.unpackbits(np.frombuffer(wording, np.uint8))
    return np.asarray(bits[probes % len(bits)].all(axis=1))


def words_in(text: str) -> Ints:
    """A hash of each word, whatever its case, its Unicode form and the punctuation around it."""
    words: list[bytes] = []
    for line in normalized("NFKC", text).casefold().split("\n"):  # one accent then slows only its own line
        if (plain := in_ascii(line)) is None:
            words += map(str.encode, _WORD.findall(_UNSPACED.sub(_in_threes, line)))
        else:
            words += plain.translate(_ASCII_WORDS).split()
    return _hashes(words)


def runs_of(words: Ints, length: int) -> Ints:
    """A hash of each run of so many words."""
    runs = scramble(words)
    for offset in range(1, length):
        runs = scramble(runs[:-1] ^ words[offset:])
    return runs


def _in_threes(unspaced: regex.Match[str]) -> str:
    """In a script without spaces, every three characters in a row stand for a word."""
    text = unspaced[0]
    return "".join(f" {text[start : start + 3]} " for start in range(len(text)))


def _hashes(words: list[bytes]) -> Ints:
    return np.fromiter(map(crc32, words), np.int64, len(words))


def probes_of(items: Ints) -> Ints:
    """A row of hashes for each item, which say where a filter of any size has its bits."""
    return scramble((scramble(items)[:, None] ^ _PROBES).ravel()).reshape(-1, len(_PROBES))


def fingerprint(document: Document, words: Ints) -> bytes:
    """`words` are those of the document's text."""
    if len(words) < TEASER_WORDS:
        words = np.concatenate((words_in(document.title or ""), words))
    in_order = runs_of(words, 2) if len(words) > 1 else np.array([stable_hash(document.text)])
    pairs, seeds = factorize(in_order)[0], scramble(np.arange(1, _HASHES + 1))
    signature = scramble(_min_hashes(pairs, seeds)).astype(np.uint8)  # a byte of each is enough to compare
    opening = np.resize(in_order, _OPENING).astype(np.uint16)
    return np.array((uid_of(document), len(pairs), signature, opening), FINGERPRINT).tobytes()


@kernel
def _min_hashes(items: Ints, seeds: Ints) -> Ints:
    """The lowest of the items under each of several hash functions, each a product with an odd number."""
    lowest = np.empty(len(seeds), np.int64)
    for function in range(len(seeds)):
        odd = np.uint64(2 * seeds[function] + 1)
        least = np.uint64(items[0]) * odd
        for place in range(len(items)):
            least = min(least, np.uint64(items[place]) * odd)
        lowest[function] = np.int64(least)
    return lowest


def signature_of(fingerprint: bytes, names: list[int], is_remembered: bool) -> bytes:
    """What the search for copies needs of an article, from tonight or from an earlier night."""
    name = stable_hash(*names) if names else uid_in(fingerprint)
    return fingerprint + name.to_bytes(8, "little") + bytes([is_remembered])


def label_copies(signatures: Iterable[bytes]) -> Iterator[tuple[int, int]]:
    """Gives the uid of each article that has a near copy or a namesake, with the lowest uid of their set.

    A set with none of tonight's articles is left out. It takes about 400 bytes for each signature.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = _in_order(signatures)
    count, sets = len(rows), np.arange(len(rows))
    for band in (None, *range(_BANDS)):
        a, b = _namesakes(rows) if band is None else _copies_in_band(rows, band, sets)
        if len(a):
            links = coo_array((np.ones(len(a), bool), (sets[a], sets[b])), shape=(count, count))
            sets = connected_components(links, directed=False)[1][sets].astype(np.int64)
    uids, lowest = rows["print"]["uid"], np.full(count, np.iinfo(np.int64).max)
    np.minimum.at(lowest, sets, uids)
    is_wanted = (np.bincount(sets)[sets] > 1) & (sums(sets, ~rows["remembered"], count)[sets] > 0)
    return zip(uids[is_wanted].tolist(), lowest[sets[is_wanted]].tolist(), strict=True)


def _in_order(signatures: Iterable[bytes]) -> NDArray[Any]:
    """One array, in which equal texts are neighbours, whatever the order given."""
    joined = bytearray()
    for signature in signatures:
        joined += signature
    rows = np.frombuffer(joined, _SIGNATURE)
    prints = rows["print"]
    return rows[np.lexsort((rows["remembered"], prints["uid"], _band(rows, _BANDS + 1), _band(rows, _BANDS)))]


def _band(rows: NDArray[Any], band: int) -> NDArray[np.uint32]:
    hashes = rows["print"]["signature"][:, _BAND_WIDTH * band : _BAND_WIDTH * (band + 1)]
    return np.ascontiguousarray(hashes).view("<u4").ravel()


def _namesakes(rows: NDArray[Any]) -> tuple[Ints, Ints]:
    """Links the articles that have one id and address, however they are worded."""
    order = rows["name"].argsort()
    is_same = rows["name"][order[1:]] == rows["name"][order[:-1]]
    return order[1:][is_same], order[:-1][is_same]


def _copies_in_band(rows: NDArray[Any], band: int, sets: Ints) -> tuple[Ints, Ints]:
    """Links the copies among those that share a band, unless they are of one set or both remembered."""
    keys = _band(rows, band)
    order, found = keys.argsort(kind="stable"), [np.zeros((2, 0), np.int64)]
    places = np.arange(len(order))
    for distance in range(1, _NEIGHBOURS_IN_BAND + 1):
        places = places[places >= distance]
        places = places[keys[order[places]] == keys[order[places - distance]]]
        if not len(places):
            break
        pairs = np.array([order[places], order[places - distance]])
        pairs = pairs[:, (sets[pairs[0]] != sets[pairs[1]]) & ~rows["remembered"][pairs].all(axis=0)]
        for start in range(0, pairs.shape[1], _PAIRS_AT_ONCE):
            some = pairs[:, start : start + _PAIRS_AT_ONCE]
            found.append(some[:, _are_copies(rows["print"][some[0]], rows["print"][some[1]])])
    a, b = np.concatenate(found, axis=1)
    return a, b


def _are_copies(one: NDArray[Any], other: NDArray[Any]) -> Bools:
    """For each pair of fingerprints, whether their texts are copies."""
    agreement = np.count_nonzero(one["signature"] == other["signature"], axis=1) / _HASHES
    jaccard = (agreement - 1 / 256) / (1 - 1 / 256)  # bytes also agree by chance
    shorter, longer = np.sort([one["size"], other["size"]], axis=0).astype(np.float64)
    shared = jaccard / (1 + jaccard) * (shorter + longer)
    copies: Bools = shared >= np.minimum(_SHARE_OF_SHORTER * shorter + _FORMULA_PAIRS, 0.95 * shorter)
    copies &= shared >= _SHARE_OF_LONGER * longer
    in_doubt = copies & (shorter < _LONGEST_FOOTER)
    openings = one["opening"][in_doubt], other["opening"][in_doubt]
    copies[in_doubt] = _has_first_words(*openings) | _has_first_words(*reversed(openings))
    return copies


def _has_first_words(openings: NDArray[Any], others: NDArray[Any]) -> Bools:
    """Whether each text has its partner's first words early on. Not so for teasers that share a footer."""
    has = (openings[:, :, None] == others[:, None, :_FIRST_PAIRS]).any(axis=1)
    return np.asarray(2 * has.sum(axis=1) >= _FIRST_PAIRS)


def precedence(article: Article) -> tuple[bool, str, int, str, int]:
    """Sorts an original before its copies: the earliest, and among equals the one with the least added."""
    document = article.document
    date = document.published
    return date is None, date or "", int(article.words.sum()), document.id, uid_of(document)


def lead_article(group: Group) -> Article:
    """The article that stands for a set of copies."""
    originals = [article for article in group.articles if article.duplicate_of is None]
    if len(originals) != 1:
        raise ValueError("Stories and copies are found among single articles: do not group them first.")
    return originals[0]
