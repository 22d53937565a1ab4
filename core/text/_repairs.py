"""What sentencex gets wrong: masks hide what makes it miss an end, and false ends are joined again."""

import re

import regex

from beamsum.core.text._language import ENGLISH, Language, language_for
from beamsum.core.text._tokens import fold_word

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

LONGEST_SENTENCE = 1200
HEBREW_ACRONYM_MARK = re.compile('(?<=[א-ת])"(?=[א-ת]{1,2}(?![א-ת]))')  # typed as a quotation mark
# Most boundaries are like this, and need no closer look.
_PLAIN_BOUNDARY = re.compile(r"""[a-z ]{3}[a-z]{3}\.["']{0,2} [A-Z`"]\Z""").search
_DOTTED = regex.compile(
    r"(?:^|[^\p{L}])(?:\p{L}\p{M}*\.){2,}$|(?:^|[\s(-])[\p{Lu}\p{Arabic}\p{Hebrew}]\p{M}*\.$"
)
_NO_SPACE_AFTER_STOP = regex.compile(
    r"(?:[\p{Ll}\p{M}]{2}|\d|[)\"”])[.!?][\"”]?\0[\"“]?(?:\p{Lu}\p{M}*\p{Ll}|[AI] |\p{Lu}{2,4} )"
)
_CITATION = regex.compile(r"(?P<word>\p{L}*)\. ?(?:\[[\w ,;–-]+\])+$")
_NUMBER = re.compile(r"[(\[]?[A-Z]?\d")
_YEAR = re.compile(r"\d{4}\b")
_DAY_AND_MONTH = regex.compile(r"\b\d\d?(?:\.|er)? (?:de )?\p{L}{3,5}\.$")
_ENGLISH_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}"
_AFTER_WEEKDAY = regex.compile(rf"\d|{_ENGLISH_MONTH}\.? \d|[-–—&/] ?(?P<day>\p{{L}}+)")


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


def rejoined(pieces: list[str], language: Language) -> list[str]:
    sentences = pieces[:1]
    for piece in pieces[1:]:
        sentence = sentences[-1]
        if _PLAIN_BOUNDARY(sentence[-10:] + piece[0]):
            sentences.append(piece)
            continue
        if sentence.endswith(" '") and piece[0].isupper():  # it opens a quotation that is never closed
            sentence, piece = sentence[:-1], "'" + piece
        is_apart = len(sentence) > LONGEST_SENTENCE or not _runs_on(sentence, piece, language)
        sentences[-1:] = (sentence, piece) if is_apart else (sentence + piece,)
    return sentences


def _runs_on(before: str, after: str, language: Language) -> bool:
    ending, opening = before[-40:].rstrip(), after[:40].lstrip()
    if not ending or not opening or opening[0] in ",;:.!?)]":
        return True
    if ending[-1] == "]":
        return _goes_on_after_citation(ending, opening, language)
    if ending[-1] not in ".!?\"”’')":
        return False
    if not before[-1].isspace() and not after[0].isspace():
        cased = opening[0].isupper() or opening[0].islower() or opening[0].isdigit() or opening[0] == "-"
        return cased and not _NO_SPACE_AFTER_STOP.search(f"{ending[-6:]}\0{opening[:6]}")
    last_word = ending.rsplit(maxsplit=1)[-1]
    is_plain = last_word[:-1].isalpha() and last_word.islower() and last_word[-1] == "."
    if opening[0].islower():
        # After a plain word, lower case may be the writer's style. Other languages abbreviate more.
        return not (is_plain and (language is ENGLISH or before.lstrip()[0].islower()))
    if ending[-1] != ".":
        return False
    word = last_word[:-1].lstrip("([\"“‘'`")
    if (
        word in language.titles
        or _opens_reference(word, opening, language)
        or _opens_date(word, ending, opening, language)
    ):
        return True
    if language is not ENGLISH and opening[0].isdigit() and is_plain and len(last_word) <= 4:
        return True
    is_ordinal = language.has_dotted_ordinals and len(last_word) <= 3 and last_word[:-1].isdigit()
    if is_ordinal or ((len(last_word) < 4 or "." in last_word[:-1]) and _DOTTED.search(ending)):
        return opening[0].isalnum() and not _starts_sentence(
            opening.split(maxsplit=1)[0].rstrip(","), language
        )
    return False


def _goes_on_after_citation(ending: str, opening: str, language: Language) -> bool:
    """sentencex cuts after any stop with a number in square brackets, as if that were a footnote."""
    cited = _CITATION.search(ending)
    if not cited:
        return False
    if cited["word"].lower() in language.numbering:
        return (
            not _starts_sentence(opening.split(maxsplit=1)[0].rstrip(","), language) or opening[0].islower()
        )
    return opening[0].islower()


def _opens_reference(word: str, opening: str, language: Language) -> bool:
    """As in "Eq. (3)", "Figs. 2 and 3" and "et al. (Vale, 2031)"."""
    return (word == "al" and opening[0] in "([") or (
        word.lower() in language.numbering and bool(_NUMBER.match(opening))
    )


def _opens_date(word: str, ending: str, opening: str, language: Language) -> bool:
    """As in "Sun. Mar. 1", "Mon. - Fri." and "3 févr. 2031"."""
    if language is not ENGLISH and _YEAR.match(opening) and _DAY_AND_MONTH.search(ending):
        return True
    weekdays, day = language.short_weekdays, word.rpartition("-")[2]
    if day.lower() not in weekdays:
        return False
    if language is ENGLISH and (day.islower() or ending.lower().endswith("the sun.")):  # "There they sat."
        return False
    rest = _AFTER_WEEKDAY.match(opening)
    return rest is not None and (not rest["day"] or rest["day"].lower() in weekdays)


def _starts_sentence(word: str, language: Language) -> bool:
    starters = language.sentence_starters
    return word in starters if starters else fold_word(word) in language.stop_words
