"""How a story goes on from night to night: its id, its words, what it has told, and what it goes back to."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import dropwhile

from beamsum.core.inputs import time_of
from beamsum.core.news._copies import lead_article
from beamsum.core.news._merging import marked
from beamsum.core.news._revisions import COPY, Seen, footer_after, is_reissue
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
from beamsum.core.summary import Group, Options
from beamsum.core.text import NEWS, Article, Claim, Comparison, gist_of
from beamsum.schemas import Citation, Document, Source, Story, Summary, TimelineEntry

_SENTENCES_KEPT = 200
_MOST_CHECKED = 50  # of the told sentences, of tonight's leads, and of an article's sentences
_UNSHOWN = 2  # sentences that are kept of a night on which the story was on no page
_OF_ONE_EVENT = 2  # terms that such a sentence and its title share with tonight's story
_MANY_TITLES, _TITLES_READ = 5, 20
_OF_ONE_DAY = ("newsletter", "service", "deal")  # the next day's is on another subject, in the same words
_WEIGHT_OF_THE_PAST = 10  # in articles, so that a long story's vector follows its latest turn
_ON_THE_SUBJECT = 2  # terms that a later sentence shares with a lead


def story_id(label: int, night: int) -> str:
    """Salted with the night's number: an article may be forgotten and come back while its story runs."""
    return f"s{stable_hash(label, night):016x}"


def uid_of_story(story: ToldStory) -> int:
    return int(story.id[1:], 16)


def vector_of(story: ToldStory, options: Options) -> bytes:
    """A story whose embedding another model made is compared by its words alone."""
    words, embedding = story.words, story.embedding
    if embedding and story.model != options.model_name:
        words, embedding = each_language_in_full(words, embedding), b""
    size, day = min(story.size, _WEIGHT_OF_THE_PAST), math.nan if story.day is None else story.day
    terms, weights = as_terms(words, options.knobs.stemmer)
    return make_vector(uid_of_story(story), size, day, True, terms, weights) + embedding


def continue_story(
    new_id: str,
    vectors: list[bytes],
    articles: list[Article],
    earlier: list[ToldStory],
    options: Options,
    night: str | None,
) -> ToldStory:
    """Tonight's articles as a story. Where earlier stories merge, the largest gives its id."""
    earlier = sorted(earlier, key=lambda story: (-story.size, story.id))
    vector = mean_vector(0, vectors + [vector_of(story, options) for story in earlier], remembered=True)
    day = min(float(as_vectors([vector])["day"][0]), day_of(night) if night else math.inf)
    return ToldStory(
        age=0,
        id=earlier[0].id if earlier else new_id,
        size=int(as_vectors(vectors)["size"].sum()) + sum(story.size for story in earlier),
        day=None if math.isnan(day) else round(day, 3),
        words=as_words(vector, articles, [story.words for story in earlier], options.knobs.stemmer),
        told=[each for story in reversed(earlier) for each in story.told],
        lead=earlier[0].lead if earlier else None,
        unshown=earlier[0].unshown if earlier else [],
        first_seen=first_seen_of(earlier, night),
        timeline=joined(story.timeline for story in earlier),
        model=options.model_name,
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
    lead: Excerpt  # of the latest article
    times: dict[int, str | None]  # by each article's name

    @staticmethod
    def of(story: ToldStory, articles: list[Article]) -> "ActiveStory":
        latest = max(articles, key=lambda article: time_of(article.document) or "")
        standing = {shortened(each.text) for each in _still_standing(story, articles)}
        withdrawn = {shortened(each.text) for each in story.told} - standing
        unshown = [each for each in story.unshown if each.text in standing]
        story = replace(story, unshown=unshown, timeline=marked_outdated(story.timeline, withdrawn))
        return ActiveStory(story, lead_of(latest), _times_by_name(articles))

    def timeline_before(self, row: Summary, kind: str) -> list[TimelineEntry]:
        """The story's earlier nights, with a mark on each lead that this row corrects."""
        timeline = self.story.timeline
        nights = [f"{each.headline} {each.lead}" for each in timeline]
        is_another = len(nights) == 1 and _lacks_its_name(Claim(nights[0], row.language), row)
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
        quoted = [(each.doc_id, each.text) for each in row.sentences]
        for id, text in quoted or [(row.headline_doc_id or "", row.headline)]:
            source = sources[id]
            told.append(self._told(text, _name_of(source)))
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
        told = (Claim(each.text, self.lead.language) for each in self.story.told[-_MOST_CHECKED:])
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
    titles = [each.title or "" for each in row.documents[-_TITLES_READ:] if not each.duplicate_of]
    if len(titles) < _MANY_TITLES:
        return False
    in_titles = (Claim(title, row.language).terms for title in titles)
    names = Claim(row.summary, row.language).names.intersection(*in_titles)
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
    newer = [each for each in told if _is_later(each, time)][-_MOST_CHECKED:]
    if not newer:
        return []
    name = _name_of(article.document)
    claims = [(claim_of(each.text, article.language), each.article == name) for each in newer]
    overtaken = []
    for text in _first_sentences(article):
        old = Claim(text, article.language)
        pairs = ((Comparison(old, new), is_own) for new, is_own in claims)
        if any(pair.is_on_one_fact if is_own else pair.corrects for pair, is_own in pairs):
            overtaken.append(text)
    return overtaken


def _times_by_name(articles: list[Article]) -> dict[int, str | None]:
    """The time of each article's latest version."""
    documents = sorted((article.document for article in articles), key=lambda each: time_of(each) or "")
    return {_name_of(document): time_of(document) for document in documents}


def _is_later(told: Told, time: str | None) -> bool:
    return told.time is not None and time is not None and told.time > time


def _name_of(document: Document | Source) -> int:
    """What a told sentence keeps of its article."""
    return short_hash(document.url or document.id)


def sort_out_returns(
    sets: list[Group], earlier: list[ToldStory]
) -> tuple[list[Group], list[ToldStory], list[Seen]]:
    """A story's sets of copies and its memory, in which nothing that it goes back to counts as told.

    A copy of an earlier night's article that goes back to nothing is left out, and given as seen.
    """
    if len(sets) + len(earlier) == 1 and all(group.copy_of is None for group in sets):
        return sets, earlier, []
    statements = _Statements(sets, earlier)
    kept, seen, untold = [], [], set[str]()
    for group in map(statements.led_by_its_return, sets):
        returns = dict(statements.returns_in(group))
        untold.update(returns)
        if group.copy_of is not None and not returns:
            seen.append(Seen.of(lead_article(group).document, COPY, group.copy_of))
        else:
            told = tuple(each for each in group.told if each not in returns.values())
            kept.append(replace(group, told=told))
    earlier = [
        replace(story, told=[each for each in story.told if each.text not in untold]) for story in earlier
    ]
    return kept, earlier, seen


class _Statements:
    """What a story has told, in that order, and then the leads of tonight's articles."""

    def __init__(self, sets: list[Group], earlier: list[ToldStory]) -> None:
        self._told = [each for story in earlier for each in story.told][-_MOST_CHECKED:]
        self._openings = {night.lead for story in earlier for night in story.timeline}
        articles = (lead_article(group) for group in sets if group.copy_of is None)
        dated = [(each, time) for each in articles if (time := time_of(each.document))]
        leads = [Told(lead_of(each).text, _name_of(each.document), time) for each, time in dated]
        self._leads = sorted(leads, key=lambda lead: (lead.time, lead.text))[-_MOST_CHECKED:]
        self._claim: Callable[[str, str], Claim] = cache(Claim)

    def led_by_its_return(self, group: Group) -> Group:
        """A set of copies with its latest reissue as the original, if the story has moved in between."""
        if len(group.articles) == 1:
            return group
        original = lead_article(group)
        lead = lead_of(original)
        reissues = [each for each in group.articles if time_of(each.document) and is_reissue(each, [lead])]
        latest = max(reissues, key=lambda each: time_of(each.document) or "", default=original)
        between = self._leads_between(lead.time, time_of(latest.document))
        if not any(self._may_overturn(each.text, lead.text, lead.language) for each in between):
            return group
        others = [each for each in group.articles if each is not latest]
        return replace(group, articles=marked([latest, *others]))

    def returns_in(self, group: Group) -> Iterator[tuple[str, str]]:
        """Each told sentence that was overturned and that the article says again, with its own sentence."""
        if not self._told:
            return
        article = lead_article(group)
        name, time, language = _name_of(article.document), time_of(article.document), article.language
        sentences = _first_sentences(article)
        by_gist = {gist_of(sentence): sentence for sentence in reversed(sentences)}
        for place, told in enumerate(self._told):
            sentence = by_gist.get(gist_of(told.text)) or self._retelling(told.text, sentences[0], language)
            if sentence is None or any(each.text == told.text for each in self._told[place + 1 :]):
                continue
            is_lead, is_fresh = sentence == sentences[0], sentence not in group.told
            for later in self._since(place, time):
                is_own = later.article == name
                may_return = is_own or group.is_reissue or (is_lead and is_fresh)
                if not may_return or gist_of(later.text) in by_gist:
                    continue
                # Only a report that is made again word for word shows that other words meant a change.
                is_made_again = group.is_reissue or (is_own and (is_fresh or group.copy_of is not None))
                overturns = self._may_overturn if is_lead and is_made_again else self._overturns
                if overturns(later.text, told.text, language):
                    yield told.text, sentence
                    break

    def _since(self, place: int, until: str | None) -> list[Told]:
        """What was said after a told sentence, and no later than a time."""
        since, following = self._told[place].time, self._told[place + 1 :]
        of_later_nights = list(dropwhile(lambda each: shortened(each.text) not in self._openings, following))
        told = [
            each
            for each in following
            if _are_in_order(since, each.time, until)
            if each in of_later_nights or (since and each.time and since < each.time)
        ]
        return told + self._leads_between(since, until)

    def _leads_between(self, since: str | None, until: str | None) -> list[Told]:
        return [lead for lead in self._leads if since and until and since < (lead.time or "") < until]

    def _compare(self, earlier: str, later: str, language: str) -> Comparison:
        return Comparison(self._claim(earlier, language), self._claim(later, language))

    def _retelling(self, told: str, lead: str, language: str) -> str | None:
        pair = self._compare(told, lead, language)
        return lead if pair.is_on_one_fact and pair.repeats else None

    def _overturns(self, later: str, earlier: str, language: str) -> bool:
        """Whether it corrects the earlier sentence, or puts another word in the place of one."""
        pair = self._compare(earlier, later, language)
        only_adds = bool(pair.gained) and not pair.lost
        is_edited = pair.is_on_one_fact and pair.is_small_edit and not (only_adds or pair.repeats)
        return is_edited or pair.corrects

    def _may_overturn(self, later: str, earlier: str, language: str) -> bool:
        """Whether it says something else on the same subject. Words cannot show whether both can hold."""
        pair = self._compare(earlier, later, language)
        return pair.shared >= _ON_THE_SUBJECT and not pair.repeats


def _are_in_order(*times: str | None) -> bool:
    known = list(filter(None, times))
    return known == sorted(known)


def _first_sentences(article: Article) -> list[str]:
    return [" ".join(article.sentence(index).split()) for index in article.prose()[:_MOST_CHECKED]]
