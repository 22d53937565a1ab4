"""Sentences that a briefing must have if they fit, however it would read without them."""

from itertools import chain, islice, takewhile

from beamsum.core.briefing._dossier import Dossier
from beamsum.core.briefing._junk import is_junk
from beamsum.core.briefing._lines import Line
from beamsum.core.briefing._order import CORRECTION, ON_THE_QUERY, OTHER_ACCOUNT
from beamsum.core.briefing._references import dangles
from beamsum.core.briefing._stale import is_stale
from beamsum.core.claims import Claim, changes_a_figure
from beamsum.core.numerics import best_first
from beamsum.core.text import STANDS_ALONE

_MOST_TRIED = 50  # sentences, so that the time is bounded for any story


def required_beside(lead: Line, dossier: Dossier) -> dict[int, str]:
    """Their rows, the most needed first, each with its reason."""
    required = dict.fromkeys(dossier.corrections, CORRECTION)
    for row in _other_accounts(lead, dossier):
        if not any(dossier.rivals.is_same(row, other) for other in required):
            required[row] = OTHER_ACCOUNT
    for row in _answer(lead, dossier):
        required.setdefault(row, ON_THE_QUERY)
    required.pop(lead.row, None)
    return required


def twins_of(lines: list[Line], dossier: Dossier) -> list[Line]:
    """As many as fit of the sentences that say what one of these does, but of something else or otherwise."""
    rivals, rows = dossier.rivals, [line.row for line in lines]
    room, twins = dossier.draft.room - sum(line.cost for line in lines), []
    for twin in map(dossier.line, chain.from_iterable(rivals.contrasting(line.row) for line in lines)):
        is_told = any(rivals.is_same(twin.row, row) for row in rows)
        if twin.cost <= room and not (is_told or is_junk(twin) or dossier.is_replaced(twin)):
            twins.append(twin.without_connective)
            rows.append(twin.row)
            room -= twin.cost
    return twins


def _other_accounts(lead: Line, dossier: Dossier) -> list[int]:
    """Nearly the lead's words for something else, where nothing says which holds: both may be news."""
    rivals = dossier.rivals
    figures_are_settled = lead.report.is_older_than(dossier.reports[-1])  # later articles have had their say
    return [
        row
        for row in rivals.of(lead.row)
        if rivals.stands_beside(row, lead.row)
        and not (figures_are_settled and changes_a_figure(lead.claim, dossier.line(row).claim))
    ]


def _answer(lead: Line, dossier: Dossier) -> list[int]:
    """The best sentence that has a word of the query which the lead lacks, or is nearest to it in meaning."""
    draft = dossier.draft
    asked = Claim(draft.graph.query_text or "", lead.language).terms - lead.terms
    rows = (
        (row for row in best_first(dossier.scores).tolist() if draft.grades[row] == STANDS_ALONE)
        if asked
        else ()
    )
    nearer_than_lead = list(takewhile(lambda row: row != lead.row, draft.graph.answers))
    for line in map(dossier.line, chain(islice(rows, _MOST_TRIED), nearer_than_lead)):
        reads_well = not is_junk(line) and not dangles(line, [lead], borrowed=True)
        if (
            (line.terms & asked or line.row in nearer_than_lead[:1])
            and reads_well
            and not draft.was_told(line.row)
            and not is_stale(line, lead, dossier)
        ):
            return [line.row]
    return []
