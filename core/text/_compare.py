"""How two sentences that are worded alike relate: a repeat, a correction, or another fact.

Words cannot show that two different verbs mean the same. So only a sentence that adds nothing is a retelling:
between a repeat told and news lost, nothing is lost.
"""

from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import Enum, auto
from itertools import pairwise

from beamsum.core.text._claim import Claim
from beamsum.core.text._claim_words import Word, number_terms

_IN_PLACE = 0.5  # the share of the two sentences' words that a frame keeps in order

SMALL_EDIT = 2  # terms that each of two sentences has alone; with more, one is a rewording of the other
_MOST_BETWEEN = 4  # words between two names or figures that change places

_MOST_EDITS = 3  # such as a name, a figure and a day; with more, one sentence is a rewording of the other
_LONGEST_SLOT = 4  # words of a name or a figure, with what goes with it


@dataclass(frozen=True)
class _Edit:
    """The words that are taken out at one place, and those that are put in. Either may be none."""

    old: list[Word]
    new: list[Word]

    @property
    def is_substitution(self) -> bool:
        return bool(self.old and self.new)

    @property
    def swaps_nouns(self) -> bool:
        return any(word.is_noun for word in self.old) and any(word.is_noun for word in self.new)


def _edits_between(old: Claim, new: Claim) -> list[_Edit]:
    """The edits in reading order, or none if the two have no frame in common. Neutral words do not count.

    A rewording moves a sentence's parts about. A writer who leaves most of them in place means what is
    changed.
    """
    before, after = old.frame, new.frame
    if 2 * len(before.bag & after.bag) < _IN_PLACE * (len(before.bag) + len(after.bag)):  # in any order
        return []
    matcher = SequenceMatcher(None, before.keys, after.keys, autojunk=False)
    if matcher.ratio() < _IN_PLACE:
        return []
    changes = (opcode for opcode in matcher.get_opcodes() if opcode[0] != "equal")
    return [_Edit(before.words[a:b], after.words[c:d]) for _, a, b, c, d in changes]


class Change(Enum):
    NONE = auto()  # a retelling
    CORRECTION = auto()  # both cannot hold: a negation, a figure, a hedge or who did what has changed
    SUBJECT = auto()  # it has other names, or says otherwise of another thing
    WORDING = auto()  # it has other words, which may or may not mean something else


def change_between(old: Claim, new: Claim) -> Change:
    """What the new sentence changes."""
    if (old.words, old.place, old.language, old.unread) == (new.words, new.place, new.language, new.unread):
        return Change.NONE  # as between most sentences of near copies
    has_other_names = bool(old.names - new.terms and new.names - old.terms)
    if has_other_names or _differ(old.place, new.place) or _differ(old.labels, new.labels):
        return Change.SUBJECT
    if contradicts(old, new):
        return Change.SUBJECT if _has_another_subject(old, new) else Change.CORRECTION
    if (
        _adds(old, new)
        or _alters_a_particle(old, new)
        or _drops_a_qualifier(old, new)
        or _alters_a_small_word(old, new)
    ):
        return Change.WORDING
    return Change.NONE


def contradicts(old: Claim, new: Claim) -> bool:
    """Whether a negation, a hedge, a day, a figure, a small word or who did what has changed."""
    return (
        old.negated != new.negated
        or old.hedges != new.hedges
        or _differ(old.times, new.times)
        or changes_a_figure(old, new)
        or _has_the_opposite(old, new)
        or _swaps_roles(old, new)
    )


def is_small_edit(old: Claim, new: Claim) -> bool:
    """Whether each has only a term or two of its own."""
    return max(len(old.terms - new.terms), len(new.terms - old.terms)) <= SMALL_EDIT


def swaps_one_term(old: Claim, new: Claim) -> bool:
    """Whether each has just one term of its own."""
    return len(old.terms - new.terms) == len(new.terms - old.terms) == 1


def _has_another_subject(old: Claim, new: Claim) -> bool:
    """Whether just one noun is another, as in "for adults" and "for children", apart from a figure's own."""
    return swaps_one_term(old, new) and any(
        edit.swaps_nouns and not any(word.is_figure for word in edit.old) and len(edit.old) == len(edit.new)
        for edit in _edits_between(old, new)
    )


def _differ(old: frozenset[int] | frozenset[str], new: frozenset[int] | frozenset[str]) -> bool:
    """Whether each has something that the other lacks."""
    return not (old <= new or new <= old)


def changes_a_figure(old: Claim, new: Claim) -> bool:
    """Whether the two give different figures for the same thing."""
    kept = {figure.text for figure in old.figures} & {figure.text for figure in new.figures}
    return any(
        before.counts_the_same_as(after)
        for before in old.figures
        for after in new.figures
        if before.text not in kept and after.text not in kept
    )


def _has_the_opposite(old: Claim, new: Claim) -> bool:
    lost, gained = old.spellings - new.spellings, new.spellings - old.spellings
    return any(pair & lost and pair & gained for pair in new.lists.opposites)


def _swaps_roles(old: Claim, new: Claim) -> bool:
    """Whether two things stand on the other sides of the same words: "Rovers beat United", "from 5 to 3"."""
    links = _links(old)
    if any((right, between, left) in links for left, between, right in _links(new) - links):
        return True
    if old.terms != new.terms:
        return False
    return _exchanges_two_nouns(old, new) or sum(edit.swaps_nouns for edit in _edits_between(old, new)) > 1


def _exchanges_two_nouns(old: Claim, new: Claim) -> bool:
    """Whether only that differs, as in "the tenant pays the owner". An alignment takes it for one move."""
    if len(old.words) != len(new.words):
        return False
    moved = [place for place, word in enumerate(old.words) if word.term != new.words[place].term]
    if len(moved) != 2 or not all(old.words[place].is_noun for place in moved):
        return False
    between = old.words[moved[0] + 1 : moved[1]]
    return not old.lists.joiners.issuperset(word.text for word in between if not word.is_neutral)


def _links(claim: Claim) -> set[tuple[str, tuple[str, ...], str]]:
    """Each two names or figures that follow one another, with the few words between them."""
    places = [place for place, word in enumerate(claim.words) if word.is_figure or word.is_capital]
    runs: list[list[int]] = []  # a name may have several words
    for place in places:
        if place and claim.words[place].is_capital and claim.words[place - 1].is_capital:
            runs[-1].append(place)
        else:
            runs.append([place])
    links = set()
    for left, right in pairwise(runs):
        between = tuple(word.text for word in claim.words[left[-1] + 1 : right[0]])
        if len(between) <= _MOST_BETWEEN and not (between and claim.lists.joiners.issuperset(between)):
            links.add((claim.words[left[-1]].text, between, claim.words[right[-1]].text))
    return links


def _adds(old: Claim, new: Claim) -> bool:
    """Whether it has a new term or label, or a figure that the old one does not give for the same thing."""
    if not (new.terms <= old.terms and new.labels <= old.labels and new.unread in old.unread):
        return True
    is_sole = len(old.figures) == 1
    return not all(
        any(
            figure.text == known.text and (is_sole or figure.counts_the_same_as(known))
            for known in old.figures
        )
        for figure in new.figures
    )


def _alters_a_particle(old: Claim, new: Claim) -> bool:
    """Whether a word that both sentences have is followed by other particles in each."""

    def particles(claim: Claim) -> set[tuple[int, str]]:
        shared = {word.term for word in old.words} & {word.term for word in new.words}
        pairs = pairwise(claim.words)
        return {
            (word.term, after.text)
            for word, after in pairs
            if after.text in claim.lists.particles and word.term in shared
        }

    return particles(old) != particles(new)


def _drops_a_qualifier(old: Claim, new: Claim) -> bool:
    """Whether a word that governed one of its words is gone: "refused to resign" and "resigned"."""
    kept = {word.term: word.text for word in new.content}
    for word, following in pairwise(old.content):
        if word.term in kept or following.term not in kept or word.is_capital or following.is_capital:
            continue
        # English tells an adjective that was merely left out: its noun stays as it was.
        if new.language != "en" or word.is_verb or kept[following.term] != following.text:
            return True
    return False


def _alters_a_small_word(old: Claim, new: Claim) -> bool:
    """Whether a word in the same frame has another inflection, or has given way to another.

    This needs no word list, and so finds "fermera" for "a fermé", and "für" for "gegen".
    """
    put_in = {word.text for edit in _edits_between(old, new) if edit.is_substitution for word in edit.new}
    if put_in - old.spellings:  # the others have only moved
        return True
    if [word.term for word in old.content] != [word.term for word in new.content]:
        return False
    if any(map(_is_inflected, old.content, new.content)):
        return True
    # In English, the words that matter when they are added or dropped are all listed.
    return new.language != "en" and len(old.words) != len(new.words)


def _is_inflected(old: Word, new: Word) -> bool:
    is_synonym = old.text[:2] != new.text[:2]
    return old.text != new.text and not is_synonym


def contrast(one: Claim, other: Claim) -> bool:
    """Whether they say nearly the same words of another figure, name or subject, or one negates the other.

    A summary treats such sentences as it does any two that are unlike.
    """
    has_own_particulars = _has_new_particular(one, other) and _has_new_particular(other, one)
    is_small = is_small_edit(one, other)
    if is_small and (has_own_particulars or _one_is_negated(one, other)):
        return True
    edits = _edits_between(one, other)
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
    return 0 < len(_edits_between(old, new)) <= _MOST_EDITS and change_between(old, new) is not Change.NONE


def amends(old: Claim, new: Claim) -> bool:
    """Whether a sentence is the old one with just one figure, negation or hedge changed."""
    return (
        (old.terms, old.times) == (new.terms, new.times)
        and len(_edits_between(old, new)) == 1
        and change_between(old, new) is Change.CORRECTION
    )


def _fills_slots(edits: list[_Edit]) -> bool:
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
