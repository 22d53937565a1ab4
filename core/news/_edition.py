"""The order of an edition's stories, and which of them are angles of another's happening.

One worker plans this, from a record of some hundred bytes for each story.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from statistics import fmean

from beamsum.core.inputs import outlet_of
from beamsum.core.news._interests import Interests, names_of_story
from beamsum.core.news._sections import is_from, terms_in
from beamsum.core.news._state import shortened
from beamsum.core.news._subjects import names_in_titles
from beamsum.core.news._tables import stable_hash
from beamsum.core.news._vectors import day_of
from beamsum.core.numerics import DIGITS
from beamsum.core.text import NEWS, Claim, clean_title, is_a_question
from beamsum.schemas import Angle, Source, Story

_LESSER = 0.25  # what a copy counts for, and an article whose title only asks
_AGE_OF_UNDATED = 1.0  # days
_WATCHED = 4  # times as prominent
_FILLERS = ("deal", "service")  # among many of these, what passes for news is likely one too

_MOST_TITLES = 30  # of a story, the latest
_IN_LEAD = 0.5  # the share of one title that a term of the lead counts for
_CORE = 0.3  # a term is of a story's core if this share of its titles have it
_FEWEST_SHARED = 2  # names or words of their cores
_WITH_A_NAME, _WITH_NONE = 0.27, 0.42  # the cosine from which two stories are of one happening
_FEWEST_FOR_A_MAIN, _LARGE = 3, 5  # articles
_KEPT_PER_TERM = 20  # happenings, the most prominent, so that the time grows in step with the night
_UNSEEN_STORIES = 20  # added to the night's, so that in a small one no term is common
_ROUNDS = 2  # once they have their angles, two happenings may turn out to be one
_MOST_ANGLES = 8  # that a row lists


@dataclass
class Standing:
    """What the plan needs of a story."""

    id: int
    angle: Angle
    outlets: dict[str, tuple[float, float]]  # each one's weight, and its articles'
    factor: float  # for its age, and the user's interest
    terms: dict[int, float]  # each with the share of its titles that have it
    names: list[frozenset[int]]  # those of its core
    size: int
    pin: float  # its place among the pinned stories, or infinity
    folded: list["Standing"] = field(default_factory=list)


@dataclass
class Place:
    """A story's place in the edition."""

    rank: int
    parent: str | None = None
    angles: list[Angle] = field(default_factory=list)


def standing_of(row: Story, night: str | None, interests: Interests) -> Standing:
    own = [each for each in row.documents if (each.kind or NEWS) == row.kind]
    newest = max((each.published for each in own if each.published), default=None)
    factor = 1 / (1 + (max(day_of(night) - day_of(newest), 0) if night and newest else _AGE_OF_UNDATED))
    if row.kind == NEWS:
        factor *= (1 - sum(each.kind in _FILLERS for each in row.documents) / len(row.documents)) ** 2
    if interests.watch and any(
        terms_in(text, row.language, interests.watch) for text in (row.headline, row.summary)
    ):
        factor *= _WATCHED
    source = source_of_headline(row)
    pins = names_of_story(interests.pin, row.group, (each.url for each in row.documents))
    pin = interests.pin.index(pins[0]) if pins else math.inf
    angle = Angle(row.group, row.headline, source.url, outlet_of(source), row.language, row.kind)
    outlets, (terms, names) = _outlets(own, interests), _subject(row)
    return Standing(stable_hash(row.group), angle, outlets, factor, terms, names, len(row.documents), pin)


def source_of_headline(row: Story) -> Source:
    """The article to which a headline leads."""
    ids = (row.headline_doc_id, *(each.doc_id for each in row.sentences))
    return next((each for id in ids for each in row.documents if each.id == id), row.documents[0])


def _outlets(sources: list[Source], interests: Interests) -> dict[str, tuple[float, float]]:
    outlets: dict[str, tuple[float, float]] = {}
    for each in sources:
        name = shortened(outlet_of(each) or each.id)
        weight = next((weight for own, weight in interests.outlet_weights.items() if is_from(each, own)), 1)
        is_lesser = each.duplicate_of or is_a_question(shortened(each.title or ""), each.language or "en")
        outlets[name] = weight, outlets.get(name, (0, 0))[1] + (_LESSER if is_lesser else 1)
    return outlets


def _subject(row: Story) -> tuple[dict[int, float], list[frozenset[int]]]:
    lead = Claim(row.sentences[0].text if row.sentences else row.headline, row.language)
    originals = [
        each for each in row.documents if not each.duplicate_of and each.language in (None, row.language)
    ]
    titles = [
        Claim(title, row.language) for each in originals[-_MOST_TITLES:] if (title := clean_title(each))
    ]
    titles = titles or [lead]
    counts = Counter(term for claim in titles for term in claim.terms)
    shares = {
        term: (counts[term] + _IN_LEAD * (term in lead.terms)) / (len(titles) + _IN_LEAD)
        for term in sorted(counts.keys() | lead.terms)
    }
    opening = [lead.words] if row.sentences else []
    names = {
        core
        for name in chain.from_iterable(names_in_titles([claim.words for claim in titles], opening))
        if (core := frozenset(term for term in name if shares.get(term, 0) >= _CORE and counts[term]))
    }
    return shares, sorted(names, key=sorted)


def plan_edition(standings: Iterable[Standing]) -> Iterator[tuple[int, Place]]:
    """Gives each story's id and place. The news comes first, and what is folded last."""
    mains = sorted(standings, key=_order)
    for _ in range(_ROUNDS):
        mains = sorted(_fold(mains), key=_order)
    for rank, main in enumerate(mains, 1):
        yield main.id, Place(rank, angles=[each.angle for each in main.folded[:_MOST_ANGLES]])
    folded = ((each, main) for main in mains for each in main.folded)
    for rank, (each, main) in enumerate(folded, len(mains) + 1):
        yield each.id, Place(rank, main.angle.story)


def _order(story: Standing) -> tuple[float, bool, float, int]:
    whole = [each for each in (story, *story.folded) if each.angle.kind == story.angle.kind]
    prominence = round(_breadth(whole) * max(each.factor for each in whole), DIGITS)
    return story.pin, story.angle.kind != NEWS, -prominence, story.id


def _breadth(stories: list[Standing]) -> float:
    """How widely they are reported. An outlet's further articles add less and less, up to as much again."""
    weights, articles = {}, defaultdict[str, float](float)
    for name, (weight, count) in chain.from_iterable(each.outlets.items() for each in stories):
        weights[name], articles[name] = weight, articles[name] + count
    return math.fsum(weights[name] * 2 * count / (count + 1) for name, count in articles.items())


def _fold(stories: list[Standing]) -> list[Standing]:
    """Gives the main stories. Each story, from the top, joins the nearest happening that is near enough."""
    users = Counter(term for story in stories for term in story.terms)
    idf = {term: math.log((len(stories) + _UNSEEN_STORIES) / count) for term, count in users.items()}
    happenings: list[_Happening] = []
    having: defaultdict[int, list[_Happening]] = defaultdict(list)
    for story in stories:
        own = _Happening(story, idf)
        sharing = dict.fromkeys(other for term in own.core for other in having[term])
        near = [other for other in sharing if other.takes(own)]
        if near and story.pin == math.inf:
            max(near, key=own.cosine).parts.append(own)
            continue
        happenings.append(own)
        for term in own.core if story.size >= _FEWEST_FOR_A_MAIN and story.angle.kind == NEWS else ():
            if len(having[term]) < _KEPT_PER_TERM:
                having[term].append(own)
    return [each.main() for each in happenings]


class _Happening:
    """A story and, as `parts`, those that have joined it."""

    def __init__(self, story: Standing, idf: dict[int, float]) -> None:
        self.story, self.parts, self._idf = story, [self], idf
        self.core = [term for term, share in story.terms.items() if share >= _CORE]

    @cached_property
    def _vector(self) -> dict[int, float]:
        """Of unit length. A name of several words weighs as one."""
        words = {term: len(name) for name in sorted(self.story.names, key=len) for term in name}
        vector = {
            term: share * self._idf[term] / math.sqrt(words.get(term, 1))
            for term, share in self.story.terms.items()
        }
        length = math.hypot(*vector.values())
        return {term: weight / length for term, weight in vector.items()}

    def cosine(self, other: "_Happening") -> float:
        return sum(weight * other._vector.get(term, 0) for term, weight in self._vector.items())

    def takes(self, other: "_Happening") -> bool:
        """One name is not enough for a small story, or all on a president would be one.

        Other names show another event.
        """
        shared = set(self.core).intersection(other.core)
        is_small = min(self.story.size, other.story.size) < _LARGE
        if is_small and len(shared) < _FEWEST_SHARED:
            return False
        ours, theirs = self.story.names, other.story.names
        names = [a & b for a in ours for b in theirs if a <= b or b <= a]
        if (is_small and any(shared <= name for name in ours + theirs)) or (ours and theirs and not names):
            return False
        return self.cosine(other) >= (_WITH_A_NAME if names else _WITH_NONE)

    def main(self) -> Standing:
        """The largest story that is near the others, with those folded under it."""
        if len(self.parts) == 1:
            return self.story

        def weight(part: _Happening) -> float:
            nearness = sum(each.story.size * part.cosine(each) for each in news)
            return _breadth([part.story]) * part.story.factor * nearness

        news = [each for each in self.parts if each.story.angle.kind == NEWS][:_MOST_ANGLES]
        main = max(news, key=weight) if len(news) > 1 and self.story.pin == math.inf else self
        whole = [each for part in self.parts for each in (part.story, *part.story.folded)]
        folded = [replace(each, folded=[]) for each in whole if each is not main.story]
        return replace(main.story, folded=folded, terms=_pooled([each.story for each in news or self.parts]))


def _pooled(stories: list[Standing]) -> dict[int, float]:
    """The terms of a happening, where each story counts by the root of its size."""
    weights = [math.sqrt(each.size) for each in stories]
    terms = sorted({term for each in stories for term in each.terms})
    return {term: fmean([each.terms.get(term, 0) for each in stories], weights) for term in terms}
