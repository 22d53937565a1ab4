"""From a document's text to sentences, tokens and matrices, and how two sentences relate."""

from beamsum.core.text._article import NEWS, Article, Layout, Passage, Split, read_articles, split_text
from beamsum.core.text._claim import (
    Claim,
    Figure,
    Word,
    gist_of,
    name_keys,
    name_runs,
    names_in,
    number_terms,
    words_of,
)
from beamsum.core.text._compare import SMALL_EDIT, Change, Comparison
from beamsum.core.text._grades import BOILERPLATE, DEPENDENT, FRAGMENT, HEADING, STANDS_ALONE, with_full_stop
from beamsum.core.text._graph import Batch, Graph, build_graphs, in_one_batch, without_stop_phrases
from beamsum.core.text._heads import clean_title, is_a_question, split_dateline
from beamsum.core.text._junk import is_junk, why_junk
from beamsum.core.text._junk_rules import Junk, quotes_someone
from beamsum.core.text._language import (
    ENGLISH,
    Language,
    code_or_auto,
    detect_language,
    fold_word,
    is_language_tag,
    known_languages,
    language_code,
    language_for,
    word_set,
)
from beamsum.core.text._lexicon import ascii_words, in_ascii, keeping, lexicon_for
from beamsum.core.text._line import Line, Report, once_per_line
from beamsum.core.text._sentences import Span, lines_of, paragraphs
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
    terms_of,
    token_for,
    widths_of,
)
