"""Tonight's articles that an earlier night has had, and what each repeats."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse

import numpy as np

from beamsum.core.inputs import LONGEST_GAP, time_of
from beamsum.core.news._revisions import NearCopy, is_reissue, names_of
from beamsum.core.news._state import Excerpt, SeenArticle, shortened
from beamsum.core.news._subjects import Subject, own_names, subject_of_article
from beamsum.core.news._tables import uid_of
from beamsum.core.news._vectors import day_of, uid_in
from beamsum.core.numerics import Bools
from beamsum.core.summary import Group, latest_versions
from beamsum.core.text import Article, Claim, Comparison
from beamsum.schemas import Document, Source

COPY, MUTED, RETELLING = "copy", "muted", "retelling"
_VERSIONS_COMPARED = 32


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
        earlier: tuple[str | None, str | None, str | None] = (
            (repeats.id, repeats.title, repeats.url) if repeats else (None, None, None)
        )
        return Seen(
            document.id, title, document.url, document.source, document.published, reason, *earlier, story
        )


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
            if (
                original
                and article not in outdated
                and (group.is_reissue or compared.undoes_an_edit(replaced))
            ):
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
        document, names = article.document, names_of(article.document)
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
        return seen.lead or (self._subject.lead if seen.names == names_of(self._article.document) else None)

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
        with_its_lead = self._earlier.by_lead[self._subject.lead.text]
        nearest = [
            *self._namesakes,
            *with_its_lead[:_VERSIONS_COMPARED],
            *self._earlier.all[:_VERSIONS_COMPARED],
        ]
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
        is_on_its_fact = Comparison(
            Claim(old.text, old.language), Claim(new.text, new.language)
        ).is_on_one_fact
        return is_on_its_fact and (bool(new.url) or not self._has_another_subject(seen))

    def _has_another_subject(self, seen: SeenArticle) -> bool:
        return bool(seen.lead and own_names(self._subject, self._earlier.subjects[id(seen)]))

    @cached_property
    def _subject(self) -> Subject:
        return subject_of_article(self._article)
