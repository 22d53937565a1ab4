"""What beamsum knows of a language. Each has one file in `languages/`, whose lists are model-written."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from importlib.resources import files
from typing import Any

from beamsum.core.text._tokens import fold_word

_FOLDER = files("beamsum.core.text") / "languages"
_SHARED = "any"


def _words() -> frozenset[str]:
    """Words with spaces between them, in any case. A word is cut at apostrophes and hyphens, as text is."""
    return field(default=frozenset(), metadata={"read": _folded})


def _spellings() -> frozenset[str]:
    """Words whose capitals matter."""
    return field(default=frozenset(), metadata={"read": lambda words: frozenset(words.split())})


def _kinds() -> tuple[frozenset[str], ...]:
    """A list, each of whose entries has words that belong together."""
    return field(default=(), metadata={"read": lambda kinds: tuple(map(_folded, kinds))})


def _phrases() -> tuple[str, ...]:
    """A list of phrases, as they open a sentence."""
    return field(default=(), metadata={"read": tuple})


def _values() -> Mapping[str, int]:
    """A list of words, each with its value."""
    return field(default_factory=dict, metadata={"read": dict})


def _pattern() -> re.Pattern[str]:
    """A regular expression, in which white space means nothing. The default never matches."""
    return field(default=re.compile("(?!)"), metadata={"read": verbose})


def verbose(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE)


def _folded(words: str) -> frozenset[str]:
    return frozenset(map(fold_word, words.split()))


@dataclass(frozen=True, eq=False)
class Language:
    """Every list may be left out, and the rule that reads it then does nothing."""

    # Words:
    stemmer: str | None = None  # the name of Snowball's
    affixes: str | None = None  # or else a pattern of what is cut off
    apostrophe: str = "inside names"  # between letters; or "inside words", or "before endings"
    stop_words: frozenset[str] = _words()  # function words, auxiliaries and the reporting verbs of news
    names_like_stop_words: frozenset[str] = _spellings()
    telltales: frozenset[str] = _words()  # frequent ones that no other language has
    tensed: frozenset[str] = _words()  # with the words in -ed, verbs that report. A caption has none
    false_verbs: frozenset[str] = _words()  # end in -ed, -ing or -ly, but are nouns or open a noun phrase
    personal: frozenset[str] = _words()  # pronouns of the first and second person

    # Sentences:
    has_dotted_ordinals: bool = False  # "3. Mai"
    titles: frozenset[str] = _spellings()  # stand before a name, so their full stop ends nothing
    shouted_titles: frozenset[str] = _spellings()  # more of them, which in capitals are no acronyms
    introducing: frozenset[str] = _spellings()  # lead on to what they cite, which may start like a sentence
    numbering: frozenset[str] = _words()  # stand before a number or a reference
    short_weekdays: frozenset[str] = _words()
    final_words: frozenset[str] = _spellings()  # can end a sentence, though sentencex takes them for short
    sentence_starters: frozenset[str] = _spellings()  # without these, the stop words serve
    leaning_openers: frozenset[str] = _words()  # as first words, they lean on the sentence before
    leaning_phrase: re.Pattern[str] = _pattern()  # so does a sentence that opens with this

    # Junk:
    junk: Mapping[str, Mapping[str, Mapping[str, str]]] = field(default_factory=dict)  # see `_junk_rules`
    doubtful: Mapping[str, str] = field(default_factory=dict)  # a pattern for each reason
    attributions: frozenset[str] = _words()  # show that someone is quoted, and so that a sentence is news
    no_verbs: frozenset[str] = _words()  # end in -ed, but stand in labels
    site_speaks: re.Pattern[str] = _pattern()  # in lower case, what a site says to its reader
    site_matters: re.Pattern[str] = _pattern()  # opens a word, in lower case, on a paywall or a notice
    to_the_reader: frozenset[str] = _words()  # there, they address the reader
    scene: re.Pattern[str] = _pattern()  # makes a caption of a sentence that has no tense
    caption_date: re.Pattern[str] = _pattern()  # is tacked on to a caption,
    reported_date: re.Pattern[str] = _pattern()  # unless it is also this
    dated_scene: re.Pattern[str] = _pattern()  # at the top of an article, a likely caption
    picture_credit: re.Pattern[str] = _pattern()  # in a line that is no sentence
    describes_someone: re.Pattern[str] = _pattern()  # its group is the name
    author_note: re.Pattern[str] = _pattern()  # opens a note on a journalist,
    on_the_author: re.Pattern[str] = _pattern()  # whose other sentences have this

    # Keyphrases. These lists stand in for a part-of-speech tagger, and name no subject:
    links: frozenset[str] = _words()  # stop words that may stand inside one
    compound_links: frozenset[str] = _words()  # the same, where they make compounds: "tremblement de terre"
    not_in_phrases: frozenset[str] = _words()  # terms that need a hyphen: verbs, times, numbers and degrees
    ends_of_names: frozenset[str] = _spellings()  # but spelled like this, they may be part of a name
    asides: frozenset[str] = _words()  # join sentences or point to sources
    spelled_asides: frozenset[str] = _spellings()  # "Al Dunn" and "fig tree" are phrases
    before_verbs: frozenset[str] = _words()
    after_verbs: frozenset[str] = _words()
    prepositions: frozenset[str] = _words()
    verbs: frozenset[str] = _words()  # seldom nouns. Their forms in -s count too
    general_nouns: frozenset[str] = _words()  # name a subject only after a word: "greenhouse effect"
    vague_adjectives: frozenset[str] = _words()  # judge a thing or point to it

    # How two sentences relate. Most of these are stop words, which a comparison of terms cannot see:
    negations: frozenset[str] = _words()
    negates_last: bool = False  # a negation comes after what it negates
    hedges: tuple[frozenset[str], ...] = _kinds()  # make an event a plan, a possibility or a repetition
    opposites: tuple[frozenset[str], ...] = _kinds()  # pairs
    synonyms: tuple[frozenset[str], ...] = _kinds()
    small_synonyms: tuple[frozenset[str], ...] = _kinds()  # stop words that a retelling may exchange
    particles: frozenset[str] = _words()  # change a verb: "called the strike", "called off the strike"
    neutral: frozenset[str] = _words()  # say who spoke or when, or only link two words
    joiners: frozenset[str] = _words()  # two things may change places around them
    agent_markers: frozenset[str] = _words()  # a name after one is who acts: "was accused by"
    state_verbs: frozenset[str] = _words()  # tell how things stand, and so no event
    numbers: Mapping[str, int] = _values()  # words that are compared as their figures
    calendar: frozenset[str] = _words()  # weekdays and months that have capitals, as names do

    # A writer's checks:
    denials: frozenset[str] = _words()  # do what a negation does: "failed to", "denied that"
    named_days: frozenset[str] = _words()  # those that are not in `calendar`
    sources: frozenset[str] = _words()  # ordinary words that often open a sentence, as a name would

    # Reviews:
    praise: frozenset[str] = _words()
    blame: frozenset[str] = _words()

    # Briefings:
    full_stop: str = "."
    question_words: frozenset[str] = _words()  # open a title that promises an answer, and gives none
    promise: re.Pattern[str] = _pattern()  # so does a title that has this, in lower case
    relative_days: frozenset[str] = _words()  # mean another day when they are read a day later
    this_last_next: frozenset[str] = _words()  # so do these, beside one of the `periods`
    periods: tuple[frozenset[str], ...] = _kinds()  # of a day, a week, a month and a year
    pointers: frozenset[str] = _words()  # anywhere in a sentence, they point back to another
    speech_verbs: frozenset[str] = _words()
    second_hand: frozenset[str] = _words()  # stand beside the name of a report's source
    connectives: tuple[str, ...] = _phrases()  # only join a sentence to the last, so it can start after them
    digressions: tuple[str, ...] = _phrases()  # turn to another subject
    pronouns: frozenset[str] = _words()  # of the third person
    honorifics: frozenset[str] = _words()
    present: frozenset[str] = _words()  # show that a sentence tells how things stood when it was written
    future: frozenset[str] = _words()  # without these, the first kind of `hedges` serves
    future_endings: tuple[str, ...] = _phrases()
    background: frozenset[str] = _words()
    self_evident: frozenset[str] = _words()  # "the" needs no introduction before these
    collectives: frozenset[str] = _words()  # people whom a name can introduce: "the Rovers … the team"
    stand_ins: frozenset[str] = _words()  # for an event, a text or a person that must have been told


@cache
def known_languages() -> frozenset[str]:
    """The codes that have a file."""
    names = (file.name for file in _FOLDER.iterdir())
    return frozenset(name.removesuffix(".toml") for name in names if name.endswith(".toml")) - {_SHARED}


@cache  # there are only some thousands of codes
def language_for(code: str) -> Language:
    """The lists of a language. One with no file has only the shared ones."""
    given = _read(_SHARED) | (_read(code) if code in known_languages() else {})
    readers = {each.name: each.metadata.get("read", lambda value: value) for each in fields(Language)}
    return Language(**{name: readers[name](value) for name, value in given.items()})


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


ENGLISH = language_for("en")
