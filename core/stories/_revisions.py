"""Whether a near copy of a known article holds any news."""

from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from beamsum.core.claims import gist_of
from beamsum.core.numerics import Bools, Floats, Ints, sums
from beamsum.core.stories._copies import fingerprint
from beamsum.core.stories._excerpts import lead_of, prose_of, shortened
from beamsum.core.stories._footers import footer_of
from beamsum.core.stories._state import SeenArticle
from beamsum.core.stories._tables import short_hash
from beamsum.core.stories._wording import Wording, runs_of, words_in
from beamsum.core.text import Article
from beamsum.schemas import Document

_REWRITTEN = 0.7  # with this share of its runs of words unknown, a sentence is new and not an edited one


def remember_article(article: Article) -> SeenArticle:
    """What later nights, and tonight's other copies, are compared with."""
    document, words = article.document, words_in(article.document.text)
    return SeenArticle(
        age=0,
        names=names_of(document),
        fingerprint=fingerprint(document, words),
        wording=Wording.of(document.text, words),
        gists=gists_of(article).tobytes(),
        lead=lead_of(article),
        ending=shortened(article.sentence(prose_of(article)[-1])),
    )


def names_of(document: Document) -> list[int]:
    """Between texts that are nearly the same, an equal id or an equal address means the same article."""
    return [short_hash(name) for name in (document.id, document.url) if name]


def news_sentences(article: Article, known: list[SeenArticle]) -> Bools:
    """Which sentences of a near copy none of the known versions has.

    Any change but one of punctuation or of neutral words is news, since one word can turn a report around.
    Only a footer that another outlet has added is not.
    """
    is_prose = np.zeros(len(article.spans), dtype=bool)
    is_prose[prose_of(article)] = True
    is_known = np.isin(gists_of(article), np.frombuffer(b"".join(seen.gists for seen in known), "<u4"))
    if is_known[is_prose].all():
        return is_prose & ~is_known
    has_gists = any(seen.gists for seen in known)
    unknown = _unknown_shares(_runs_by_sentence(article, with_joins=has_gists), known)
    # With the same words but another gist, only the splitting differs. A lead is not trusted to that.
    is_known |= (unknown == 0) & ~(has_gists & (is_prose.cumsum() == 1))
    news = is_prose & ~is_known
    if any(name in seen.names for seen in known for name in names_of(article.document)):
        return news

    footer = footer_of(article, is_known & is_prose, [seen.ending for seen in known], unknown < _REWRITTEN)
    news[footer] = False
    return news


def gists_of(article: Article) -> NDArray[np.uint32]:
    """A hash of each sentence's gist."""
    gists = (gist_of(article.sentence(index)) for index in range(len(article.spans)))
    return np.fromiter((crc32(gist.encode()) for gist in gists), "<u4")


def _runs_by_sentence(article: Article, with_joins: bool) -> list[Ints]:
    """Each sentence's runs of three words. Those into its neighbours show a word cut from an end."""
    words = [words_in(article.sentence(index)) for index in range(len(article.spans))]
    if with_joins:
        edges = [words[0][:0], *words, words[0][:0]]
        words = [np.concatenate((edges[at][-1:], own, edges[at + 2][:1])) for at, own in enumerate(words)]
    return [runs_of(each, 3) for each in words]


def _unknown_shares(sentences: list[Ints], known: list[SeenArticle]) -> Floats:
    """For each sentence, the share of its runs that the closest known version lacks."""
    sizes = np.array([len(runs) for runs in sentences])
    rows, runs = np.arange(len(sizes)).repeat(sizes), np.concatenate(sentences)
    lacking = np.min([sums(rows, ~seen.wording.has(runs), len(sizes)) for seen in known], axis=0)
    return np.asarray(lacking / np.maximum(sizes, 1))
