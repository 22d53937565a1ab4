"""A briefing: a lead, the facts that outlets agree on, a run of the lead's article, and what others add."""

import math
from itertools import islice
from typing import NamedTuple

from beamsum.core.numerics import best_first
from beamsum.core.summary._briefing_facts import (
    belongs,
    contradicts,
    is_in_a_digression,
    is_stale,
    may_be_overtaken,
    retells,
)
from beamsum.core.summary._briefing_lead import find_lead, quotable_title
from beamsum.core.summary._briefing_order import OTHER_ACCOUNT, arrange, required_beside, twins_of
from beamsum.core.summary._briefing_references import dangles
from beamsum.core.summary._briefing_story import StoryIndex
from beamsum.core.summary._briefing_votes import Fact, cosine, weighed
from beamsum.core.summary._draft import Draft
from beamsum.core.summary._ranking import Ranking
from beamsum.core.text import (
    DEPENDENT,
    FRAGMENT,
    HEADING,
    Line,
    is_a_question,
    is_junk,
    with_full_stop,
)

_SAME_EVENT = 0.35  # the kinship of two articles on one event
_WIDELY_TOLD = 3  # other articles that bear a fact out

_LONGEST_GAP = 4  # sentences; after so many that add nothing, the article's news has run out
_AFTER_A_GAP = 2  # witnesses that a sentence needs if the run must leap to it, and has enough already
_ENOUGH = 0.5  # with this share of the budget used, no sentence is sought out only to fill it
_MOST_SENTENCES = 40  # so that the time is bounded for any budget

_MOST_TRIED = 200  # untold sentences, so that the time is bounded for any story

_NEAR, _NEAR_IF_BORNE_OUT = 0.28, 0.14  # the cosine of a title that is on the lead's event
_A_FULL_LEAD = 22  # words; with fewer, a story says little more than its headline
_SUBJECT = 3  # terms at the start of a sentence
_VOTED_ON = 4  # sentences at the top of each article
_USEFUL, _EACH = -1.3, 0.6  # the log-odds that a second sentence needs, and each further one besides


class _Signs(NamedTuple):
    """What speaks for and against a further sentence, each with its weight."""

    always: float = -2.3
    share_known: float = -3.1
    new_facts: float = 0.9  # as a logarithm
    witnesses: float = 0.3
    share_unseconded: float = -1.8
    is_like_the_titles: float = -2.8  # and so tells the main event again
    bears_out_the_lead: float = -0.8
    has_a_known_figure: float = -0.6
    shares_nothing: float = -0.6
    title_is_on_the_lead: float = 0.9
    goes_on: float = 3.0  # since one writer's run reads better than any patchwork
    names_a_speaker: float = 0.5
    share_later: float = -0.5
    is_a_title: float = -0.7
    opens_as_the_lead: float = -1.5
    has_a_new_figure: float = 0.6
    votes_for_new_figures: float = 1.6
    stands_apart: float = -3.0
    little_is_told: float = 1.0
    is_a_standfirst: float = -0.6


def compose(lead: Line, story: StoryIndex) -> list[Line]:
    """The briefing that opens with this sentence, and has as many of the required ones as fit."""
    run, borrowed = [lead], []
    room = story.draft.room - story.cost(lead)
    for line in map(story.line, required_beside(lead, story)):
        if story.cost(line) <= room:
            borrowed.append(line)
            room -= story.cost(line)
    others = _voted_on(lead, story)
    while len(chosen := run + borrowed) < _MOST_SENTENCES:
        has_enough = story.draft.room - room >= _ENOUGH * story.draft.allowed
        own = _next_in_run(run, borrowed, story, room, has_enough)
        left = [line for line in others if line not in chosen and story.cost(line) <= room]
        if story.votes.can_agree:
            wanted = _most_useful(own, left, chosen, story)
        else:  # nothing shows what else matters, or that the run has lost its point
            wanted = [own] if own else [line for line in left if _is_a_further_figure(line, chosen)]
        best = next((line for line in wanted if line is own or _can_be_borrowed(line, chosen, story)), None)
        if best is None:
            break
        (run if best is own else borrowed).append(best)
        room -= story.cost(best)
    return run + borrowed


def _voted_on(lead: Line, story: StoryIndex) -> list[Line]:
    """The titles and first sentences of the other articles, unless events may have overtaken them."""
    others = [
        each for each in story.reports if each is not lead.report and each.article.language == lead.language
    ]
    titles = (quotable_title(report, story) for report in others)
    lines = [line.without_connective for report in others for line in report.top(_VOTED_ON) if line.is_tensed]
    lines += [line for line in titles if line and not is_a_question(line.text, line.language)]
    return [line for line in lines if not may_be_overtaken(line, lead, story)]


def _can_be_borrowed(line: Line, chosen: list[Line], story: StoryIndex) -> bool:
    return _adds(line, chosen, story) and not dangles(line, chosen, borrowed=True)


def _is_a_further_figure(line: Line, chosen: list[Line]) -> bool:
    """Whether it has a new figure on the lead's event. An opening would tell that event again."""
    is_an_opening = line.is_title or line.opens_article or line.tells_its_title_again
    return not is_an_opening and bool(_new_counts(line, chosen)) and _kinship(line, chosen[0]) >= _SAME_EVENT


def _new_counts(line: Line, chosen: list[Line]) -> set[str]:
    rounded = {figure.partition(".")[0] for each in chosen for figure in each.figures}
    return {each.text for each in line.claim.counts if each.text.partition(".")[0] not in rounded}


def _kinship(line: Line, lead: Line) -> float:
    """How near its article's title is to the lead and the lead's title."""
    return cosine(line.report.headline.facts, lead.claim.facts | lead.report.headline.facts)


def _most_useful(own: Line | None, others: list[Line], chosen: list[Line], story: StoryIndex) -> list[Line]:
    """The sentences that are likely enough to add a key fact and no repeat, the likeliest first."""
    known = chosen[0].report.headline.facts.union(*(each.claim.facts for each in chosen))
    odds = {line: _usefulness(line, line is own, chosen, known, story) for line in (own, *others) if line}
    least = _USEFUL + _EACH * (len(chosen) - 1)
    return sorted((line for line in odds if odds[line] >= least), key=lambda line: -odds[line])


def _usefulness(
    line: Line, goes_on: bool, chosen: list[Line], known: frozenset[Fact], story: StoryIndex
) -> float:
    facts, votes, ballot, lead = line.claim.facts, story.votes, story.ballots[line.report], chosen[0]
    kinship, new_counts = _kinship(line, lead), _new_counts(line, chosen)
    told = sum(len(each.words) for each in chosen if not each.is_title)
    signs = _Signs(
        always=1,
        share_known=len(facts & known) / max(len(facts), 1),
        new_facts=math.log1p(len(facts - known)),
        witnesses=min(len(story.witnesses(line)), _WIDELY_TOLD),
        share_unseconded=votes.share_unseconded(facts),
        is_like_the_titles=votes.agreement(facts, ballot),
        bears_out_the_lead=any(each.row == line.row for told in chosen for each in story.witnesses(told)),
        has_a_known_figure=any(figure.text in known for figure in line.claim.counts),
        shares_nothing=facts.isdisjoint(known),
        title_is_on_the_lead=kinship,
        goes_on=goes_on,
        names_a_speaker=line.names_a_speaker,
        share_later=votes.share_later(ballot),
        is_a_title=line.is_title,
        little_is_told=told < _A_FULL_LEAD and (goes_on or kinship >= _SAME_EVENT),
        is_a_standfirst=not goes_on
        and not line.is_title
        and line.text != with_full_stop(line.text, line.lists),
        opens_as_the_lead=_opens_as(line, lead) and not new_counts and not line.has_quotation,
        has_a_new_figure=bool(new_counts),
        votes_for_new_figures=votes.support(new_counts, ballot),
        stands_apart=not goes_on and kinship < (_NEAR_IF_BORNE_OUT if story.witnesses(line) else _NEAR),
    )
    return weighed(signs)


def _opens_as(line: Line, lead: Line) -> bool:
    """Whether it is another article's opening with the lead's subject, and so likely its event."""
    subject = [word.term in lead.terms for word in line.claim.content[:_SUBJECT]]
    return (
        (line.opens_article or line.is_title) and line.report is not lead.report and subject.count(False) <= 1
    )


def _next_in_run(
    run: list[Line], borrowed: list[Line], story: StoryIndex, room: int, has_enough: bool
) -> Line | None:
    """The next sentence of the lead's article that adds something."""
    last = run[-1]
    has_enough = has_enough or (len(story.reports) == 1 and len(run) > 1)  # nothing can vouch for a leap
    following = list(islice(last.report.prose(last.index + 1), _LONGEST_GAP))
    for place, line in enumerate(following):
        if story.cost(line) > room or is_junk(line):
            continue
        is_a_leap = not all(map(is_junk, following[:place]))
        if is_a_leap and has_enough and not story.is_borne_out(line, _AFTER_A_GAP):
            continue
        if line.index != last.index + 1:
            line = line.without_connective
        if _adds(line, run + borrowed, story) and not dangles(line, run):
            return line
    return None


def _adds(line: Line, chosen: list[Line], story: StoryIndex) -> bool:
    """Whether it is a fact of the story that still holds, and that the reader has not had."""
    return (
        not retells(line, chosen, story)
        and (line.is_title or not is_junk(line))
        and belongs(line, chosen, story)
        and not contradicts(line, chosen)
        and not story.draft.was_told(line.row)
        and not is_stale(line, chosen[0], story)
    )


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


def _under_a_title(title: Line, story: StoryIndex) -> list[Line]:
    """The first sentence that can stand under a title that would be alone, as a feature has further down."""
    for line in (each.without_connective for each in title.report.top()):
        fits = story.cost(title) + story.cost(line) <= story.draft.room and not story.draft.was_told(line.row)
        if fits and line.terms & title.terms and not (is_junk(line) or dangles(line, [title], borrowed=True)):
            return [] if is_stale(line, title, story) else [line]
    return []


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


def brief(drafts: list[Draft], rankings: list[Ranking]) -> None:
    """Fills each draft of a batch with a briefing. It stays empty if earlier nights have told it all."""
    for draft, ranking in zip(drafts, rankings, strict=True):
        _brief(StoryIndex(draft, ranking.scores))


def _brief(story: StoryIndex) -> None:
    draft, lead = story.draft, find_lead(story) or _last_resort(story)
    if not lead:
        return
    best = compose(lead, story)
    best += _under_a_title(lead, story) if best == [lead] and lead.is_title else ()
    twins = twins_of(best, story)
    reasons = {twin.row: OTHER_ACCOUNT for twin in twins} | required_beside(best[0], story)
    draft.compose(arrange(best + twins, reasons))
    if draft.room < 0 and not draft.budget.ratio:  # a share of a short text is still one whole sentence
        draft.cut_to_fit()
