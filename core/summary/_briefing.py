"""A briefing: a lead, the facts that outlets agree on, a run of the lead's article, and what others add."""

import math
from itertools import chain, islice, takewhile
from typing import NamedTuple

from beamsum.core.numerics import best_first
from beamsum.core.summary._briefing_facts import belongs, contradicts, is_stale, may_be_overtaken, retells
from beamsum.core.summary._briefing_lead import find_lead, quotable_title
from beamsum.core.summary._briefing_references import dangles
from beamsum.core.summary._briefing_story import StoryIndex
from beamsum.core.summary._briefing_votes import Fact, cosine, weighed
from beamsum.core.summary._draft import Choice, Draft
from beamsum.core.summary._ranking import Ranking
from beamsum.core.text import STANDS_ALONE, Claim, Comparison, Line, is_a_question, is_junk, with_full_stop

_SAME_EVENT = 0.35  # the kinship of two articles on one event
_WIDELY_TOLD = 3  # other articles that bear a fact out

_LONGEST_GAP = 4  # sentences; after so many that add nothing, the article's news has run out
_AFTER_A_GAP = 2  # witnesses that a sentence needs if the run must leap to it, and has enough already
_ENOUGH = 0.5  # with this share of the budget used, no sentence is sought out only to fill it
_MOST_SENTENCES = 40  # so that the time is bounded for any budget
_MOST_TRIED = 50  # sentences, so that the time is bounded for any story

_LEAD, _CORRECTION, _OTHER_ACCOUNT, _ON_THE_QUERY = "lead", "correction", "other account", "query"
_NEW_FIGURE, _DETAIL, _REACTION, _PAST = "new figure", "detail", "reaction", "background"
_ORDER = (_LEAD, _CORRECTION, _OTHER_ACCOUNT, _ON_THE_QUERY, _NEW_FIGURE, _DETAIL, _REACTION, _PAST)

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


def _compose(lead: Line, story: StoryIndex) -> list[Line]:
    """The briefing that opens with this sentence, and has as many of the required ones as fit."""
    run, borrowed = [lead], []
    room = story.draft.room - story.cost(lead)
    for line in map(story.line, _required_beside(lead, story)):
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
            wanted = [own] if own else [line for line in left if _is_a_further_fact(line, chosen, story)]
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


def _is_a_further_fact(line: Line, chosen: list[Line], story: StoryIndex) -> bool:
    """Whether it has a new figure on the lead's event, or corrects an earlier article."""
    if line.is_title or line.opens_article or line.tells_its_title_again:  # it would tell that event again
        return False
    if cosine(line.report.subject, chosen[0].report.subject) < _SAME_EVENT:
        return False
    rivals = story.rivals
    return bool(_new_counts(line, chosen)) or any(
        rivals.replaces(line.row, row) for row in rivals.of(line.row)
    )


def _new_counts(line: Line, chosen: list[Line]) -> set[str]:
    rounded = {figure.partition(".")[0] for each in chosen for figure in each.figures}
    return {each.text for each in line.claim.counts if each.text.partition(".")[0] not in rounded}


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
    kinship = cosine(line.report.headline.facts, lead.claim.facts | lead.report.headline.facts)
    new_counts = _new_counts(line, chosen)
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


def _under_a_title(title: Line, story: StoryIndex) -> list[Line]:
    """The first sentence that can stand under a title that would be alone, as a feature has further down."""
    for line in (each.without_connective for each in title.report.top()):
        fits = story.cost(title) + story.cost(line) <= story.draft.room and not story.draft.was_told(line.row)
        if fits and line.terms & title.terms and not (is_junk(line) or dangles(line, [title], borrowed=True)):
            return [] if is_stale(line, title, story) else [line]
    return []


def _arrange(lines: list[Line], given: dict[int, str]) -> list[Choice]:
    """The run as its writer had it, with each other sentence among those of its kind.

    `lines` open with the lead and its run. `given` has the reasons that are already known, by row.
    """
    reasons = {
        line.row: given.get(line.row) or _reason(line, lines[:place]) for place, line in enumerate(lines)
    }
    own = sorted((line for line in lines[1:] if line.report is lines[0].report), key=lambda line: line.index)
    others = [line for line in lines[1:] if line not in own]
    ordered = [lines[0], *own]
    for line in others:
        ordered.insert(_place_for(line, ordered, reasons), line)
    return [Choice(line.row, reasons[line.row], line.skip) for line in ordered]


def _place_for(line: Line, ordered: list[Line], reasons: dict[int, str]) -> int:
    """The end, or else before the sentences there that matter less. Only a correction interrupts the run."""
    rank = _ORDER.index(reasons[line.row])
    place = len(ordered)
    for earlier in range(len(ordered) - 1, 0, -1):
        other = ordered[earlier]
        is_of_the_run = other.report is ordered[0].report and reasons[other.row] != _PAST
        if _ORDER.index(reasons[other.row]) <= rank or (is_of_the_run and rank >= _ORDER.index(_NEW_FIGURE)):
            break
        if _can_stand_at(earlier, line, ordered):
            place = earlier
    return place


def _can_stand_at(place: int, line: Line, ordered: list[Line]) -> bool:
    """Whether it can be read there, and does not part a sentence from the one that it leans on."""
    before = ordered[:place]
    return not dangles(line, before, borrowed=True) and not dangles(
        ordered[place], [*before, line], borrowed=True
    )


def _reason(line: Line, earlier: list[Line]) -> str:
    if not earlier:
        return _LEAD
    looks_back = bool(line.spellings & line.lists.background)
    if looks_back or line.report.is_past_beside(earlier[0].report) or _names_an_earlier_year(line):
        return _PAST
    if line.has_quotation:
        return _REACTION
    return _NEW_FIGURE if line.figures.difference(*(each.figures for each in earlier)) else _DETAIL


def _names_an_earlier_year(line: Line) -> bool:
    time = line.report.time
    return time is not None and any(year < time.year for year in line.claim.years)


def _required_beside(lead: Line, story: StoryIndex) -> dict[int, str]:
    """Their rows, the most needed first, each with its reason."""
    required = dict.fromkeys(story.corrections, _CORRECTION)
    for row in _other_accounts(lead, story):
        if not any(story.rivals.is_same(row, other) for other in required):
            required[row] = _OTHER_ACCOUNT
    for row in _answer(lead, story):
        required.setdefault(row, _ON_THE_QUERY)
    required.pop(lead.row, None)
    return required


def _twins_of(lines: list[Line], story: StoryIndex) -> list[Line]:
    """As many as fit of the sentences that say what one of these does, but of something else or otherwise."""
    rivals, rows = story.rivals, [line.row for line in lines]
    room, twins = story.draft.room - sum(story.cost(line) for line in lines), []
    for line, twin in [(each, story.line(row)) for each in lines for row in rivals.contrasting(each.row)]:
        is_told = _is_one_account(twin, line, story) or any(rivals.is_same(twin.row, row) for row in rows)
        if story.cost(twin) <= room and not (is_told or is_junk(twin) or story.is_replaced(twin)):
            twins.append(twin.without_connective)
            rows.append(twin.row)
            room -= story.cost(twin)
    return twins


def _is_one_account(line: Line, other: Line, story: StoryIndex) -> bool:
    """Whether other outlets show that two like sentences tell one fact: "off Kelm", and "off the coast"."""
    if not story.votes.can_agree or line.report is other.report:
        return False
    if bool(line.claim.negated) != bool(other.claim.negated):
        return False
    pair = Comparison(other.claim, line.claim)
    if pair.changes_a_figure:  # then the later one has already had its say
        return line.report.is_older_than(other.report) or other.report.is_older_than(line.report)
    ours, theirs = pair.lost & pair.old.names, pair.gained & pair.new.names
    if pair.is_small_edit:
        ours, theirs = ours or pair.lost, theirs or pair.gained
    tellings = (ballot.lead | ballot.title.facts for ballot in story.ballots.values())
    return not (ours and theirs) or any(ours & facts and theirs & facts for facts in tellings)


def _other_accounts(lead: Line, story: StoryIndex) -> list[int]:
    """Nearly the lead's words for something else, where nothing says which holds: both may be news."""
    rivals = story.rivals
    figures_are_settled = lead.report.is_older_than(story.reports[-1])  # later articles have had their say
    return [
        row
        for row in rivals.of(lead.row)
        if rivals.stands_beside(row, lead.row)
        and not _is_one_account(story.line(row), lead, story)
        and not (figures_are_settled and Comparison(lead.claim, story.line(row).claim).changes_a_figure)
    ]


def _answer(lead: Line, story: StoryIndex) -> list[int]:
    """The best sentence that has a word of the query which the lead lacks, or is nearest to it in meaning."""
    draft = story.draft
    asked = Claim(draft.graph.query_text or "", lead.language).terms - lead.terms
    rows = (
        (row for row in best_first(story.scores).tolist() if draft.grades[row] == STANDS_ALONE)
        if asked
        else ()
    )
    nearer_than_lead = list(takewhile(lambda row: row != lead.row, draft.graph.answers))
    for line in map(story.line, chain(islice(rows, _MOST_TRIED), nearer_than_lead)):
        reads_well = not is_junk(line) and not dangles(line, [lead], borrowed=True)
        if (
            (line.terms & asked or line.row in nearer_than_lead[:1])
            and reads_well
            and not draft.was_told(line.row)
            and not is_stale(line, lead, story)
        ):
            return [line.row]
    return []


def brief(drafts: list[Draft], rankings: list[Ranking]) -> None:
    """Fills each draft of a batch with a briefing. It stays empty if earlier nights have told it all."""
    for draft, ranking in zip(drafts, rankings, strict=True):
        _brief(StoryIndex(draft, ranking.scores))


def _brief(story: StoryIndex) -> None:
    draft, lead = story.draft, find_lead(story)
    if not lead:
        return
    best = _compose(lead, story)
    best += _under_a_title(lead, story) if best == [lead] and lead.is_title else ()
    twins = _twins_of(best, story)
    reasons = {twin.row: _OTHER_ACCOUNT for twin in twins} | _required_beside(best[0], story)
    draft.compose(_arrange(best + twins, reasons))
    if draft.room < 0 and not draft.budget.ratio:  # a share of a short text is still one whole sentence
        draft.cut_to_fit()
