"""Articles that fill one template with different things: warnings by county, results by company.

They share nearly all their words, so neither MinHash nor a cosine tells them apart. What does is that each
opens with a name which the other never mentions.
"""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

from beamsum.core.news._state import Excerpt, ToldStory, lead_of
from beamsum.core.text import (
    Article,
    Word,
    lexicon_for,
    name_keys,
    name_runs,
    names_in,
    split_dateline,
    terms_of,
    words_of,
)

Frame = frozenset[tuple[str, str]]  # pairs of neighbouring words, with all names alike and all figures alike

_OPENING_SENTENCES = 4
# Two frames are of one template if the leads share this part of the longer, or the openings of the shorter.
_OF_LEAD, _SHORTEST_LEAD = 0.7, 4
_OF_OPENING, _SHORTEST_OPENING = 0.6, 20
_LONGEST_SLOT = 3  # words in which two titles differ
_NAME, _FIGURE = "<name>", "<figure>"


@dataclass(eq=False)
class Subject:
    """What an article is about, as sets of terms, and the frame in which it says so.

    Most articles fill no template, which their frames show, so each part is worked out only when asked for.
    """

    lead: Excerpt
    following: Sequence[str] = ()  # the other sentences of its opening
    others: Sequence[str] = ()  # any other text that it has
    languages: frozenset[str] = frozenset()  # of its cluster, each of which stems a name in its own way

    @cached_property
    def opening(self) -> list[list[Word]]:
        """The words of its first sentences, without the dateline."""
        texts = split_dateline(self.lead.text)[1], *self.following
        return [words_of(text, self.lead.language) for text in texts]

    @cached_property
    def title(self) -> list[Word]:
        title = self.lead.title or ""
        return words_of(title if self.lead.outlet else title.partition(" | ")[0], self.lead.language)

    @cached_property
    def in_title(self) -> frozenset[int]:
        return _terms(self.title)

    @cached_property
    def place(self) -> frozenset[int]:
        """That of its dateline."""
        return _terms(words_of(split_dateline(self.lead.text)[0], self.lead.language))

    @cached_property
    def names(self) -> frozenset[int]:
        """Those of its lead, and those of its opening that its title has too."""
        first, *later = (_names(words, self.in_title) for words in self.opening)
        return first.union(*(names & self.in_title for names in later))

    @cached_property
    def topics(self) -> frozenset[int]:
        """The other words of both its title and its lead."""
        content = _terms(word for word in self.opening[0] if word.is_content)
        return (content & self.in_title if self.title else content) - self.names

    @cached_property
    def respelled(self) -> frozenset[int]:
        """Its title and lead, as the terms of the other languages."""
        texts, codes = (self.lead.title or "", self.lead.text), self.languages - {self.lead.language}
        return _terms(word for code in codes for text in texts for word in words_of(text, code))

    @cached_property
    def mentions(self) -> frozenset[int]:
        """All that it has anywhere."""
        elsewhere = terms_of(lexicon_for(self.lead.language, "snowball").tokenize(self.others)).tolist()
        return self.in_title.union(elsewhere, self.place, self.respelled, *map(_terms, self.opening))

    def short_forms(self, terms: Set[int]) -> set[str]:
        """Of these names of its title, the first letters and the initials: "Greek" is "Greece"."""
        return _short_forms(
            [word if word.term in terms else word._replace(is_capital=False) for word in self.title]
        )

    def has_any(self, terms: Set[int], short_forms: Set[str]) -> bool:
        """Whether it mentions one of these names anywhere, or opens with another form of one."""
        if not self.in_title.isdisjoint(terms):
            return True
        own = (form for words in (self.title, *self.opening) for form in _short_forms(words))
        return not short_forms.isdisjoint(own) or not self.mentions.isdisjoint(terms)

    @cached_property
    def lead_frame(self) -> Frame:
        return _frame(self.opening[0])

    @cached_property
    def frame(self) -> Frame:
        return self.lead_frame.union(*map(_frame, self.opening[1:]))


def subject_of_article(article: Article, languages: frozenset[str] = frozenset()) -> Subject:
    """The subject of one of tonight's articles, in a cluster that has these languages."""
    following = [article.sentence(index) for index in article.prose()[1:_OPENING_SENTENCES]]
    return Subject(lead_of(article), following, [article.document.text], languages)


def subject_of_story(story: ToldStory) -> Subject:
    """The subject of a remembered story. In state of version 1, its first sentence stands for a lead."""
    language = next(iter(story.words), "en")
    lead = story.lead or Excerpt(story.told[0].text, story.id, None, None, None, None, language)
    told = [each.text for each in story.told]
    following = [text for text in told if text != lead.text][: _OPENING_SENTENCES - 1]
    return Subject(lead, following, [*told, *(word for words in story.words.values() for word in words)])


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
    pairs = [(mine, theirs) for mine, theirs in pairs if mine != theirs]  # each mentions its own
    own = [(mine - other.mentions, theirs - one.mentions) for mine, theirs in pairs]
    return frozenset().union(*(mine for mine, theirs in own if theirs))


def own_topics(one: Subject, other: Subject) -> frozenset[int]:
    """The same for the ordinary words of one outlet's articles, such as the product in a recall."""
    is_mutual = one.lead.outlet == other.lead.outlet and other.topics - one.mentions
    return one.topics - other.mentions if is_mutual else frozenset()


def names_in_titles(
    titles: Sequence[list[Word]], sentences: Sequence[list[Word]]
) -> list[list[frozenset[int]]]:
    """Each title's names, as their terms. A name is never in lower case, in any of a story's texts.

    A capital shows nothing on a first word, or in a title that has one on every word, unless it comes again.
    """
    plain = [words for words in titles if any(word.is_content and not word.is_capital for word in words)]
    words = [word for each in (*plain, *sentences) for word in each if word.is_content]
    uses = Counter(word.term for each in (*titles, *sentences) for word in each)
    known = {term for each in (*plain, *sentences) for term in names_in(each)}
    known |= {word.term for word in words if uses[word.term] > 1}
    known -= _terms(word for word in words if not word.is_capital)
    runs = ([_terms(title[run.start : run.stop]) & known for run in name_runs(title)] for title in titles)
    return [list(filter(None, own)) for own in runs]


def _title_slots(one: Subject, other: Subject) -> tuple[frozenset[int], frozenset[int]]:
    """The names in which one outlet's two titles differ, if they are otherwise the same."""
    if one.lead.outlet != other.lead.outlet:
        return frozenset(), frozenset()
    slots = [
        [word for word in a.title if word.term not in b.in_title] for a, b in ((one, other), (other, one))
    ]
    if not all(len(slot) <= _LONGEST_SLOT and len(slot) < len(one.title) - 1 for slot in slots):
        return frozenset(), frozenset()
    names = frozenset().union(*chain(*names_in_titles([one.title, other.title], one.opening + other.opening)))
    mine, theirs = (
        _terms(word for word in slot if word.term in names or _has_no_case(word)) for slot in slots
    )
    return mine, theirs


def _short_forms(words: list[Word]) -> set[str]:
    runs = [words[run.start : run.stop] for run in name_runs(words)]
    initials = ("".join(word.text[0] for word in run[:end]) for run in runs for end in range(2, len(run) + 1))
    return {key.replace(".", "") for run in runs for key in name_keys(run)}.union(initials)


def _has_no_case(word: Word) -> bool:
    return word.is_content and word.text == word.text.upper()


def _names(words: list[Word], in_title: frozenset[int]) -> frozenset[int]:
    """Its names, with the figures that are part of one, as in "Route 12"."""
    names = set(names_in(words, in_title))
    for place, word in enumerate(words[1:], 1):
        is_alone = not any(each.is_figure for each in words[place + 1 : place + 2])  # and so no score
        if word.is_figure and words[place - 1].term in names and word.text.isalnum() and is_alone:
            names.add(word.term)
    return frozenset(names)


def _frame(words: list[Word]) -> Frame:
    return frozenset([(one, other) for one, other in pairwise(map(_masked, words)) if one != other])


def _masked(word: Word) -> str:
    if word.is_figure:
        return _FIGURE
    return _NAME if (word.is_capital and word.is_content) or word.is_time else word.text


def _terms(words: Iterable[Word]) -> frozenset[int]:
    return frozenset(word.term for word in words)
