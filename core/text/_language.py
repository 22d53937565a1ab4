"""What beamsum knows of a language, and which one a text is in: from a code, or else from the text.

Each language has one file in `languages/`, whose lists are model-written.
"""

import re
import tomllib
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from threading import Lock
from typing import Annotated, Any

from beamsum.core.inputs import normalized

_FOLDER = files("beamsum.core.text") / "languages"
_SHARED = "any"


def fold_word(word: str) -> str:
    """One spelling for every case and Unicode form of a word."""
    if word.isascii():
        return word.lower()
    folded = normalized("NFKC", word).lower()
    return folded.replace("’", "'").replace("\u00ad", "").replace("i\u0307", "i")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def verbose(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE)


def _folded(words: str) -> frozenset[str]:
    return frozenset(map(fold_word, words.split()))


# The forms that a list takes in a file, each with the function that reads it.
# Words with spaces between them, in any case. A word is cut at apostrophes and hyphens, as text is:
_Words = Annotated[frozenset[str], _folded]
_Spellings = Annotated[frozenset[str], word_set]  # words whose capitals matter
_Kinds = Annotated[tuple[frozenset[str], ...], lambda kinds: tuple(map(_folded, kinds))]  # sets of like words
_Phrases = Annotated[tuple[str, ...], tuple]  # as they open a sentence
_Values = Annotated[Mapping[str, int], dict]  # words, each with its value
_Pattern = Annotated[re.Pattern[str], verbose]  # in which white space means nothing
_NEVER = re.compile("(?!)")


@dataclass(frozen=True, eq=False)
class Language:
    """Every list may be left out, and the rule that reads it then does nothing."""

    # Words:
    stemmer: str | None = None  # the name of Snowball's
    affixes: str | None = None  # or else a pattern of what is cut off
    apostrophe: str = "inside names"  # between letters; or "inside words", or "before endings"
    stop_words: _Words = frozenset()  # function words, auxiliaries and the reporting verbs of news
    names_like_stop_words: _Spellings = frozenset()
    telltales: _Words = frozenset()  # frequent ones that no other language has
    tensed: _Words = frozenset()  # with the words in -ed, verbs that report. A caption has none
    false_verbs: _Words = frozenset()  # end in -ed, -ing or -ly, but are nouns or open a noun phrase
    personal: _Words = frozenset()  # pronouns of the first and second person

    # Sentences:
    has_dotted_ordinals: bool = False  # "3. Mai"
    titles: _Spellings = frozenset()  # stand before a name, so their full stop ends nothing
    shouted_titles: _Spellings = frozenset()  # more of them, which in capitals are no acronyms
    introducing: _Spellings = frozenset()  # lead on to what they cite, which may start like a sentence
    numbering: _Words = frozenset()  # stand before a number or a reference
    short_weekdays: _Words = frozenset()
    final_words: _Spellings = frozenset()  # can end a sentence, though sentencex takes them for short
    sentence_starters: _Spellings = frozenset()  # without these, the stop words serve
    leaning_openers: _Words = frozenset()  # as first words, they lean on the sentence before
    leaning_phrase: _Pattern = _NEVER  # so does a sentence that opens with this

    # Junk:
    junk: Mapping[str, Mapping[str, Mapping[str, str]]] = field(default_factory=dict)  # see `_junk_rules`
    doubtful: Mapping[str, str] = field(default_factory=dict)  # a pattern for each reason
    attributions: _Words = frozenset()  # show that someone is quoted, and so that a sentence is news
    no_verbs: _Words = frozenset()  # end in -ed, but stand in labels
    site_speaks: _Pattern = _NEVER  # in lower case, what a site says to its reader
    site_matters: _Pattern = _NEVER  # opens a word, in lower case, on a paywall or a notice
    to_the_reader: _Words = frozenset()  # there, they address the reader
    scene: _Pattern = _NEVER  # makes a caption of a sentence that has no tense
    caption_date: _Pattern = _NEVER  # is tacked on to a caption,
    reported_date: _Pattern = _NEVER  # unless it is also this
    dated_scene: _Pattern = _NEVER  # at the top of an article, a likely caption
    picture_credit: _Pattern = _NEVER  # in a line that is no sentence
    describes_someone: _Pattern = _NEVER  # its group is the name
    author_note: _Pattern = _NEVER  # opens a note on a journalist,
    on_the_author: _Pattern = _NEVER  # whose other sentences have this

    # Keyphrases. These lists stand in for a part-of-speech tagger, and name no subject:
    links: _Words = frozenset()  # stop words that may stand inside one
    compound_links: _Words = frozenset()  # the same, where they make compounds: "tremblement de terre"
    not_in_phrases: _Words = frozenset()  # terms that need a hyphen: verbs, times, numbers and degrees
    ends_of_names: _Spellings = frozenset()  # but spelled like this, they may be part of a name
    asides: _Words = frozenset()  # join sentences or point to sources
    spelled_asides: _Spellings = frozenset()  # "Al Dunn" and "fig tree" are phrases
    before_verbs: _Words = frozenset()
    after_verbs: _Words = frozenset()
    prepositions: _Words = frozenset()
    verbs: _Words = frozenset()  # seldom nouns. Their forms in -s count too
    general_nouns: _Words = frozenset()  # name a subject only after a word: "greenhouse effect"
    vague_adjectives: _Words = frozenset()  # judge a thing or point to it

    # How two sentences relate. Most of these are stop words, which a comparison of terms cannot see:
    negations: _Words = frozenset()
    negates_last: bool = False  # a negation comes after what it negates
    hedges: _Kinds = ()  # make an event a plan, a possibility or a repetition
    opposites: _Kinds = ()  # pairs
    synonyms: _Kinds = ()
    small_synonyms: _Kinds = ()  # stop words that a retelling may exchange
    particles: _Words = frozenset()  # change a verb: "called the strike", "called off the strike"
    neutral: _Words = frozenset()  # say who spoke or when, or only link two words
    joiners: _Words = frozenset()  # two things may change places around them
    agent_markers: _Words = frozenset()  # a name after one is who acts: "was accused by"
    state_verbs: _Words = frozenset()  # tell how things stand, and so no event
    numbers: _Values = field(default_factory=dict)  # words that are compared as their figures
    calendar: _Words = frozenset()  # weekdays and months that have capitals, as names do

    # A writer's checks:
    denials: _Words = frozenset()  # do what a negation does: "failed to", "denied that"
    named_days: _Words = frozenset()  # those that are not in `calendar`
    sources: _Words = frozenset()  # ordinary words that often open a sentence, as a name would

    # Reviews:
    praise: _Words = frozenset()
    blame: _Words = frozenset()

    # Briefings:
    full_stop: str = "."
    question_words: _Words = frozenset()  # open a title that promises an answer, and gives none
    promise: _Pattern = _NEVER  # so does a title that has this, in lower case
    relative_days: _Words = frozenset()  # mean another day when they are read a day later
    this_last_next: _Words = frozenset()  # so do these, beside one of the `periods`
    periods: _Kinds = ()  # of a day, a week, a month and a year
    pointers: _Words = frozenset()  # anywhere in a sentence, they point back to another
    speech_verbs: _Words = frozenset()
    second_hand: _Words = frozenset()  # stand beside the name of a report's source
    connectives: _Phrases = ()  # only join a sentence to the last, so it can start after them
    digressions: _Phrases = ()  # turn to another subject
    pronouns: _Words = frozenset()  # of the third person
    honorifics: _Words = frozenset()
    present: _Words = frozenset()  # show that a sentence tells how things stood when it was written
    future: _Words = frozenset()  # without these, the first kind of `hedges` serves
    future_endings: _Phrases = ()
    background: _Words = frozenset()
    self_evident: _Words = frozenset()  # "the" needs no introduction before these
    collectives: _Words = frozenset()  # people whom a name can introduce: "the Rovers … the team"
    stand_ins: _Words = frozenset()  # for an event, a text or a person that must have been told


@cache
def known_languages() -> frozenset[str]:
    """The codes that have a file."""
    names = (file.name for file in _FOLDER.iterdir())
    return frozenset(name.removesuffix(".toml") for name in names if name.endswith(".toml")) - {_SHARED}


@cache  # there are only some thousands of codes
def language_for(code: str) -> Language:
    """The lists of a language. One with no file has only the shared ones."""
    given = _read(_SHARED) | (_read(code) if code in known_languages() else {})
    for name, form in Language.__annotations__.items():
        if name in given and hasattr(form, "__metadata__"):
            given[name] = form.__metadata__[0](given[name])
    return Language(**given)


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


ENGLISH = language_for("en")


AUTO = "auto"  # the language is to be detected
# Written forms that share their word lists, and the detector's name for Filipino.
_ALIASES = {"nb": "no", "nn": "no", "wuu": "zh", "yue": "zh", "arz": "ar", "ary": "ar", "fil": "tl"}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_.@][a-z0-9]{1,8})*")
_NO_ONE_LANGUAGE = {"und", "mul", "mis", "zxx"}  # undetermined, several, uncoded, and not language

_SAMPLE_LENGTHS = (200, 600)  # characters of each part. The first is enough for most English
# Log-odds in favour of the common languages. They decide only where a text is a few words long.
_HEAD_START, _ENGLISH_HEAD_START = 6.0, 12.0
# py3langid loads its model on first use, with no lock: each thread that came meanwhile would load another.
_CLASSIFIER_LOCK = Lock()


def is_language_tag(tag: str) -> bool:
    """Says whether a text has the form of a tag, whether or not any language has that code."""
    return bool(_TAG.fullmatch(tag.strip().lower()))


@lru_cache(1024)
def language_code(tag: str) -> str | None:
    """Gives `de` for `DE`, `de-AT`, `deu`, `ger` or `deu_Latn`; `AUTO` for `und`; None for an unknown tag."""
    tag = tag.strip().lower()
    match = _TAG.fullmatch(tag)
    if not match:
        return AUTO if tag in ("", AUTO) else None
    code = match[1]
    if code in _NO_ONE_LANGUAGE:
        return AUTO
    if code in known_languages():  # the common ones need not wait for the import
        return code
    import langcodes

    language = langcodes.Language.get(code).prefer_macrolanguage()
    code = language.language or code
    return _ALIASES.get(code, code) if language.is_valid() else None


def code_or_auto(tag: str) -> str:
    """Gives a tag's code. An unknown tag gives a warning, and `AUTO`."""
    code = language_code(tag)
    if code is None:
        warnings.warn(f"the language code {tag[:20]!r} is unknown, so the language is detected", stacklevel=2)
    return code or AUTO


def detect_language(text: str) -> str:
    """The language of a text, from its opening and its middle."""
    for length in _SAMPLE_LENGTHS:
        middle = max(len(text) // 2, length)
        sample = text[:length] + text[middle : middle + length]
        if _is_plainly_english(sample):
            return "en"
    with _CLASSIFIER_LOCK:
        import py3langid

        ranked = py3langid.rank(sample.lower() if sample.isupper() else sample)
    best: str = max(ranked, key=lambda guess: guess[1] + _head_starts().get(guess[0], 0.0))[0]
    return _ALIASES.get(best, best)


def _is_plainly_english(sample: str) -> bool:
    """Most English shows itself in its function words, which spares loading and running the classifier."""
    words = sample.lower().split()
    if not sample.isascii() and len(words) * 8 <= len(sample):  # much of it may be in a script with no spaces
        return False
    if sum(map(ENGLISH.telltales.__contains__, words)) * 14 > len(words):
        return True
    return " the " in sample and sum(map(ENGLISH.stop_words.__contains__, words)) * 5 > len(words)


@cache
def _head_starts() -> dict[str, float]:
    common = (code for code in known_languages() if language_for(code).stop_words)
    return dict.fromkeys(common, _HEAD_START) | {"en": _ENGLISH_HEAD_START}
