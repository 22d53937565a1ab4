"""Hides what makes sentencex miss the end of a sentence. A masked text is as long as its source."""

import re

import regex

from beamsum.core.text._language import Language, language_for

_MASK = "_"
_QUOTES_AND_BRACKETS = str.maketrans(dict.fromkeys("\"'`“”‘’„«»‹›「」『』()[]（）", _MASK))

_OPENER = r"(?<![\w'`])['‘`](?![\s'`])"
_ELIDED = r"\d0s|\d\d(?![\w%])|(?i:em|n|s|t|tis|twas|till?|cause|bout)\b"  # '90s, 'em, 's ochtends
_INSIDE = rf"(?:(?!{_OPENER}).)*?"
_CLOSER = r"(?:[.,!?…]['’]|['’][.,;:!?])(?!\w)"
_BARE_CLOSER = r"(?<![s\s]|in)['’](?!\w)"  # but not the singers' or rockin'
_QUOTATION_OR_STRAY = regex.compile(
    rf"""{_OPENER}(?!{_ELIDED})(?:\p{{Lu}}{_INSIDE}(?:{_CLOSER}|{_BARE_CLOSER})|{_INSIDE}{_CLOSER})
       | ``|''|(?<!\d)"[^"]*"|‚[^‚‘]*‘
       | (?P<stray>{_OPENER}|(?<=\d)")""",
    regex.VERBOSE,
)
_MAY_HAVE_STRAY = re.compile(r"""['‘`"](?:(?<![\w'`].)(?<!")\w|(?<=\d"))""").search

_STOP_BEFORE_WORD = re.compile(
    r"""\.\s+["“‘'`«„¿¡]{0,2}(?=(?P<first>[^\W\d_a-z][^\W\d_]*)(?P<then>.{0,3}))"""
)
_LONGEST_ABBREVIATION = 6
_SHORT_WORD = re.compile(rf"(?<![\w./])[^\W\d_]{{2,{_LONGEST_ABBREVIATION}}}$")
_ROMAN_NUMERAL = re.compile(r"[IVX]+")
_LOWER_CASE_WORD = regex.compile(r"(?:,? |['’])\p{Ll}")


def without_quotes(piece: str) -> str:
    """Hides all quotation marks and brackets, between which sentencex never cuts."""
    return piece.translate(_QUOTES_AND_BRACKETS)


def without_strays(piece: str) -> str:
    """Hides apostrophes and inch marks that sentencex would take for the start of a quotation."""
    if not _MAY_HAVE_STRAY(piece):
        return piece
    return _QUOTATION_OR_STRAY.sub(lambda found: _MASK if found["stray"] else found[0], piece)


def without_final_words(piece: str, language: str) -> str:
    """Hides words that end a sentence, though sentencex knows an abbreviation of the same spelling."""
    for stop in _STOP_BEFORE_WORD.finditer(piece):
        end = stop.start()
        word = _SHORT_WORD.search(piece, max(end - _LONGEST_ABBREVIATION, 0), end)
        if word and _ends_sentence(word[0], stop["first"], stop["then"], language_for(language)):
            piece = piece[: word.start()] + _MASK * len(word[0]) + piece[end:]
    return piece


def _ends_sentence(word: str, first: str, then: str, language: Language) -> bool:
    """Judges the stop between `word` and the word `first`, after which `then` comes."""
    if (
        word in language.titles
        or word in language.introducing
        or not first[0].isupper()
        or then[:1].isdigit()
    ):  # "Fig. S1"
        return False
    goes_on_as_prose = bool(_LOWER_CASE_WORD.match(then))
    if len(first) == 1 or _ROMAN_NUMERAL.fullmatch(first):
        if len(first) > 1 or not goes_on_as_prose:  # "Art. IV", but "voted no. A crowd"
            return False
    elif word.isupper() and first.isupper():  # "EE. UU.", or text in capitals
        return False
    if word.isupper():  # an acronym
        is_title = word in language.shouted_titles or word in map(str.upper, language.titles)
        return not is_title and not _ROMAN_NUMERAL.fullmatch(word)
    stop_words = language.stop_words
    if word in language.final_words or word in stop_words:
        return True
    # A function word opens a sentence, unless it opens a name, as in "dhr. De Vries".
    return word.islower() and first.lower() in stop_words and goes_on_as_prose
