"""Whether two sentences that are worded alike state different facts, so that neither can stand for both."""

from beamsum.core.claims._claim import Claim
from beamsum.core.claims._compare import Change, change_between, is_small_edit
from beamsum.core.claims._edits import Edit, edits_between
from beamsum.core.claims._spelled_numbers import number_terms

_MOST_EDITS = 3  # such as a name, a figure and a day; with more, one sentence is a rewording of the other
_LONGEST_SLOT = 4  # words of a name or a figure, with what goes with it


def contrast(one: Claim, other: Claim) -> bool:
    """Whether they say nearly the same words of another figure, name or subject, or one negates the other.

    A summary treats such sentences as it does any two that are unlike.
    """
    has_own_particulars = _has_new_particular(one, other) and _has_new_particular(other, one)
    is_small = is_small_edit(one, other)
    if is_small and (has_own_particulars or _one_is_negated(one, other)):
        return True
    edits = edits_between(one, other)
    if 0 < len(edits) <= _MOST_EDITS and all(edit.is_substitution for edit in edits):
        swaps_nouns = (is_small or len(edits) == 1) and any(edit.swaps_nouns for edit in edits)
        if has_own_particulars or swaps_nouns:
            return True
    if not (_fills_slots(edits) or one.terms == other.terms):
        return False
    if has_own_particulars:
        return True
    change = change_between(one, other)
    # Where the terms are the same, what differs is a word such as "he" or "she".
    return change is Change.CORRECTION or (change is not Change.NONE and one.terms == other.terms)


def adds_a_fact(old: Claim, new: Claim) -> bool:
    """Whether a like sentence has a figure, a name, a negation or a subject that the old one lacks.

    In the frame of the old one, any other word that it brings is a fact too.
    """
    if _has_new_particular(old, new) or _one_is_negated(old, new) or contrast(old, new):
        return True
    if is_small_edit(old, new) and _has_new_noun(old, new) and _has_new_noun(new, old):
        return True
    return 0 < len(edits_between(old, new)) <= _MOST_EDITS and change_between(old, new) is not Change.NONE


def amends(old: Claim, new: Claim) -> bool:
    """Whether a sentence is the old one with just one figure, negation or hedge changed."""
    return (
        (old.terms, old.times) == (new.terms, new.times)
        and len(edits_between(old, new)) == 1
        and change_between(old, new) is Change.CORRECTION
    )


def _fills_slots(edits: list[Edit]) -> bool:
    longest = max((max(len(edit.old), len(edit.new)) for edit in edits), default=0)
    return 0 < len(edits) <= _MOST_EDITS and longest <= _LONGEST_SLOT


def _has_new_particular(old: Claim, new: Claim) -> bool:
    """Whether the new sentence has a name, a label, a figure or a day that the old one lacks."""
    return bool(
        (new.names | (new.terms & number_terms(new.language))) - old.terms
        or {word.text for word in new.words if word.is_figure} - old.spellings
        or new.labels - old.labels
        or new.times - old.times
    )


def _one_is_negated(one: Claim, other: Claim) -> bool:
    return bool(one.negated) != bool(other.negated)


def _has_new_noun(old: Claim, new: Claim) -> bool:
    return any(word.is_noun and word.term not in old.terms for word in new.content)
