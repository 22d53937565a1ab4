"""Whether a sentence says in other words, or in another language, what an earlier one said.

A cosine cannot decide that: "is buying" and "is selling" give 0.95. So it only finds the candidates, and any
sign of a change makes the sentence news. docs/model.md has what these rules catch and miss.
"""

from collections.abc import Sequence

from beamsum.core.claims import Claim, contradicts, name_keys
from beamsum.core.meaning._meanings import Meanings
from beamsum.core.text import detect_language

# The least cosines. To hold back tonight's news is worse than to leave a detail out of a summary.
_IN_A_SUMMARY, _ACROSS_NIGHTS, _ACROSS_LANGUAGES = 0.62, 0.72, 0.8
_ON_ONE_FACT = 0.45
_TURN = 0.2  # a step of this length towards an opposite may be a reversal
_CLEAR_TURN = 0.3
# A writer who keeps most of a sentence means what is changed, so a rewording has this many new terms,
_FEWEST_NEW, _SHARE_NEW = 2, 0.3
_MOST_ADDED = 3  # but is longer by no more than this many
_LONGER_IN_TRANSLATION = 1.5  # languages differ in how many terms they take


def repeats_in_other_words(text: str, chosen: Sequence[str], language: str, meanings: Meanings) -> bool:
    """Whether a sentence mostly retells one of those that a summary has."""
    if text not in meanings.vectors:
        return False
    return any(
        cosine >= _IN_A_SUMMARY
        and meanings.turn_between(old, text) < _CLEAR_TURN
        and _mostly_retells(Claim(old, language), Claim(text, language))
        for old, cosine in zip(chosen, meanings.cosines([text], chosen)[0], strict=True)
    )


def was_told_in_other_words(text: str, told: Sequence[str], language: str, meanings: Meanings) -> bool:
    """Whether a sentence only retells a told one, and none that was told since then says otherwise."""
    if text not in meanings.vectors:
        return False
    new = Claim(text, language)
    for old, cosine in reversed(list(zip(told, meanings.cosines([text], told)[0], strict=True))):
        if cosine < _ON_ONE_FACT:
            continue
        claim, turn = Claim(old, detect_language(old)), meanings.turn_between(old, text)
        if turn >= _CLEAR_TURN or _gives_other_figures(claim, new):
            return False
        if turn < _TURN and _adds_nothing(claim, new, cosine):
            return True
    return False


def _mostly_retells(old: Claim, new: Claim) -> bool:
    return _is_reworded(old, new) and _has_no_new_figure(old, new) and bool(old.negated) == bool(new.negated)


def _adds_nothing(old: Claim, new: Claim, cosine: float) -> bool:
    if not _has_no_new_figure(old, new) or not _has_no_new_name(old, new):
        return False
    if old.language == new.language:
        return (
            cosine >= _ACROSS_NIGHTS
            and _is_reworded(old, new)
            and len(new.terms) <= len(old.terms) + _MOST_ADDED
            and new.times <= old.times
            and not contradicts(old, new)
        )
    return (
        cosine >= _ACROSS_LANGUAGES
        and len(new.terms) <= _LONGER_IN_TRANSLATION * len(old.terms)
        and bool(old.negated) == bool(new.negated)
        and bool(old.hedges) <= bool(new.hedges)
    )


def _is_reworded(old: Claim, new: Claim) -> bool:
    return len(new.terms - old.terms) >= max(_FEWEST_NEW, _SHARE_NEW * len(new.terms))


def _figures(claim: Claim) -> set[str]:
    return {figure.text for figure in claim.figures}


def _has_no_new_figure(old: Claim, new: Claim) -> bool:
    return _figures(new) <= _figures(old)


def _gives_other_figures(old: Claim, new: Claim) -> bool:
    return bool(_figures(old) - _figures(new)) and bool(_figures(new) - _figures(old))


def _has_no_new_name(old: Claim, new: Claim) -> bool:
    """Whether the old sentence has each name, in any inflection and with any accents."""
    names = [word for word in new.content if word.term in new.names and not word.is_time]
    return set(name_keys(names)) <= set(name_keys(old.words))
