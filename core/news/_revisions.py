"""Whether a near copy of a known article holds any news, or only another outlet's footer."""

from dataclasses import replace
from functools import cached_property
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from beamsum.core.inputs import outlet_of
from beamsum.core.news._copies import TEASER_WORDS, Wording, fingerprint, probes_of, runs_of, words_in
from beamsum.core.news._state import Excerpt, SeenArticle, lead_of, shortened
from beamsum.core.news._tables import short_hash
from beamsum.core.numerics import Bools, Floats, Ints, sums
from beamsum.core.text import BOILERPLATE, Article, Claim, Junk, Line, Report, gist_of, why_junk
from beamsum.schemas import Document

_ON_TOPIC_TERMS, _ON_TOPIC_SHARE = 2, 1 / 3  # either will do, of terms shared with the known text

_REWRITTEN = 0.7  # with this share of its runs of words unknown, a sentence is new and not an edited one
_LONGEST_NOTICE = 100  # words; no two outlets write a longer text alike


def _footer_of(article: Article, is_known: Bools, endings: list[str], is_edit: Bools) -> list[int]:
    """The places of the footer's sentences, among those after the last known one.

    A sentence is of the footer if it speaks for the outlet. One on another subject is too, unless it reports
    something and nothing beside it speaks for the outlet. `endings` are the known versions' last sentences.
    """
    body: list[int] = is_known.nonzero()[0].tolist()
    following = range(body[-1] + 1, len(article.spans)) if body else ()
    if not following:
        return []
    topic = set(article.terms_in(" ".join([*map(article.sentence, body), *endings])).tolist())
    line = Report(article).line
    for_outlet = {index for index in following if _speaks_for_the_outlet(line(index))}

    def is_aside(index: int) -> bool:
        is_off_topic = not is_edit[index] and not _is_on(topic, article, index)
        return is_off_topic and (bool(for_outlet) or not _reports_something(line(index).claim))

    return [index for index in following if index in for_outlet or is_aside(index)]


def footer_after(article: Article, told: set[str]) -> list[str]:
    """The plain footer of an article whose other sentences were all told. `told` has those sentences' gists.

    A short article with a long footer is no near copy of the same without, so only its story can see this.
    """
    if gist_of(lead_of(article).text) not in told:
        return []
    sentences = [" ".join(sentence.split()) for sentence in article.sentences()]
    is_told = np.array([gist_of(sentence) in told for sentence in sentences])
    footer = _footer_of(article, is_told, [], is_edit=np.zeros(len(sentences), dtype=bool))
    is_plain = any(map(_speaks_for_the_outlet, map(Report(article).line, footer)))
    is_all = set(footer).issuperset(index for index in article.prose() if not is_told[index])
    return [sentences[index] for index in footer] if is_plain and is_all else []


def _speaks_for_the_outlet(line: Line) -> bool:
    """Whether a sentence is boilerplate or a credit, names the outlet, or says "we" or "you" unquoted."""
    outlet = outlet_of(line.report.article.document)
    names_outlet = outlet is not None and f" {gist_of(outlet)} " in f" {gist_of(line.text)} "
    return (
        line.grade == BOILERPLATE or line.is_personal or names_outlet or bool(why_junk(line, [Junk.SOURCE]))
    )


def _is_on(topic: set[int], article: Article, index: int) -> bool:
    terms = set(article.terms_in(article.sentence(index)).tolist())
    return len(terms & topic) >= max(min(_ON_TOPIC_TERMS, _ON_TOPIC_SHARE * len(terms)), 1)


def _reports_something(claim: Claim) -> bool:
    return bool(claim.figures or claim.negated or any(word.is_verb for word in claim.content))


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
        ending=shortened(article.sentence(article.prose()[-1])),
    )


def latest_memory(memories: list[SeenArticle]) -> SeenArticle:
    """One memory for those of one text, with the time at which it was last made the current version."""
    latest = max(memories, key=lambda each: ((each.lead and each.lead.time) or "", -each.age))
    return replace(latest, age=min(each.age for each in memories))


def names_of(document: Document) -> list[int]:
    """Between texts that are nearly the same, an equal id or an equal address means the same article."""
    return [short_hash(name) for name in (document.id, document.url) if name]


def is_reissue(article: Article, originals: list[Excerpt]) -> bool:
    """Whether a near copy of these articles is a new report in the old words, and no late reprint of one."""
    own = lead_of(article)
    has_own_title = not own.title or all(each.title != own.title for each in originals)
    last = max(each.time or "" for each in originals)
    is_later = not own.time or own.time > last or (own.time == last and bool(own.title) and has_own_title)
    is_own_notice = has_own_title and article.words.sum() <= _LONGEST_NOTICE
    return is_later and bool(is_own_notice or any(each.outlet == own.outlet for each in originals))


class NearCopy:
    """An article that is compared with known ones. It is read only once, however many they are."""

    def __init__(self, article: Article) -> None:
        self._article = article
        self._runs: dict[bool, tuple[Ints, Ints]] = {}

    def news_beside(self, known: list[SeenArticle]) -> Bools:
        """Which of its sentences none of the known versions has.

        Any change but one of punctuation or of neutral words is news, since one word can turn a report
        around. Only a footer that another outlet has added is not.
        """
        article, is_prose = self._article, self._is_prose
        if article.words.sum() < TEASER_WORDS and not any(map(self._has_its_title, known)):
            return is_prose
        known_gists = set(np.frombuffer(b"".join(seen.gists for seen in known), "<u4").tolist())
        is_known: Bools = np.array([gist in known_gists for gist in self._gists])
        if is_known[is_prose].all():
            return is_prose & ~is_known
        has_gists = bool(known_gists)
        unknown = self._unknown_shares(~is_known, known, with_joins=has_gists)
        # With the same words but another gist, only the splitting differs. A lead is not trusted to that.
        is_known |= (unknown == 0) & ~(has_gists & (is_prose.cumsum() == 1))
        news = is_prose & ~is_known
        if any(name in seen.names for seen in known for name in self._names):
            return news

        endings = [seen.ending for seen in known]
        news[_footer_of(article, is_known & is_prose, endings, is_edit=unknown < _REWRITTEN)] = False
        return news

    def _has_its_title(self, seen: SeenArticle) -> bool:
        return seen.lead is None or gist_of(seen.lead.title or "") == gist_of(
            lead_of(self._article).title or ""
        )

    @cached_property
    def _is_prose(self) -> Bools:
        is_prose = np.zeros(len(self._article.spans), dtype=bool)
        is_prose[self._article.prose()] = True
        return is_prose

    @cached_property
    def _gists(self) -> list[int]:
        return list(gists_of(self._article).tolist())

    @cached_property
    def _names(self) -> list[int]:
        return names_of(self._article.document)

    def _unknown_shares(self, is_asked: Bools, known: list[SeenArticle], with_joins: bool) -> Floats:
        """The share of each sentence's runs that the closest version lacks, or 0 if it is not asked for."""
        if with_joins not in self._runs:
            self._runs[with_joins] = _runs_in(self._article, with_joins)
        rows, runs = self._runs[with_joins]
        rows, probes = rows[is_asked[rows]], probes_of(runs[is_asked[rows]])
        lacking = np.min([sums(rows, ~seen.wording.has(probes), len(is_asked)) for seen in known], axis=0)
        return np.asarray(lacking / np.maximum(np.bincount(rows, minlength=len(is_asked)), 1))


def gists_of(article: Article) -> NDArray[np.uint32]:
    """A hash of each sentence's gist."""
    gists = map(gist_of, article.sentences())
    return np.fromiter((crc32(gist.encode()) for gist in gists), "<u4")


def _runs_in(article: Article, with_joins: bool) -> tuple[Ints, Ints]:
    """Each run of three words, as its sentence's place and its hash.

    The joins are the runs into a neighbouring sentence, which show a word that was cut from an end.
    """
    words = list(map(words_in, article.sentences()))
    if with_joins:
        edges = [words[0][:0], *words, words[0][:0]]
        words = [np.concatenate((edges[at][-1:], own, edges[at + 2][:1])) for at, own in enumerate(words)]
    rows = np.arange(len(words)).repeat([len(each) for each in words])
    is_within_one = rows[:-2] == rows[2:]
    return rows[2:][is_within_one], runs_of(np.concatenate(words), 3)[is_within_one]
