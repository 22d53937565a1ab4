"""The sentences that could open the briefing: each article's opening, if it is on the latest main event."""

import math
import re
from collections import Counter

from beamsum.core.summary._briefing_facts import is_on_its_article, is_stale
from beamsum.core.summary._briefing_references import dangles, opens_with_a_known_thing, shortens_a_name_of
from beamsum.core.summary._briefing_story import StoryIndex
from beamsum.core.summary._latest import newest_turn
from beamsum.core.text import Line, Report, is_junk, words_of

_DEPTH = 5  # an article has told its news within so many sentences
_NEARLY_AS_APT = 0.6  # of a later sentence's title terms; with so many, an earlier one opens the article
_OF_ITS_TITLE, _FEWEST_OF_TITLE = 0.25, 2  # the share of a title's terms that its news has, and their number

_SETS_A_SCENE = re.compile(r"(?:When|While|If|Although|Though|[A-Z][a-z]+ing (?=[a-z]|\w+['’]s))[^,]*,")

_GOOD_LEAD = 0.7  # of the best opening's aptness; with less, an opening does not lead
_ON_THE_STORY = 0.5  # and with less than this, it is a sidelight
_FEWEST_TO_TELL_MAIN = 5  # fewer articles cannot show that the latest is only a sidelight
_USUAL_LENGTH = 10  # terms that are added to each length, so that a very short sentence gains little
_MOST_LEADS = 8


def _opening(report: Report, story: StoryIndex) -> Line | None:
    """The first sentence that tells an article's news and needs nothing before it. A teaser does not."""
    lines = list(report.top(_DEPTH))
    first = next(filter(_is_of_the_story, lines), None)

    def can_open(line: Line) -> bool:
        return (
            _is_of_the_story(line)
            and (line is first or not opens_with_a_known_thing(line.without_connective))
            and _can_open(line.without_connective, story)
        )

    aptness = {line: _shared_with_title(line.without_connective) for line in lines}
    best = next(filter(can_open, sorted(lines, key=lambda line: -aptness[line])), None)
    if best is None:
        return None
    nearly_as_apt = (line for line in lines if aptness[line] >= _NEARLY_AS_APT * aptness[best])
    return next(line for line in nearly_as_apt if line is best or can_open(line)).without_connective


def _is_of_the_story(line: Line) -> bool:
    return not is_junk(line) and is_on_its_article(line)


def _best_put(openings: list[Line]) -> list[Line]:
    """Those that read as a lead. A demand that none of them meets is waived."""
    openings = list(filter(_comes_to_the_point, openings)) or openings
    openings = list(filter(_is_as_written, openings)) or openings
    return [line for line in openings if not shortens_a_name_of(line, openings)] or openings


def _comes_to_the_point(line: Line) -> bool:
    """Whether it does more than set a scene, as "Heading into the final, she was tired" does."""
    scene = _SETS_A_SCENE.match(line.text) if line.language == "en" else None
    return not scene or any(word.is_time for word in words_of(line.text[scene.end() :], "en"))


def _is_as_written(line: Line) -> bool:
    """Whether its writer put it first, and did not count on the title to say what "the tanker" is."""
    above = line.above
    is_first = all(map(is_junk, above)) or above[0].text == line.text  # a page may show its lead twice
    return is_first and not opens_with_a_known_thing(line)


def _shared_with_title(line: Line) -> int:
    return len(line.terms & line.report.headline.terms)


def _tells_its_title(line: Line) -> bool:
    """Whether it has the news that its title names. With no title, only the first sentence is trusted to."""
    title = line.report.headline.terms
    if len(title) < _FEWEST_OF_TITLE:
        return line.opens_article
    return _shared_with_title(line) >= max(_OF_ITS_TITLE * len(title), _FEWEST_OF_TITLE)


def _can_open(line: Line, story: StoryIndex) -> bool:
    """Whether it fits, stands alone, still holds and has not been told."""
    draft = story.draft
    return (
        story.cost(line) <= draft.room
        and line.is_tensed
        and not dangles(line, [])
        and not draft.was_told(line.row)
        and not is_stale(line, line, story)
    )


def find_leads(story: StoryIndex) -> list[Line]:
    """A few sentences, each from another article, that stand alone and tell the latest main event."""
    openings = [line for report in story.reports if (line := _opening(report, story))]
    openings = _telling_their_titles(openings, story)
    turn = _turn_without_a_lead(openings, story)
    if turn or not openings:
        return [turn] if turn else []
    leads = _best_put(_of_the_latest_event(openings, story))
    of_their_days = [
        each for each in story.reports if any(each.is_of_one_day_with(lead.report) for lead in leads)
    ]
    event = _event(of_their_days)
    leads.sort(key=lambda line: -_aptness(line, event))
    least = _GOOD_LEAD * _aptness(leads[0], event)
    return [line for line in leads[:_MOST_LEADS] if _aptness(line, event) >= least]


def _telling_their_titles(openings: list[Line], story: StoryIndex) -> list[Line]:
    """Those that do. If the day of most articles has none, its openings that have a term of their title."""
    telling = list(filter(_tells_its_title, openings)) or openings
    if any(_has_company(line, story) for line in telling):
        return telling
    return [
        line
        for line in openings
        if line in telling or (_has_company(line, story) and _shared_with_title(line))
    ]


def _turn_without_a_lead(openings: list[Line], story: StoryIndex) -> Line | None:
    """The newest turn of a small story, if all good openings are older. A poor lead beats an outdated one."""
    is_small = len(story.reports) < _FEWEST_TO_TELL_MAIN
    row = newest_turn(story.draft, story.rivals.times) if is_small else None
    if row is None:
        return None
    turn = story.line(row)
    if not all(line.report.is_older_than(turn.report) for line in openings):
        return None
    return _opening(turn.report, story) or (turn if openings else None)


def _of_the_latest_event(openings: list[Line], story: StoryIndex) -> list[Line]:
    """Those of the day on which the story last moved, or all that are on it if nothing shows that day.

    In a story of many articles, a late sidelight does not count.
    """
    event = _event(story.reports)
    least = _ON_THE_STORY * max(_aptness(line, event) for line in openings)
    is_small = len(story.reports) < _FEWEST_TO_TELL_MAIN
    on_the_story = [
        line for line in openings if is_small or _aptness(line, event) >= least or _has_company(line, story)
    ]
    since_turn = _since_the_newest_turn(on_the_story, story)
    moves = [line for line in on_the_story if is_small or line in since_turn or _has_a_new_title(line, story)]
    if not moves:
        return on_the_story
    return [line for line in since_turn or on_the_story if line.report.is_of_one_day_with(moves[-1].report)]


def _has_company(line: Line, story: StoryIndex) -> bool:
    """Whether most of the articles are of its day, so that it is no late sidelight."""
    return 2 * sum(map(line.report.is_of_one_day_with, story.reports)) > len(story.reports)


def _has_a_new_title(line: Line, story: StoryIndex) -> bool:
    """Whether it and its title have a term that no title of an earlier day has."""
    earlier = (report.headline.terms for report in story.reports if report.is_past_beside(line.report))
    return bool((line.terms & line.report.headline.terms).difference(*earlier))


def _since_the_newest_turn(openings: list[Line], story: StoryIndex) -> list[Line]:
    """Those that are no older than the story's newest turn, if it has taken one."""
    # A rewording that is taken for a turn does no harm here: it is as good a lead as any.
    turn = newest_turn(story.draft, story.rivals.times, few_leads=_FEWEST_TO_TELL_MAIN - 1)
    if turn is None:
        return []
    return [line for line in openings if not line.report.is_older_than(story.line(turn).report)]


def _event(reports: list[Report]) -> Counter[int]:
    """How many of the articles have each term in their title or first sentence."""
    return Counter(term for report in reports for term in report.subject)


def _aptness(line: Line, event: Counter[int]) -> float:
    """How much of the event a sentence and its title tell, for their length. Their own votes do not count."""
    terms = line.terms | line.report.headline.terms
    votes = sum(max(event[term] - 1, 0) for term in terms)
    return votes / math.sqrt(len(terms) + _USUAL_LENGTH)
