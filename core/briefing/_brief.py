"""The steps of a briefing, in order."""

from beamsum.core.briefing._body import compose
from beamsum.core.briefing._dossier import Dossier
from beamsum.core.briefing._last_resort import last_resort
from beamsum.core.briefing._lead import find_leads
from beamsum.core.briefing._lines import Line
from beamsum.core.briefing._order import OTHER_ACCOUNT, arrange
from beamsum.core.briefing._required import required_beside, twins_of
from beamsum.core.ranking import Ranking
from beamsum.core.selection import Draft

_NEARLY_AS_GOOD = 0.97  # of the worth of the best briefing


def brief(draft: Draft, ranking: Ranking) -> None:
    """Fills the draft with a briefing. It stays empty if earlier nights have told all the news."""
    dossier = Dossier(draft, ranking.scores)
    leads = find_leads(dossier) or last_resort(dossier)
    if not leads:
        return
    best = _latest_of_the_best([compose(lead, dossier) for lead in leads], dossier)
    twins = twins_of(best, dossier)
    reasons = {twin.row: OTHER_ACCOUNT for twin in twins} | required_beside(best[0], dossier)
    draft.compose(arrange(best + twins, reasons))
    if draft.room < 0 and not draft.budget.ratio:  # a share of a short text is still one whole sentence
        draft.cut_to_fit()


def _latest_of_the_best(briefings: list[list[Line]], dossier: Dossier) -> list[Line]:
    """Of the last day that has a good briefing, the best. Its run counts twice, since a run reads best."""
    least = _NEARLY_AS_GOOD * max(map(dossier.worth, briefings))
    good = [lines[0].report for lines in briefings if dossier.worth(lines) >= least]
    last = next(report for report in good if not any(map(report.is_past_beside, good)))
    return max(
        (lines for lines in briefings if lines[0].report.is_of_one_day_with(last)),
        key=lambda lines: (
            dossier.worth(lines) + dossier.worth(each for each in lines if each.report is lines[0].report)
        ),
    )
