"""From a document's text to sentences and tokens."""

from beamsum.core.text._article import Article, read_article
from beamsum.core.text._codes import code_or_auto, is_language_tag, language_code
from beamsum.core.text._languages import detect_language
from beamsum.core.text._lexicon import Lexicon, lexicon_for
from beamsum.core.text._prose import BOILERPLATE, DEPENDENT, FRAGMENT, HEADING, STANDS_ALONE
from beamsum.core.text._stop_words import STOP_WORDS
from beamsum.core.text._tokens import (
    AFTER_VERB,
    BEFORE_VERB,
    CAPITAL,
    CONTENT,
    COUNTED,
    END,
    GERUND,
    HYPHENATED,
    LINK,
    MODIFIER,
    PERSONAL,
    PHRASAL,
    STOPPED,
    TENSED,
    WORD,
    fold_word,
    terms_of,
    widths_of,
)

__all__ = [
    "AFTER_VERB",
    "BEFORE_VERB",
    "BOILERPLATE",
    "CAPITAL",
    "CONTENT",
    "COUNTED",
    "DEPENDENT",
    "END",
    "FRAGMENT",
    "GERUND",
    "HEADING",
    "HYPHENATED",
    "LINK",
    "MODIFIER",
    "PERSONAL",
    "PHRASAL",
    "STANDS_ALONE",
    "STOPPED",
    "STOP_WORDS",
    "TENSED",
    "WORD",
    "Article",
    "Lexicon",
    "code_or_auto",
    "detect_language",
    "fold_word",
    "is_language_tag",
    "language_code",
    "lexicon_for",
    "read_article",
    "terms_of",
    "widths_of",
]
