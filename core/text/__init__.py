"""From a document's text to sentences and tokens."""

from beamsum.core.text._article import Article, Split, read_articles, split_text
from beamsum.core.text._codes import code_or_auto, is_language_tag, language_code
from beamsum.core.text._languages import detect_language
from beamsum.core.text._layout import Span, lines_of, paragraphs
from beamsum.core.text._lexicon import Lexicon, lexicon_for
from beamsum.core.text._passages import Layout, Passage, whole_text
from beamsum.core.text._prose import BOILERPLATE, DEPENDENT, FRAGMENT, HEADING, STANDS_ALONE
from beamsum.core.text._stop_words import STOP_WORDS, negations_of
from beamsum.core.text._tokens import (
    CAPITAL,
    CONTENT,
    COUNTED,
    END,
    HYPHENATED,
    KIND,
    LINK,
    NEGATES_NEXT,
    NEGATION,
    PAIRED,
    PERSONAL,
    PHRASAL,
    STOPPED,
    TENSED,
    WORD,
    Kind,
    fold_word,
    terms_of,
    token_for,
    widths_of,
)

__all__ = [
    "BOILERPLATE",
    "CAPITAL",
    "CONTENT",
    "COUNTED",
    "DEPENDENT",
    "END",
    "FRAGMENT",
    "HEADING",
    "HYPHENATED",
    "KIND",
    "LINK",
    "NEGATES_NEXT",
    "NEGATION",
    "PAIRED",
    "PERSONAL",
    "PHRASAL",
    "STANDS_ALONE",
    "STOPPED",
    "STOP_WORDS",
    "TENSED",
    "WORD",
    "Article",
    "Kind",
    "Layout",
    "Lexicon",
    "Passage",
    "Span",
    "Split",
    "code_or_auto",
    "detect_language",
    "fold_word",
    "is_language_tag",
    "language_code",
    "lexicon_for",
    "lines_of",
    "negations_of",
    "paragraphs",
    "read_articles",
    "split_text",
    "terms_of",
    "token_for",
    "whole_text",
    "widths_of",
]
