"""How a story goes on from night to night: its id, its words, and what it has told."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from beamsum.core.inputs import time_of
from beamsum.core.news._revisions import footer_after
from beamsum.core.news._state import (
    Excerpt,
    Told,
    ToldStory,
    entry_of,
    excerpt_of,
    first_seen_of,
    joined,
    lead_of,
    marked_outdated,
    shortened,
)
from beamsum.core.news._tables import short_hash, stable_hash
from beamsum.core.news._vectors import (
    as_terms,
    as_vectors,
    as_words,
    day_of,
    each_language_in_full,
    embeddings_in,
    make_vector,
    mean_vector,
)
from beamsum.core.summary import Group
from beamsum.core.text import NEWS, Article, Claim, Comparison, gist_of
from beamsum.schemas import Citation, Document, Source, Story, Summary, TimelineEntry

_SENTENCES_KEPT = 200
_SENTENCES_CHECKED = 50  # of an article that comes late, and of those told since
_UNSHOWN = 2  # sentences that are kept of a night on which the story was on no page
_OF_ONE_EVENT = 2  # terms that such a sentence and its title share with tonight's story
_MANY_TITLES, _TITLES_READ = 5, 20
_OF_ONE_DAY = ("newsletter", "service", "deal")  # the next day's is on another subject, in the same words
_WEIGHT_OF_THE_PAST = 10  # in articles, so that a long story's vector follows its latest turn


def story_id(label: int, night: int) -> str:
    """Salted with the night's number: an article may be forgotten and come back while its story runs."""
    return f"s{stable_hash(label, night):016x}"


def uid_of_story(story: ToldStory) -> int:
    return int(story.id[1:], 16)


@dataclass(frozen=True)
class Vectorizing:
    """How tonight's vectors are made: with which stemmer, and which model, by its name."""

    stemmer: str
    model: str | None = None


def vector_of(story: ToldStory, vectorizing: Vectorizing) -> bytes:
    """A story whose embedding another model made is compared by its words alone."""
    day = math.nan if story.day is None else story.day
    size = min(story.size, _WEIGHT_OF_THE_PAST)
    embedding = story.embedding if story.model == vectorizing.model else b""
    words = (
        story.words
        if embedding or not story.embedding
        else each_language_in_full(story.words, story.embedding)
    )
    return (
        make_vector(uid_of_story(story), size, day, True, *as_terms(words, vectorizing.stemmer)) + embedding
    )


def continue_story(
    new_id: str,
    vectors: list[bytes],
    articles: list[Article],
    earlier: list[ToldStory],
    vectorizing: Vectorizing,
    night: str | None,
) -> ToldStory:
    """Tonight's articles as a story. Where earlier stories merge, the largest gives its id."""
    earlier = sorted(earlier, key=lambda story: (-story.size, story.id))
    vector = mean_vector(0, vectors + [vector_of(story, vectorizing) for story in earlier], remembered=True)
    day = min(float(as_vectors([vector])["day"][0]), day_of(night) if night else math.inf)
    return ToldStory(
        age=0,
        id=earlier[0].id if earlier else new_id,
        size=int(as_vectors(vectors)["size"].sum()) + sum(story.size for story in earlier),
        day=None if math.isnan(day) else round(day, 3),
        words=as_words(vector, articles, [story.words for story in earlier], vectorizing.stemmer),
        told=[each for story in reversed(earlier) for each in story.told],
        lead=earlier[0].lead if earlier else None,
        unshown=earlier[0].unshown if earlier else [],
        first_seen=first_seen_of(earlier, night),
        timeline=joined(story.timeline for story in earlier),
        model=vectorizing.model,
        embedding=embeddings_in([vector])[0],
    )


def knowing_what_was_told(group: Group, story: ToldStory) -> Group:
    """Tonight's group of a story, with the sentences that its summary must not have."""
    standing = _still_standing(story, group.articles)
    claim_of = cache(Claim)  # every late article meets the same told sentences
    overtaken = [text for article in group.originals() for text in _overtaken(article, standing, claim_of)]
    gists = {gist_of(each.text) for each in standing}
    footers = [text for article in group.originals() if gists for text in footer_after(article, gists)]
    return replace(group, told=(*footers, *overtaken, *group.told, *(each.text for each in standing)))


@dataclass
class ActiveStory:
    """A story that has articles tonight, with what its memory needs of them once the summary is made."""

    story: ToldStory
    status: str  # "new" or "continuing"
    lead: Excerpt  # of the latest article
    times: dict[int, str | None]  # by each article's name

    @staticmethod
    def of(story: ToldStory, articles: list[Article]) -> "ActiveStory":
        latest = max(articles, key=lambda article: time_of(article.document) or "")
        standing = {shortened(each.text) for each in _still_standing(story, articles)}
        withdrawn = {shortened(each.text) for each in story.told} - standing
        return ActiveStory(
            replace(
                story,
                unshown=[each for each in story.unshown if each.text in standing],
                timeline=marked_outdated(story.timeline, withdrawn),
            ),
            "continuing" if story.told else "new",
            lead_of(latest),
            _times_by_name(articles),
        )

    def timeline_before(self, row: Summary, kind: str) -> list[TimelineEntry]:
        """The story's earlier nights, with a mark on each lead that this row corrects."""
        timeline = self.story.timeline
        is_another = len(timeline) == 1 and _lacks_its_name(
            Claim(f"{timeline[0].headline} {timeline[0].lead}", row.language), row
        )
        timeline = [] if is_another or kind in _OF_ONE_DAY else timeline
        claims = [Claim(each.text, row.language) for each in row.sentences] if timeline else []
        leads = {entry.lead: Claim(entry.lead, entry.language) for entry in timeline}
        corrected = {
            text for text, old in leads.items() if any(Comparison(old, new).corrects for new in claims)
        }
        return marked_outdated(timeline, corrected)

    def after(self, row: Story, night: int, date: str | None) -> ToldStory:
        """The story once this row is out. Until a page shows it, it keeps its beginning and its last turn."""
        sources = {source.id: source for source in row.documents}
        told, excerpts = [], []
        quoted = [(each.doc_id, each.text) for each in row.sentences] or [
            (row.headline_doc_id or "", row.headline)
        ]
        for id, text in quoted:
            source = sources[id]
            told.append(self._told(text, name_of(source)))
            excerpts.append(excerpt_of(source, told[-1].text, row.language))
        claims = [Claim(each.text, row.language) for each in told] if self.story.unshown else []
        unshown = [
            each
            for each in self.story.unshown
            if _is_on_the_event(each, row)
            if not any(Comparison(Claim(each.text, row.language), new).is_on_one_fact for new in claims)
        ]
        unshown = unshown or self._context_for(row)
        if len(unshown) > 2 * _UNSHOWN:
            unshown = unshown[:_UNSHOWN] + unshown[-_UNSHOWN:]
        return replace(
            self.story,
            told=(self.story.told + told)[-max(_SENTENCES_KEPT, len(told)) :],
            lead=self.lead,
            unshown=unshown + excerpts[:_UNSHOWN],
            timeline=joined([row.timeline, [entry_of(row, night, date)]]),
        )

    def as_told(self, citation: Citation) -> Told:
        return self._told(citation.text, short_hash(citation.url or citation.doc_id))

    def _told(self, text: str, article: int) -> Told:
        return Told(" ".join(text.split()), article, self.times.get(article))

    def _context_for(self, row: Summary) -> list[Excerpt]:
        """The lead that was told before, if tonight's news is from further down and so leans on it."""
        first = next(iter(row.sentences), None)
        if not first or shortened(first.doc_id) != self.lead.id or shortened(first.text) in self.lead.text:
            return []
        lead = Claim(self.lead.text, self.lead.language)
        told = (Claim(each.text, self.lead.language) for each in self.story.told[-_SENTENCES_CHECKED:])
        return [self.lead] if any(Comparison(each, lead).repeats for each in told) else []


def _is_on_the_event(earlier: Excerpt, row: Story) -> bool:
    """Whether a sentence of an earlier night can introduce tonight's. A series has a new subject each day."""
    if earlier.language != row.language:
        return row.kind == NEWS
    then = Claim(f"{earlier.text} {earlier.title or ''}", row.language)
    now = Claim(f"{row.headline} {row.summary}", row.language)
    is_own = any(shortened(each.id) == earlier.id and each.url == earlier.url for each in row.documents)
    shared = then.terms & now.terms
    return is_own or (
        row.kind == NEWS
        and len(shared) >= _OF_ONE_EVENT
        and not _lacks_its_name(then, row)
        and bool(shared & Claim(earlier.text, row.language).terms)
    )


def _lacks_its_name(earlier: Claim, row: Summary) -> bool:
    """Whether all of many titles have a name that an earlier night lacked, as the subject of a second law."""
    titles = [
        Claim(each.title or "", row.language)
        for each in row.documents[-_TITLES_READ:]
        if not each.duplicate_of
    ]
    if len(titles) < _MANY_TITLES:
        return False
    names = Claim(row.summary, row.language).names.intersection(*(each.terms for each in titles))
    return bool(names & earlier.terms) and bool(names - earlier.terms)


def _still_standing(story: ToldStory, articles: list[Article]) -> list[Told]:
    """What was told, less what its own article has since withdrawn, so that a correction can be told."""
    times = _times_by_name(articles) if story.told else {}
    revised = [
        each for each in story.told if each.article in times and not _is_later(each, times[each.article])
    ]
    texts = [" ".join(f"{each.document.title} {each.document.text}".split()) for each in articles if revised]
    withdrawn = [each for each in revised if not any(each.text in text for text in texts)]
    return [each for each in story.told if each not in withdrawn]


def _overtaken(article: Article, told: list[Told], claim_of: Callable[[str, str], Claim]) -> list[str]:
    """The sentences of an article that came late, which a newer one that was told has already replaced."""
    time = time_of(article.document)
    newer = [each for each in told if _is_later(each, time)][-_SENTENCES_CHECKED:]
    if not newer:
        return []
    name = name_of(article.document)
    claims = [(claim_of(each.text, article.language), each.article == name) for each in newer]
    overtaken = []
    for index in article.prose()[:_SENTENCES_CHECKED]:
        text = " ".join(article.sentence(index).split())
        old = Claim(text, article.language)
        pairs = ((Comparison(old, new), is_own) for new, is_own in claims)
        if any(pair.is_on_one_fact if is_own else pair.corrects for pair, is_own in pairs):
            overtaken.append(text)
    return overtaken


def _times_by_name(articles: list[Article]) -> dict[int, str | None]:
    """The time of each article's latest version."""
    documents = sorted((article.document for article in articles), key=lambda each: time_of(each) or "")
    return {name_of(document): time_of(document) for document in documents}


def _is_later(told: Told, time: str | None) -> bool:
    return told.time is not None and time is not None and told.time > time


def name_of(document: Document | Source) -> int:
    """What a told sentence keeps of its article."""
    return short_hash(document.url or document.id)
