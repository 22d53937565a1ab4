"""How a later sentence stands to an earlier one that has many of its words.

Words cannot show that two different verbs mean the same. So only a sentence that adds nothing is a retelling:
between a repeat told and news lost, nothing is lost.
"""

from enum import Enum, auto
from itertools import pairwise

from beamsum.core.claims._claim import Claim
from beamsum.core.claims._edits import edits_between
from beamsum.core.claims._words import Word

SMALL_EDIT = 2  # terms that each of two sentences has alone; with more, one is a rewording of the other
_MOST_BETWEEN = 4  # words between two names or figures that change places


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
        for edit in edits_between(old, new)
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
    return _exchanges_two_nouns(old, new) or sum(edit.swaps_nouns for edit in edits_between(old, new)) > 1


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
    put_in = {word.text for edit in edits_between(old, new) if edit.is_substitution for word in edit.new}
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
