"""The steps of a briefing, and its last resort where no sentence makes a good lead."""

from itertools import islice

import numpy as np

from beamsum.core.numerics import best_first
from beamsum.core.summary._briefing_body import compose
from beamsum.core.summary._briefing_facts import is_in_a_digression, is_stale
from beamsum.core.summary._briefing_lead import find_leads
from beamsum.core.summary._briefing_order import OTHER_ACCOUNT, arrange, required_beside, twins_of
from beamsum.core.summary._briefing_references import dangles
from beamsum.core.summary._briefing_story import StoryIndex
from beamsum.core.summary._draft import Draft
from beamsum.core.summary._gains import weigh_concepts
from beamsum.core.summary._ranking import Ranking
from beamsum.core.text import DEPENDENT, FRAGMENT, HEADING, Line, is_junk

_MOST_TRIED = 200  # untold sentences, so that the time is bounded for any story

_NEARLY_AS_GOOD = 0.97  # of the worth of the best briefing


def _last_resort(story: StoryIndex) -> list[Line]:
    """A correction of what was told, or else the least bad sentence that has not been told, if any."""
    if story.corrections:
        return [story.line(story.corrections[0])]
    draft = story.draft
    rows = (
        row
        for row in best_first(story.scores).tolist()
        if draft.grades[row] <= HEADING and not draft.was_told(row)
    )
    lines = [story.line(row) for row in islice(rows, _MOST_TRIED)]
    if draft.told:
        lines = [line for line in lines if _may_be_news(line)]
    return [min(lines, key=lambda line: _faults(line, story))] if lines else []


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
    graphs, told = [draft.graph for draft in drafts], [draft.told for draft in drafts]
    scores = np.concatenate([ranking.scores for ranking in rankings])
    concepts, weights = weigh_concepts(graphs, scores, told, drafts[0].knobs.tuning.concepts)
    shared = weights.tolist(), concepts.by_rows()
    for draft, ranking in zip(drafts, rankings, strict=True):
        _brief(StoryIndex(draft, ranking.scores, *shared))


def _brief(story: StoryIndex) -> None:
    draft, leads = story.draft, find_leads(story) or _last_resort(story)
    if not leads:
        return
    best = _latest_of_the_best([compose(lead, story) for lead in leads], story)
    twins = twins_of(best, story)
    reasons = {twin.row: OTHER_ACCOUNT for twin in twins} | required_beside(best[0], story)
    draft.compose(arrange(best + twins, reasons))
    if draft.room < 0 and not draft.budget.ratio:  # a share of a short text is still one whole sentence
        draft.cut_to_fit()


def _latest_of_the_best(briefings: list[list[Line]], story: StoryIndex) -> list[Line]:
    """Of the last day that has a good briefing, the best. Its run counts twice, since a run reads best."""
    least = _NEARLY_AS_GOOD * max(map(story.worth, briefings))
    good = [lines[0].report for lines in briefings if story.worth(lines) >= least]
    last = next(report for report in good if not any(map(report.is_past_beside, good)))
    return max(
        (lines for lines in briefings if lines[0].report.is_of_one_day_with(last)),
        key=lambda lines: (
            story.worth(lines) + story.worth(each for each in lines if each.report is lines[0].report)
        ),
    )
