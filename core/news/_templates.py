"""Splits a cluster whose articles fill one template, so that each thing they tell has a story."""

from collections import Counter, defaultdict, deque
from functools import partial
from itertools import chain

from beamsum.core.news._merging import lead_article
from beamsum.core.news._state import ToldStory
from beamsum.core.news._subjects import (
    Subject,
    own_names,
    own_topics,
    share_a_template,
    subject_of_article,
    subject_of_story,
)
from beamsum.core.summary import Group, latest_versions
from beamsum.core.text import Article

_KEPT_PER_KEY = 16  # so that the time grows in step with the cluster
_MOST_COMPARED = 6
_SEVERAL = 3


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
    for part in map(sorted, _split(subjects)):
        tonight = [current[place] for place in part if place < len(current)]
        tonight += [
            version for each in tonight for version in versions.pop(lead_article(each).document.id, ())
        ]
        stories.append((tonight, [earlier[place - len(current)] for place in part if place >= len(current)]))
    return stories


def _subjects(articles: list[Article], earlier: list[ToldStory]) -> list[Subject]:
    languages = frozenset(each.language for each in articles).union(*(story.words for story in earlier))
    tonight = [subject_of_article(each, languages) for each in articles]
    return [*tonight, *map(subject_of_story, earlier)]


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


def _own_terms(subjects: list[Subject]) -> dict[int, frozenset[int]]:
    """For each subject that fills a template, in order, the terms that set it apart from the others."""
    names: defaultdict[int, frozenset[int]] = defaultdict(frozenset)
    topics: defaultdict[int, list[tuple[int, frozenset[int]]]] = defaultdict(list)
    for one, other in _pairs_with_one_template(subjects):
        for a, b in ((one, other), (other, one)):
            if terms := own_names(subjects[a], subjects[b]):
                names[a] |= terms
            elif terms := own_topics(subjects[a], subjects[b]):
                topics[a].append((b, terms))
    # Two articles that differ in a word may be an event and its reversal. Three that all differ are a series.
    for place, rivals in topics.items():
        first = subjects[rivals[0][0]]
        if any(own_topics(first, subjects[rival]) for rival, _ in rivals[1:]):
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
        pairs += [(place, other) for _, other in nearest if share_a_template(subject, subjects[other])]
        for places in sharers:
            places.append(place)
    return pairs
