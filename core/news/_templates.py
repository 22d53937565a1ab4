"""Splits a cluster of articles that only look alike: they fill one template, or are on other names."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from functools import partial
from itertools import chain

from beamsum.core.news._merging import lead_article
from beamsum.core.news._state import ToldStory
from beamsum.core.news._subjects import (
    Subject,
    names_in_titles,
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
_MOST_EVENTS = 8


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
