"""Whether a sentence refers to something that the reader has not met."""

import re
from itertools import islice, pairwise
from typing import NamedTuple

from beamsum.core.text import (
    DEPENDENT,
    TENSED,
    Line,
    Word,
    is_junk,
    name_runs,
    once_per_line,
    word_set,
    words_of,
)

_BEFORE_A_PLACE = word_set("the in at near across a an")
_BEFORE_A_SURNAME = word_set("mr mrs ms")
_SHORTEST_ROLE = 5  # letters
_LOOKED_BACK = 50  # sentences of an article in which a name's introduction is sought
_EXPLAINS = word_set("of that who which where whose between known called to for against over")
_PLACES = {"in", "from", "at", "on", "'s"}
_DEFINITE_SUBJECT = re.compile(r"(?:The|(?:When|After|As) the) ")
_WORDS_OF_A_PLAIN_NAME = 2  # a longer one usually has its title with it
_LOOSE_IT = re.compile(r"\b(?:to|of|at|with|about) it\b|^\w+ed [^,]+, it\b")  # "…referred to it as…"
_ONE_PERSON = {"he", "she", "him", "her", "his"}
_POINTING_THIS = re.compile(
    r"\b(?:[Tt]his|[Tt]hose) (?!week|month|year|morning|afternoon|evening|season|who|\w+day)"
    r"|(?:, |\b(?:in|of|at|for|with|by|on|from|after|since) )that (?!is|was|the|an?\b)|\b(?:that|so)\.$"
    r"|\bthat['’]s\b|\b(?:says|said) that (?:is|was|will|would)\b"
)
_OPENING_QUOTES = "\"“‘'`«„「『"
_ANNOUNCES_A_POST = {"posted", "tweeted", "wrote", "twitter", "facebook", "instagram"}


def dangles(line: Line, earlier: list[Line], *, borrowed: bool = False) -> bool:
    """Whether a reader who has had only the `earlier` sentences would ask "who?" or "which?".

    A `borrowed` sentence must not need the one before it, even if that one is there.
    """
    known = frozenset().union(*map(_all_terms, earlier))
    if _has_bare_name(line, known) or _has_a_surname_with_a_title(line, known):
        return True
    if earlier and not borrowed and _follows(line, earlier[-1]):
        return _lacks_a_speaker(line, earlier[-1]) or _names_a_thing_left_out(line, known)
    if earlier and line.language != "en" and not line.opens_paragraph:
        return True  # an unspoken subject cannot be seen, but it seldom opens a paragraph
    if (
        not earlier
        and not line.opens_article
        and (_unknown_things(line, known) or _LOOSE_IT.search(line.own_voice))
    ):
        return True
    if borrowed and opens_with_a_known_thing(line) and line.claim.content[0].term not in known:
        return True
    return leans(line) or _names_an_unknown_thing(line, known) or _has_a_name_left_out(line, known)


@once_per_line
def opens_with_a_known_thing(line: Line) -> bool:
    """Whether its subject is a "the tanker" or "the Oban resident", which only its title has introduced."""
    subject = _DEFINITE_SUBJECT.match(line.text)
    if subject is None or line.language != "en":
        return False
    phrase, following = _noun_phrase(words_of(line.text[subject.end() :], "en"))
    is_common = bool(phrase) and not phrase[-1].is_capital and phrase[-1].text not in line.lists.self_evident
    return is_common and following not in _EXPLAINS | _PLACES


def shortens_a_name_of(line: Line, others: list[Line]) -> bool:
    """Whether its subject is a surname alone, which one of the others gives in full."""
    surnames = {name[-1].term for other in others for name, _ in _names(other) if len(name) > 1}
    return any(first.term in surnames and second.token & TENSED for first, second in pairwise(line.words[:2]))


@once_per_line
def leans(line: Line) -> bool:
    """Whether it makes sense only right after the sentence before it."""
    if line.opens_article:
        return line.grade == DEPENDENT
    is_pointing = bool(line.spellings & line.lists.pointers)
    if line.grade == DEPENDENT or is_pointing:
        return True
    return line.language == "en" and (
        bool(_POINTING_THIS.search(line.own_voice)) or _has_loose_pronoun(line) or _may_be_a_post(line)
    )


def _follows(line: Line, last: Line) -> bool:
    """Whether it is the next sentence of prose in the same article."""
    following = next(last.report.prose(last.index + 1), None)
    return (
        following is not None
        and following.row == line.row
        and (line.index == last.index + 1 or not leans(line))
    )


@once_per_line
def _all_terms(line: Line) -> frozenset[int]:
    return frozenset(word.term for word in line.words)


class _Name(NamedTuple):
    words: list[Word]  # less any "The", "Mr" or weekday
    before: Word | None


@once_per_line
def _names(line: Line) -> list[_Name]:
    words, honorifics, names = line.words, line.lists.honorifics, []
    for run in name_runs(words):
        parts = words[run.start : run.stop]
        if own := [
            word for word in parts if word.is_content and word.is_capital and word.text not in honorifics
        ]:
            names.append(_Name(own, words[run.start - 1] if run.start else None))
    return names


def _has_bare_name(line: Line, known: frozenset[int]) -> bool:
    """Whether it has one word of a name that its article gave in full, in a sentence that is left out."""
    names = _names(line)
    in_full = {word.term for name, _ in names if len(name) > 1 for word in name}
    bare = {
        name[0].term
        for name, before in names
        if len(name) == 1 and not (before and before.text in _BEFORE_A_PLACE)
    }
    bare -= known | in_full
    # Where an article's start is lost, a speaker's full name may come only later.
    speakers = {term for term in bare if _speaks(term, line)}
    for above in islice(line.report.prose(), _LOOKED_BACK):
        bare = bare if above.index < line.index else bare & speakers
        if not bare:
            break
        found = [name for name, _ in _names(above)]
        if any(len(name) > 1 and not bare.isdisjoint((name[0].term, name[-1].term)) for name in found):
            return True
        if above.row != line.row:
            bare -= {name[0].term for name in found}  # its writer needed no more than the one word
    return False


def _has_a_surname_with_a_title(line: Line, known: frozenset[int]) -> bool:
    """Whether it has a "Mr Quill", which takes an introduction for granted."""
    words = line.own_words
    names = (words[run.start : run.stop] for run in name_runs(words))
    surnames = [name[-1] for name in names if len(name) > 1 and name[-2].text in _BEFORE_A_SURNAME]
    return any(word.term not in known for word in surnames) and not line.opens_article


def _speaks(term: int, line: Line) -> bool:
    spellings = {word.text for word in line.words if word.term == term}
    return any(f"{spelling} said" in line.text.lower() for spelling in spellings)


def _has_loose_pronoun(line: Line) -> bool:
    """Whether "he" or "they" comes before anyone whom it could mean."""
    words = line.own_words
    for place, word in enumerate(words):
        if word.text in line.lists.pronouns:
            is_of_a_thing = word.text in _ONE_PERSON and words[0].text == "the"  # "The army said he…"
            return is_of_a_thing or not any(each.is_content and not each.is_verb for each in words[:place])
    return False


def _may_be_a_post(line: Line) -> bool:
    """Whether it may be the words of a post that the sentence before it announces."""
    before = line.before
    return before is not None and bool(before.spellings & _ANNOUNCES_A_POST) and not line.names_a_speaker


def _lacks_a_speaker(line: Line, last: Line) -> bool:
    """Whether it is a quotation whose speaker neither it nor its paragraph's last sentence names."""
    if line.text[0] not in _OPENING_QUOTES or any(map(str.isalpha, line.own_voice)):
        return False
    return line.opens_paragraph or not last.names_a_speaker


@once_per_line
def _things(line: Line) -> list[list[Word]]:
    """The words after each "the" that the sentence does not explain, as "the owner of the ship" does."""
    if line.language != "en":
        return []
    words, things = line.own_words, []
    for place, word in enumerate(words):
        if word.text != "the":
            continue
        phrase, following = _noun_phrase(words[place + 1 :])
        is_evident = any(each.is_capital for each in phrase) or any(
            each.text in line.lists.self_evident for each in phrase[-1:]
        )
        is_repeated = any(each.term == other.term for each in phrase for other in words[:place])
        is_named = any(each.text in line.lists.collectives for each in phrase[:1]) and any(
            other.is_capital for other in words[1:place]
        )
        if phrase and not (following in _EXPLAINS or is_evident or is_repeated or is_named):
            things.append(phrase)
    return things


def _noun_phrase(words: list[Word]) -> tuple[list[Word], str]:
    """The phrase with which these words open, and the word after it."""
    for end, word in enumerate(words):
        follows_a_plural = end > 0 and words[end - 1].text.endswith("s") and not words[end - 1].is_capital
        if not (word.is_content or word.is_figure) or (word.is_verb and end) or follows_a_plural:
            return words[:end], word.text
    return words, ""


def _unknown_things(line: Line, known: frozenset[int]) -> list[list[Word]]:
    return [phrase for phrase in _things(line) if known.isdisjoint(word.term for word in phrase)]


def _has_a_name_left_out(line: Line, known: frozenset[int]) -> bool:
    """Whether it takes for known a "Marlow Star" that a sentence further up has explained."""
    names = [
        {word.term for word in name}
        for name, before in _names(line)
        if len(name) == _WORDS_OF_A_PLAIN_NAME and not (before and _is_a_role_or_in(before))
    ]
    unknown = [name for name in names if name.isdisjoint(known | line.report.headline.terms)]
    return any(name <= each.terms and not is_junk(each) for name in unknown for each in line.above)


def _is_a_role_or_in(word: Word) -> bool:
    """Whether it explains the name after it, as in "skipper Ada Voss" and "in Port Averly"."""
    is_a_role = word.text.isalpha() and not word.is_capital and len(word.text) >= _SHORTEST_ROLE
    return is_a_role or word.text in ("in", "near")


def _names_a_thing_left_out(line: Line, known: frozenset[int]) -> bool:
    """Whether its "the tanker" goes back to a sentence of its article that the reader has not had."""
    missing = {phrase[-1].term for phrase in _things(line)} - known
    return bool(missing) and any(
        missing & each.terms and missing & _introduced(each) and not is_junk(each) for each in line.above
    )


def _introduced(line: Line) -> frozenset[int]:
    """The terms that it brings in itself, and does not take for known with a "the"."""
    return line.terms - {phrase[-1].term for phrase in _things(line)}


def _names_an_unknown_thing(line: Line, known: frozenset[int]) -> bool:
    """Whether it has a "the tanker" that nothing has introduced. A first sentence may assume more."""
    unknown = _unknown_things(line, known)
    if line.opens_article:
        return any(len(phrase) == 1 and phrase[0].text in line.lists.stand_ins for phrase in unknown)
    is_bare = any(len(phrase) == 1 or phrase[-1].text in line.lists.stand_ins for phrase in unknown)
    return is_bare or _names_a_thing_left_out(line, known)
