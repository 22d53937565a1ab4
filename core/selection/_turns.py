"""Finds the opening sentence with which a story takes a new turn.

"The bridge has reopened" may be too unlike the report of its closing to be compared with it word by word, yet
too like it to be chosen beside it. What marks it is a word that nothing earlier in the story had.
"""

from beamsum.core.claims import Claim, words_of
from beamsum.core.selection._draft import Draft
from beamsum.core.text import STANDS_ALONE, fold_word

_MOST_LEADS = 30  # the latest, so that the time is bounded for any story
_FEW_LEADS = 2  # with more, a new word must be in the title too, or it is likely a new choice of words
_ON_THE_STORY = 2  # terms shared with earlier openings, or with what was told


def newest_turn(draft: Draft, times: list[str | None], few_leads: int = _FEW_LEADS) -> int | None:
    """The latest opening whose main word is new to the story, if any is. `times` are by sentence."""
    graph = draft.graph
    leads: list[int] = ((graph.position == 0) & (draft.grades == STANDS_ALONE)).nonzero()[0].tolist()
    leads = sorted(leads, key=lambda row: times[row] or "")[-_MOST_LEADS:]
    if len(leads) + bool(draft.told) < 2:
        return None
    known_terms = {term for text in draft.told for term in Claim(text, graph.language).terms}
    known_text = fold_word(" ".join(draft.told))
    turns = []
    for row in leads:
        document = graph.articles[graph.doc[row]].document
        lead = Claim(graph.text(row), graph.language)
        # Only English verbs are known, and not all. Where none is, any word but a name may be the one.
        has_verb = any(word.is_verb for word in lead.content)
        new = {
            word.term
            for word in lead.content
            if (word.is_verb or not has_verb) and not word.is_capital
            if word.term not in known_terms and word.text not in known_text
        }
        in_title = any(word.term in new for word in words_of(document.title or "", graph.language))
        is_later = bool(draft.told) or (times[row] or "") > (times[leads[0]] or times[row] or "")
        is_on_the_story = len(lead.terms & known_terms) >= _ON_THE_STORY
        if new and is_later and is_on_the_story and (in_title or len(leads) <= few_leads):
            turns.append((in_title, times[row] or "", row))
        known_terms |= lead.terms
        known_text += fold_word(f" {document.title or ''} {document.text}")
    return max(turns)[-1] if turns and not draft.was_told(max(turns)[-1]) else None
