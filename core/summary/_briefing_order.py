"""The sentences that a briefing must have, the order in which it is read, and why each sentence is there."""

from itertools import chain, islice, takewhile

from beamsum.core.numerics import best_first
from beamsum.core.summary._briefing_facts import is_stale
from beamsum.core.summary._briefing_references import dangles
from beamsum.core.summary._briefing_story import StoryIndex
from beamsum.core.summary._draft import Choice
from beamsum.core.text import STANDS_ALONE, Claim, Comparison, Line, is_junk

_LEAD, CORRECTION, OTHER_ACCOUNT, _ON_THE_QUERY = "lead", "correction", "other account", "query"
_NEW_FIGURE, _DETAIL, _REACTION, _PAST = "new figure", "detail", "reaction", "background"
_ORDER = (_LEAD, CORRECTION, OTHER_ACCOUNT, _ON_THE_QUERY, _NEW_FIGURE, _DETAIL, _REACTION, _PAST)

_MOST_TRIED = 50  # sentences, so that the time is bounded for any story


def arrange(lines: list[Line], given: dict[int, str]) -> list[Choice]:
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


def required_beside(lead: Line, story: StoryIndex) -> dict[int, str]:
    """Their rows, the most needed first, each with its reason."""
    required = dict.fromkeys(story.corrections, CORRECTION)
    for row in _other_accounts(lead, story):
        if not any(story.rivals.is_same(row, other) for other in required):
            required[row] = OTHER_ACCOUNT
    for row in _answer(lead, story):
        required.setdefault(row, _ON_THE_QUERY)
    required.pop(lead.row, None)
    return required


def twins_of(lines: list[Line], story: StoryIndex) -> list[Line]:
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
