"""Tonight's articles that an earlier night has had, and what each repeats."""

from collections import defaultdict
from dataclasses import dataclass, replace

from beamsum.core.records import time_of
from beamsum.core.stages import Group
from beamsum.core.stories._excerpts import lead_of, shortened
from beamsum.core.stories._revisions import NearCopy, names_of
from beamsum.core.stories._state import Excerpt, SeenArticle
from beamsum.core.stories._subjects import Subject, own_names, subject_of_article
from beamsum.core.stories._tables import uid_of
from beamsum.core.stories._vectors import uid_in
from beamsum.core.text import Article
from beamsum.schemas import Document, Source

MUTED, RETELLING = "muted", "retelling"
_VERSIONS_COMPARED = 32


@dataclass
class Seen:
    """A row of the `seen` table. docs/digest.md describes it."""

    id: str
    title: str | None
    url: str | None
    source: str | None
    published: str | None
    reason: str  # "copy" of an earlier article, RETELLING of what its story has told, or MUTED
    repeats_id: str | None
    repeats_title: str | None
    repeats_url: str | None
    story: str | None

    @staticmethod
    def of(
        document: Document | Source, reason: str, repeats: Excerpt | None, story: str | None = None
    ) -> "Seen":
        title = document.title and shortened(document.title)
        earlier: tuple[str | None, str | None, str | None] = (
            (repeats.id, repeats.title, repeats.url) if repeats else (None, None, None)
        )
        return Seen(
            document.id, title, document.url, document.source, document.published, reason, *earlier, story
        )


def sort_out_seen(groups: list[Group], earlier: list[SeenArticle]) -> tuple[list[Group], list[Seen]]:
    """Of tonight's near copies of earlier articles, those that have news, and the others.

    In one that has news, the sentences that the earlier versions had count as told.
    """
    if not earlier:
        return groups, []
    known = _Earlier(earlier)
    news, seen = [], []
    for group in groups:
        (article,) = group.articles
        repeated = known.same_or_later(article.document)
        versions = [] if repeated else known.versions_of(article)
        is_news = NearCopy(article).news_beside(versions) if versions else None
        if is_news is not None and is_news.any():
            told = (" ".join(article.sentence(index).split()) for index in (~is_news).nonzero()[0].tolist())
            news.append(replace(group, told=tuple(told)))
        elif repeated or versions:
            seen.append(Seen.of(article.document, "copy", _cited(repeated or versions[0], article)))
        else:
            news.append(group)
    return news, seen


class _Earlier:
    """The remembered articles of one set of near copies, which may be thousands of one template."""

    def __init__(self, articles: list[SeenArticle]) -> None:
        self._all = sorted(articles, key=lambda seen: (seen.age, seen.fingerprint))
        self._by_uid = {uid_in(seen.fingerprint): seen for seen in self._all}
        self._by_name: defaultdict[int, list[SeenArticle]] = defaultdict(list)
        self._by_lead: defaultdict[str, list[SeenArticle]] = defaultdict(list)
        self._subjects = {id(seen): Subject(seen.lead) for seen in self._all if seen.lead}
        for seen in self._all:
            self._by_lead[seen.lead.text if seen.lead else ""].append(seen)
            for name in seen.names:
                self._by_name[name].append(seen)

    def same_or_later(self, document: Document) -> SeenArticle | None:
        """This very document, or a later version of it, after which this one is out of date."""
        time, names = time_of(document), names_of(document)
        later = (
            seen
            for seen in self._own(document)
            if seen.names == names and time and seen.lead and (seen.lead.time or "") > time
        )
        return self._by_uid.get(uid_of(document)) or next(later, None)

    def versions_of(self, article: Article) -> list[SeenArticle]:
        """The few that are nearest to an article, without those that are about another subject."""
        subject = subject_of_article(article)
        nearest = [
            *self._own(article.document),
            *self._by_lead[subject.lead.text][:_VERSIONS_COMPARED],
            *self._all[:_VERSIONS_COMPARED],
        ]
        distinct = list({id(seen): seen for seen in nearest}.values())[:_VERSIONS_COMPARED]
        return [seen for seen in distinct if not (seen.lead and own_names(subject, self._subjects[id(seen)]))]

    def _own(self, document: Document) -> list[SeenArticle]:
        return [seen for name in names_of(document) for seen in self._by_name[name][:_VERSIONS_COMPARED]]


def _cited(seen: SeenArticle, article: Article) -> Excerpt | None:
    """State of version 1 names an article only by hashes, so only an equal name can be given."""
    return seen.lead or (lead_of(article) if seen.names == names_of(article.document) else None)
