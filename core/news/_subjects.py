"""Parts articles that only look alike, such as warnings by county or results by company.

They share nearly all their words, so neither MinHash nor a cosine tells them apart. What does is that each
opens with a name which the other never mentions.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, pairwise

from beamsum.core.news._copies import lead_article
from beamsum.core.news._state import Excerpt, ToldStory, lead_of
from beamsum.core.summary import Group, latest_versions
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

_KEPT_PER_KEY = 16  # so that the time grows in step with the cluster
_MOST_COMPARED = 6
_SEVERAL = 3
_MOST_EVENTS = 8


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


def _subject_of_story(story: ToldStory) -> Subject:
    """The subject of a remembered story. In state of version 1, its first sentence stands for a lead."""
    language = next(iter(story.words), "en")
    lead = story.lead or Excerpt(story.told[0].text, story.id, None, None, None, None, language)
    told = [each.text for each in story.told]
    following = [text for text in told if text != lead.text][: _OPENING_SENTENCES - 1]
    return Subject(lead, following, [*told, *(word for words in story.words.values() for word in words)])


def _share_a_template(one: Subject, other: Subject) -> bool:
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


def _own_topics(one: Subject, other: Subject) -> frozenset[int]:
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


def stories_in(sets: list[Group], earlier: list[ToldStory]) -> list[tuple[list[Group], list[ToldStory]]]:
    """A cluster's sets of copies and remembered stories, as those of each story that it holds."""
    if len(sets) + len(earlier) == 1:
        return [(sets, earlier)]
    # An outdated version stays with the latest, which replaces it, even if that corrects its main name.
    outdated = {id(article) for article in latest_versions(map(lead_article, sets))[1]}
    current = [each for each in sets if id(lead_article(each)) not in outdated]
    versions: defaultdict[str, list[Group]] = defaultdict(list)
    for each in sets:
        if id(lead_article(each)) in outdated:
            versions[lead_article(each).document.id].append(each)

    subjects = _subjects(list(map(lead_article, current)), earlier)
    stories = []
    for part in (sorted(each) for alike in _split(subjects) for each in _by_names(alike, subjects)):
        tonight = [current[place] for place in part if place < len(current)]
        tonight += [
            version for each in tonight for version in versions.pop(lead_article(each).document.id, ())
        ]
        stories.append((tonight, [earlier[place - len(current)] for place in part if place >= len(current)]))
    return stories


def _subjects(articles: list[Article], earlier: list[ToldStory]) -> list[Subject]:
    languages = frozenset(each.language for each in articles).union(*(story.words for story in earlier))
    tonight = [subject_of_article(each, languages) for each in articles]
    return [*tonight, *map(_subject_of_story, earlier)]


def _split(subjects: list[Subject]) -> list[list[int]]:
    """The places of the subjects in each story. It is one story if no two fill a template differently."""
    own = _without_common_terms(_own_terms(subjects), subjects)
    if not own:
        return [list(range(len(subjects)))]
    parts: list[list[int]] = []
    parts_with: defaultdict[int, deque[int]] = defaultdict(partial(deque, maxlen=_KEPT_PER_KEY))
    for place, terms in own.items():
        sharing = sorted({number for term in terms for number in parts_with[term]})
        same = (
            number
            for number in sharing
            if terms <= subjects[parts[number][0]].mentions
            or own[parts[number][0]] <= subjects[place].mentions
        )
        number = next(same, len(parts))
        if number == len(parts):
            parts.append([])
            for term in terms:
                parts_with[term].append(number)
        parts[number].append(place)

    # An article in other words goes with the one template whose subject it names.
    rest: list[int] = []
    for place, subject in enumerate(subjects):
        if place not in own:
            opening = subject.names | subject.topics | subject.respelled
            named = {number for term in opening for number in parts_with[term]}
            (parts[named.pop()] if len(named) == 1 else rest).append(place)
    return [*parts, rest] if rest else parts


def _by_names(places: list[int], subjects: list[Subject]) -> Iterator[list[int]]:
    """Parts two ships, or three banks' results, though they are told in other words.

    An article is on another event if it has none of the main names, and its title has one that is its own.
    """
    if len(places) > 1 and len({subjects[place].lead.language for place in places}) == 1:
        names = dict(zip(places, _distinctive_names([subjects[place] for place in places]), strict=True))
        for _ in range(_MOST_EVENTS):
            if not (others := _on_other_names(places, names, subjects)):
                break
            yield [place for place in places if place not in others]
            places = sorted(others)
    yield places


def _distinctive_names(subjects: list[Subject]) -> list[frozenset[int]]:
    """The terms of each title's names, without the "Sea" that "Amber Sea" and "Grey Sea" share."""
    names = names_in_titles(
        [each.title for each in subjects], [words for each in subjects for words in each.opening]
    )
    having = defaultdict(set)
    for name in chain.from_iterable(names):
        for term in name:
            having[term].add(name)
    general = {
        term
        for term, own in having.items()
        if {term} == frozenset.intersection(*own) and min(map(len, own)) > 1
    }
    return [frozenset().union(*own) - general for own in names]


def _on_other_names(places: list[int], names: dict[int, frozenset[int]], subjects: list[Subject]) -> set[int]:
    counts = Counter(term for place in places for term in names[place])
    if not counts:
        return set()
    commonest = max(counts, key=lambda term: (counts[term], term))
    having = [place for place in places if commonest in names[place]]
    shared = Counter(term for place in having for term in names[place])
    main = {term for term, count in shared.items() if 2 * count >= len(having)}
    forms = {key for place in having for key in subjects[place].short_forms(main)}
    strangers = {place for place in places if names[place] and not subjects[place].has_any(main, forms)}
    ours = [subjects[place] for place in places if place not in strangers]
    return {
        place
        for place in strangers
        if not any(
            each.has_any(names[place], subjects[place].short_forms(names[place]))
            for each in ours[-_KEPT_PER_KEY:]
        )
    }


def _own_terms(subjects: list[Subject]) -> dict[int, frozenset[int]]:
    """For each subject that fills a template, in order, the terms that set it apart from the others."""
    names: defaultdict[int, frozenset[int]] = defaultdict(frozenset)
    topics: defaultdict[int, list[tuple[int, frozenset[int]]]] = defaultdict(list)
    for one, other in _pairs_with_one_template(subjects):
        for a, b in ((one, other), (other, one)):
            if terms := own_names(subjects[a], subjects[b]):
                names[a] |= terms
            elif terms := _own_topics(subjects[a], subjects[b]):
                topics[a].append((b, terms))
    # Two articles that differ in a word may be an event and its reversal. Three that all differ are a series.
    for place, rivals in topics.items():
        first = subjects[rivals[0][0]]
        if any(_own_topics(first, subjects[rival]) for rival, _ in rivals[1:]):
            names[place] = names[place].union(*(terms for _, terms in rivals))
    return dict(sorted(names.items()))


def _without_common_terms(
    own: dict[int, frozenset[int]], subjects: list[Subject]
) -> dict[int, frozenset[int]]:
    """In a story of mostly ordinary articles, a name that several of them mention sets no article apart."""
    ordinary = [subject for place, subject in enumerate(subjects) if place not in own]
    if not own or len(ordinary) <= len(own):
        return own
    wanted = frozenset().union(*own.values())
    mentions = Counter(term for subject in ordinary for term in wanted & subject.mentions)
    common = {term for term, count in mentions.items() if count >= _SEVERAL}
    return {place: terms - common for place, terms in own.items() if terms - common}


def _pairs_with_one_template(subjects: list[Subject]) -> list[tuple[int, int]]:
    """Each subject with the few earlier ones whose frames are most like its own."""
    having: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    pairs = []
    for place, subject in enumerate(subjects):
        sharers = [having[pair] for pair in subject.frame]
        shared = Counter(chain.from_iterable(places[-_KEPT_PER_KEY:] for places in sharers if places))
        nearest = sorted(((count, other) for other, count in shared.items()), reverse=True)[:_MOST_COMPARED]
        pairs += [(place, other) for _, other in nearest if _share_a_template(subject, subjects[other])]
        for places in sharers:
            places.append(place)
    return pairs
