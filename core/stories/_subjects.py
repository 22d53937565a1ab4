"""Articles that fill one template with different things: warnings by county, results by company.

They share nearly all their words, so neither MinHash nor a cosine tells them apart. What does is that each
opens with a name which the other never mentions.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from beamsum.core.claims import Word, split_dateline, words_of
from beamsum.core.stories._excerpts import lead_of, prose_of
from beamsum.core.stories._state import Excerpt, ToldStory
from beamsum.core.text import Article, lexicon_for, terms_of

Frame = frozenset[tuple[str, str]]  # pairs of neighbouring words, with all names alike and all figures alike

_OPENING_SENTENCES = 4
# Two frames are of one template if the leads share this part of the longer, or the openings of the shorter.
_OF_LEAD, _SHORTEST_LEAD = 0.7, 4
_OF_OPENING, _SHORTEST_OPENING = 0.6, 20
_LONGEST_SLOT = 3  # words in which two titles differ
_NAME, _FIGURE = "<name>", "<figure>"


@dataclass(eq=False)
class Subject:
    """What an article is about, as sets of terms, and the frame in which it says so."""

    names: frozenset[int]  # that open it
    topics: frozenset[int]  # other words of both its title and its lead
    mentions: frozenset[int]  # all that it has anywhere
    place: frozenset[int]  # of its dateline
    title: list[Word]
    outlet: str | None
    lead_frame: Frame
    frame: Frame
    respelled: frozenset[int] = frozenset()  # its title and lead, as the terms of other languages


def subject_of_article(article: Article) -> Subject:
    """The subject of one of tonight's articles."""
    following = [article.sentence(index) for index in prose_of(article)[1:_OPENING_SENTENCES]]
    return subject_of(lead_of(article), following, [article.document.text])


def among_languages(subject: Subject, lead: Excerpt, languages: set[str]) -> Subject:
    """The subject in a cluster of several languages, each of which stems a name in its own way."""
    texts = (lead.title or "", lead.text)
    others = languages - {lead.language}
    respelled = _terms(word for code in others for text in texts for word in words_of(text, code))
    return replace(subject, mentions=subject.mentions | respelled, respelled=respelled)


def subject_of_story(story: ToldStory) -> Subject:
    """The subject of a remembered story. In state of version 1, its first sentence stands for a lead."""
    language = next(iter(story.words), "en")
    lead = story.lead or Excerpt(story.told[0].text, story.id, None, None, None, None, language)
    told = [each.text for each in story.told]
    following = [text for text in told if text != lead.text][: _OPENING_SENTENCES - 1]
    return subject_of(lead, following, [*told, *(word for words in story.words.values() for word in words)])


def subject_of(lead: Excerpt, following: Iterable[str] = (), others: Iterable[str] = ()) -> Subject:
    """The subject of a lead, given the sentences that follow it and any other text of the article."""
    place, first = (words_of(text, lead.language) for text in split_dateline(lead.text))
    title = words_of(
        (lead.title or "") if lead.outlet else (lead.title or "").partition(" | ")[0], lead.language
    )
    sentences = [first, *(words_of(text, lead.language) for text in following)]
    in_title = _terms(title)
    names = _names(first, in_title).union(*(_names(words, in_title) & in_title for words in sentences[1:]))
    content = _terms(word for word in first if word.is_content)
    elsewhere = terms_of(lexicon_for(lead.language, "snowball").tokenize(others)).tolist()
    return Subject(
        names=names,
        topics=(content & in_title if title else content) - names,
        mentions=in_title.union(elsewhere, _terms(place), *map(_terms, sentences)),
        place=_terms(place),
        title=title,
        outlet=lead.outlet,
        lead_frame=_frame(first),
        frame=frozenset().union(*map(_frame, sentences)),
    )


def share_a_template(one: Subject, other: Subject) -> bool:
    """Whether two articles open in the same words, but for names and figures."""
    longer_lead = max(len(one.lead_frame), len(other.lead_frame), _SHORTEST_LEAD)
    shorter_opening = max(min(len(one.frame), len(other.frame)), _SHORTEST_OPENING)
    return (
        len(one.lead_frame & other.lead_frame) >= _OF_LEAD * longer_lead
        or len(one.frame & other.frame) >= _OF_OPENING * shorter_opening
    )


def own_names(one: Subject, other: Subject) -> frozenset[int]:
    """The names that set the first of two like articles apart, if the second has such names too."""
    pairs = [(one.names, other.names), (one.place, other.place), _title_slots(one, other)]
    own = [(mine - other.mentions, theirs - one.mentions) for mine, theirs in pairs]
    return frozenset().union(*(mine for mine, theirs in own if theirs))


def own_topics(one: Subject, other: Subject) -> frozenset[int]:
    """The same for the ordinary words of one outlet's articles, such as the product in a recall."""
    is_mutual = one.outlet == other.outlet and other.topics - one.mentions
    return one.topics - other.mentions if is_mutual else frozenset()


def _title_slots(one: Subject, other: Subject) -> tuple[frozenset[int], frozenset[int]]:
    """The names in which one outlet's two titles differ, if they are otherwise the same."""
    slots = [
        [word for word in a.title if word.term not in _terms(b.title)]
        for a, b in ((one, other), (other, one))
    ]
    is_slot = all(len(slot) <= _LONGEST_SLOT and len(slot) < len(one.title) - 1 for slot in slots)
    if one.outlet != other.outlet or not is_slot:
        return frozenset(), frozenset()
    mine, theirs = (_terms(word for word in slot if _may_be_a_name(word)) for slot in slots)
    return mine, theirs


def _may_be_a_name(word: Word) -> bool:
    has_no_case = word.text == word.text.upper()
    return word.is_content and (word.is_capital or has_no_case)


def _names(words: list[Word], in_title: frozenset[int]) -> frozenset[int]:
    """The capitalised words, and the figures that are part of a name, as in "Route 12"."""
    names = set()
    for place, word in enumerate(words):
        is_plain_start = (
            not place and word.term not in in_title and not any(each.is_capital for each in words[1:2])
        )
        is_numbering = word.is_figure and place > 0 and words[place - 1].term in names
        if (word.is_content and word.is_capital and not is_plain_start) or (
            is_numbering and _is_label(words, place)
        ):
            names.add(word.term)
    return frozenset(names)


def _is_label(words: list[Word], place: int) -> bool:
    """Whether a figure after a name is a whole number by itself, and so no score and no amount."""
    return words[place].text.isalnum() and not any(each.is_figure for each in words[place + 1 : place + 2])


def _frame(words: list[Word]) -> Frame:
    return frozenset(pairwise(word for word, _ in groupby(map(_masked, words))))


def _masked(word: Word) -> str:
    if word.is_figure:
        return _FIGURE
    return _NAME if (word.is_capital and word.is_content) or word.is_time else word.text


def _terms(words: Iterable[Word]) -> frozenset[int]:
    return frozenset(word.term for word in words)
