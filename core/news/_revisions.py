"""Whether a version or a near copy of a known article holds any news, or only another outlet's footer."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from beamsum.core.inputs import LONGEST_GAP, outlet_of, time_of
from beamsum.core.news._copies import (
    TEASER_WORDS,
    are_in,
    fingerprint,
    probes_of,
    runs_of,
    wording_of,
    words_in,
)
from beamsum.core.news._state import Excerpt, SeenArticle, lead_of, shortened
from beamsum.core.news._subjects import Subject, own_names, subject_of_article
from beamsum.core.news._tables import short_hash, uid_of
from beamsum.core.news._vectors import day_of, uid_in
from beamsum.core.numerics import Bools, Floats, Ints, sums
from beamsum.core.summary import Group, latest_versions
from beamsum.core.text import BOILERPLATE, Article, Claim, Comparison, Junk, Line, Report, gist_of, why_junk
from beamsum.schemas import Document, Source

_ON_TOPIC_TERMS, _ON_TOPIC_SHARE = 2, 1 / 3  # either will do, of terms shared with the known text

_REWRITTEN = 0.7  # with this share of its runs of words unknown, a sentence is new and not an edited one
_LONGEST_NOTICE = 100  # words; no two outlets write a longer text alike

COPY, MUTED, RETELLING = "copy", "muted", "retelling"
_VERSIONS_COMPARED = 32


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
        names=_names_of(document),
        fingerprint=fingerprint(document, words),
        wording=wording_of(document.text, words),
        gists=gists_of(article).tobytes(),
        lead=lead_of(article),
        ending=shortened(article.sentence(article.prose()[-1])),
    )


def latest_memory(memories: list[SeenArticle]) -> SeenArticle:
    """One memory for those of one text, with the time at which it was last made the current version."""
    latest = max(memories, key=lambda each: ((each.lead and each.lead.time) or "", -each.age))
    return replace(latest, age=min(each.age for each in memories))


def _names_of(document: Document) -> list[int]:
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
        own = lead_of(self._article).title
        return seen.lead is None or gist_of(seen.lead.title or "") == gist_of(own or "")

    @cached_property
    def _is_prose(self) -> Bools:
        is_prose = np.zeros(len(self._article.spans), dtype=bool)
        is_prose[self._article.prose()] = True
        return is_prose

    @cached_property
    def _names(self) -> list[int]:
        return _names_of(self._article.document)

    @cached_property
    def _gists(self) -> list[int]:
        return list(gists_of(self._article).tolist())

    def _unknown_shares(self, is_asked: Bools, known: list[SeenArticle], with_joins: bool) -> Floats:
        """The share of each sentence's runs that the closest version lacks, or 0 if it is not asked for."""
        if with_joins not in self._runs:
            self._runs[with_joins] = _runs_in(self._article, with_joins)
        rows, runs = self._runs[with_joins]
        rows, probes = rows[is_asked[rows]], probes_of(runs[is_asked[rows]])
        lacking = np.min([sums(rows, ~are_in(seen.wording, probes), len(is_asked)) for seen in known], axis=0)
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


@dataclass
class Seen:
    """A row of the `seen` table. docs/output.md describes it."""

    id: str
    title: str | None
    url: str | None
    source: str | None
    published: str | None
    reason: str  # COPY of an earlier article, RETELLING of what its story has told, or MUTED
    repeats_id: str | None
    repeats_title: str | None
    repeats_url: str | None
    story: str | None

    @staticmethod
    def of(
        document: Document | Source, reason: str, repeats: Excerpt | Source | None, story: str | None = None
    ) -> "Seen":
        title = document.title and shortened(document.title)
        own = document.id, title, document.url, document.source, document.published
        if repeats is None:
            return Seen(*own, reason, None, None, None, story)
        return Seen(*own, reason, repeats.id, repeats.title, repeats.url, story)


def sort_out_seen(groups: list[Group], earlier: list[SeenArticle]) -> tuple[list[list[Group]], list[Seen]]:
    """Of tonight's versions and near copies of earlier articles, those that go on to a story, and the others.

    The first list has those with news, in which the sentences that were known count as told. A copy that may
    take its story back to an earlier state follows in a list of its own, since only the story can tell.
    """
    if not earlier:
        return [groups], []
    known = _Earlier(earlier)
    outdated = set(latest_versions(article for group in groups for article in group.articles)[1])
    replaced = {uid_of(article.document) for article in outdated}
    news: list[Group] = []
    returns: list[list[Group]] = []
    seen: list[Seen] = []
    cited: dict[str, Excerpt | None] = {}  # by the id of each version that has no news
    for group in sorted(groups, key=lambda each: each.articles[0] in outdated):
        (article,) = group.articles
        compared, id = _AgainstEarlier(article, known), article.document.id
        group = replace(group, told=compared.known_sentences(), is_reissue=compared.is_reissue())
        if not compared.is_news.any():
            original = cited[id] = compared.original()
            is_current = article not in outdated
            if original and is_current and (group.is_reissue or compared.undoes_an_edit(replaced)):
                returns.append([replace(group, copy_of=Source(original.id, original.title, original.url))])
            else:
                seen.append(Seen.of(article.document, COPY, original))
        elif article in outdated and id in cited:  # it was undone before any night could tell it
            seen.append(Seen.of(article.document, COPY, cited[id]))
        else:
            news.append(group)
    return [news, *returns], seen


class _Earlier:
    """The remembered articles of one set of near copies, which may be thousands of one template."""

    def __init__(self, articles: list[SeenArticle]) -> None:
        self.all = sorted(articles, key=lambda seen: (seen.age, seen.fingerprint))
        self.by_uid = {uid_in(seen.fingerprint): seen for seen in self.all}
        self.by_name: defaultdict[int, list[SeenArticle]] = defaultdict(list)
        self.by_lead: defaultdict[str, list[SeenArticle]] = defaultdict(list)
        self.subjects = {id(seen): Subject(seen.lead) for seen in self.all if seen.lead}
        for seen in self.all:
            self.by_lead[seen.lead.text if seen.lead else ""].append(seen)
            for name in seen.names:
                self.by_name[name].append(seen)


class _AgainstEarlier:
    """One of tonight's articles beside the remembered ones. Of its own versions, only the last counts."""

    def __init__(self, article: Article, earlier: _Earlier) -> None:
        self._article, self._earlier, self._copy = article, earlier, NearCopy(article)
        document, names = article.document, _names_of(article.document)
        self._namesakes = [seen for name in names for seen in earlier.by_name[name][:_VERSIONS_COMPARED]]
        self._identical = earlier.by_uid.get(uid_of(document))
        self._own = [seen for seen in self._namesakes if seen.names == names and self._is_own(seen)]
        latest = max(map(self._recency, self._own), default=None)
        self._last = [seen for seen in self._own if self._recency(seen) == latest]
        self._same = self._same_or_later()
        self._versions = [] if self._same else self._nearest()
        self.is_news: Bools = (
            self._copy.news_beside(self._versions)
            if self._versions
            else np.full(len(article.spans), self._same is None)
        )

    def known_sentences(self) -> tuple[str, ...]:
        places = (~self.is_news).nonzero()[0].tolist()
        return tuple(" ".join(self._article.sentence(index).split()) for index in places)

    def original(self) -> Excerpt | None:
        """What it repeats. State of version 1 has only hashes, so there only an equal name can be given."""
        seen = self._same or self._versions[0]
        return seen.lead or (self._subject.lead if seen.names == _names_of(self._article.document) else None)

    def is_reissue(self) -> bool:
        originals = [seen.lead for seen in self._versions if seen.lead]
        return bool(originals) and not self._own and is_reissue(self._article, originals)

    def undoes_an_edit(self, replaced: set[int]) -> bool:
        """Whether it has a sentence that its last version lacked. `replaced` are tonight's outdated uids."""
        last = self._last
        if self._same:  # with no times, only tonight's saves show that another version came in between
            last = [seen for seen in last if seen is not self._same and uid_in(seen.fingerprint) in replaced]
        return any(self._copy.news_beside([seen]).any() for seen in last)

    def _same_or_later(self) -> SeenArticle | None:
        """This very document, unless it was edited in between, or else a version that outdates it."""
        time = time_of(self._article.document)
        later = [seen for seen in self._last if time and self._recency(seen)[0] > time]
        if self._identical and (later or not self._last or self._identical in self._last):
            return self._identical
        return next(filter(self._opens_alike, later), None)

    def _recency(self, seen: SeenArticle) -> tuple[str, int]:
        """Sorts its versions by their time, unless that is far ahead, and then by their last night."""
        time, own = seen.lead and seen.lead.time, time_of(self._article.document)
        is_misdated = time and own and day_of(time) - day_of(own) > LONGEST_GAP
        return "" if is_misdated else time or "", -seen.age

    def _nearest(self) -> list[SeenArticle]:
        """The few that are nearest to it, without those that are about another subject."""
        with_its_lead = self._earlier.by_lead[self._subject.lead.text][:_VERSIONS_COMPARED]
        nearest = self._namesakes + with_its_lead + self._earlier.all[:_VERSIONS_COMPARED]
        replaced = set(map(id, self._own)) - set(map(id, self._last))
        distinct = list({id(seen): seen for seen in nearest if id(seen) not in replaced}.values())
        return list(filterfalse(self._has_another_subject, distinct[:_VERSIONS_COMPARED]))

    def _is_own(self, seen: SeenArticle) -> bool:
        """Whether a namesake is a version of it. An id alone does not show that: exports count from 1."""
        document = self._article.document
        return seen is self._identical or bool(document.url or document.updated) or self._opens_alike(seen)

    def _opens_alike(self, seen: SeenArticle) -> bool:
        old, new = seen.lead, self._subject.lead
        if old is None or (new.url and new.title and new.title == old.title):
            return True
        leads = Comparison(Claim(old.text, old.language), Claim(new.text, new.language))
        return leads.is_on_one_fact and (bool(new.url) or not self._has_another_subject(seen))

    def _has_another_subject(self, seen: SeenArticle) -> bool:
        return bool(seen.lead and own_names(self._subject, self._earlier.subjects[id(seen)]))

    @cached_property
    def _subject(self) -> Subject:
        return subject_of_article(self._article)
