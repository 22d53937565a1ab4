"""The sentence that opens a briefing: the opening, or else the title, that has most of the outlets' votes."""

import math
import re
from itertools import islice, takewhile
from typing import NamedTuple

from beamsum.core.numerics import best_first
from beamsum.core.summary._briefing_facts import is_in_a_digression, is_on_its_article, is_stale
from beamsum.core.summary._briefing_references import dangles, opens_with_a_known_thing, shortens_a_name_of
from beamsum.core.summary._briefing_story import StoryIndex
from beamsum.core.summary._briefing_votes import weighed
from beamsum.core.summary._latest import newest_turn
from beamsum.core.text import DEPENDENT, FRAGMENT, HEADING, Line, Report, is_a_question, is_junk, words_of

_DEPTH = 5  # an article has told its news within so many sentences
_RUN = 2  # sentences after a lead that count for it
_NEARLY_AS_APT = 0.6  # of a later sentence's title terms; with so many, an earlier one opens the article
_OF_ITS_TITLE, _FEWEST_OF_TITLE = 0.25, 2  # the share of a title's terms that its news has, and their number

_SETS_A_SCENE = re.compile(r"(?:When|While|If|Although|Though|[A-Z][a-z]+ing (?=[a-z]|\w+['’]s))[^,]*,")

_FEWEST_TO_TELL_MAIN = 5  # fewer articles cannot show that the latest is only a sidelight
_MAIN_CLAUSE = 7  # terms at the start of a sentence
_MOST_TRIED = 200  # untold sentences, so that the time is bounded for any story


class _Signs(NamedTuple):
    """What speaks for and against a lead, each with its weight."""

    votes: float = 0.8
    votes_in_main_clause: float = 0.6
    votes_for_figures: float = 1.4
    votes_for_its_run: float = 0.7
    run: float = 0.5  # sentences that can follow it
    tells_its_title: float = 0.6
    length: float = 0.6  # as a logarithm
    freshness: float = 1.7
    title_agrees: float = 2.6
    title_unseconded: float = -1.3
    title_has_a_label: float = -0.8  # such as a column's name
    is_a_title: float = -0.8
    is_a_question: float = -2.7
    sets_a_scene: float = -1.3
    is_not_as_written: float = -1.0
    shortens_a_name: float = -2.0
    is_a_preview: float = -3.0
    misses_a_turn: float = -2.0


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


def _aptness(line: Line, story: StoryIndex, openings: list[Line]) -> float:
    claim, title, votes, ballot = line.claim, line.report.headline, story.votes, story.ballots[line.report]
    tells_its_title = not line.is_title and _tells_its_title(line)
    following = islice(line.report.prose(line.index + 1), _RUN if tells_its_title else 0)
    run = list(takewhile(_is_of_the_story, following))
    signs = _Signs(
        votes=votes.support(claim.facts, ballot),
        votes_in_main_clause=votes.support({word.term for word in claim.content[:_MAIN_CLAUSE]}, ballot),
        votes_for_figures=votes.support(claim.facts - claim.terms, ballot),
        votes_for_its_run=votes.support(
            {fact for each in run for fact in each.claim.facts} - claim.facts, ballot
        ),
        run=len(run),
        tells_its_title=tells_its_title,
        length=math.log1p(len(line.words)),
        freshness=votes.freshness[ballot],
        title_agrees=votes.agreement(title.facts or claim.facts, ballot),
        title_unseconded=votes.share_unseconded(title.facts or claim.facts),
        title_has_a_label=":" in (line.report.title or ""),
        is_a_title=line.is_title,
        is_a_question=is_a_question(line.text, line.language),
        sets_a_scene=not _comes_to_the_point(line),
        is_not_as_written=not line.is_title and not _is_as_written(line),
        shortens_a_name=shortens_a_name_of(line, openings),
        misses_a_turn=votes.share_turned(claim, ballot),
        is_a_preview=_outcomes_after(line, openings) if line.looks_ahead else 0,
    )
    return weighed(signs)


def _outcomes_after(line: Line, openings: list[Line]) -> float:
    """The share of the openings by which later ones that report outnumber those that still look ahead."""
    later = [each for each in openings if line.report.is_older_than(each.report)]
    return max(sum(-1 if each.looks_ahead else 1 for each in later), 0) / max(len(openings), 1)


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


def quotable_title(report: Report, story: StoryIndex) -> Line | None:
    """Its title, if a digest lets it be quoted and it states something new. A changed title is no news."""
    if not report.article.opens_with_title:
        return None
    title, draft = report.line(0), story.draft
    is_told = draft.was_told(title.row) or any(draft.was_told(line.row) for line in report.top(1))
    return None if is_told or is_stale(title, title, story) else title


def find_lead(story: StoryIndex) -> Line | None:
    """The sentence that opens a story's briefing. There is none if earlier nights have told it all."""
    return _best_opening(story) or _last_resort(story)


def _best_opening(story: StoryIndex) -> Line | None:
    """The sentence that stands alone and tells most of the latest main event."""
    openings = [line for report in story.reports if (line := _opening(report, story))]
    if len(story.reports) == 1:
        return openings[0] if openings else quotable_title(story.reports[0], story)
    turn = _turn_of_a_small_story(story)
    if turn and all(line.report.is_older_than(turn.report) for line in openings):
        # A poor lead beats an outdated one.
        return _opening(turn.report, story) or quotable_title(turn.report, story) or turn
    told_in_full = {line.report for line in openings if line.tells_its_title_again}
    titles = [
        line for each in story.reports if each not in told_in_full and (line := quotable_title(each, story))
    ]
    lines = [line for line in openings + titles if not turn or not line.report.is_older_than(turn.report)]
    return max(reversed(lines), key=lambda line: _aptness(line, story, openings), default=None)


def _turn_of_a_small_story(story: StoryIndex) -> Line | None:
    """Where too few outlets vote to show a turn, it is the latest opening that has a new verb."""
    row = newest_turn(story.draft, story.rivals.times) if len(story.reports) < _FEWEST_TO_TELL_MAIN else None
    return None if row is None else story.line(row)


def _last_resort(story: StoryIndex) -> Line | None:
    """A correction of what was told, or else the least bad sentence that has not been told, if any."""
    if story.corrections:
        return story.line(story.corrections[0])
    draft = story.draft
    rows = (
        row
        for row in best_first(story.scores).tolist()
        if draft.grades[row] <= HEADING and not draft.was_told(row)
    )
    lines = [line for line in map(story.line, islice(rows, _MOST_TRIED)) if not line.is_title]
    if draft.told:
        lines = [line for line in lines if _may_be_news(line)]
    return min(lines, key=lambda line: _faults(line, story), default=None)


def _may_be_news(line: Line) -> bool:
    """Where the rest was told, a heading or a gallery is no news. A teaser that has nothing better may be."""
    worst = max(FRAGMENT, line.report.article.grades.min())
    return line.grade <= worst and not is_in_a_digression(line)


def _faults(line: Line, story: StoryIndex) -> tuple[int, ...]:
    """What speaks against it, the gravest first."""
    return (
        max(line.grade, DEPENDENT),
        is_junk(line),
        is_stale(line, line, story),
        story.cost(line) > story.draft.room,
        line.report.is_past_beside(story.reports[-1]),
        line.terms.isdisjoint(line.report.headline.terms),
        not line.opens_article and dangles(line, []),
        line.index,
    )
