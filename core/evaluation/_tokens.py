"""The words that the measures compare.

They are cut apart from the summarizer's own terms, so that a change to a method cannot move its yardstick.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

import regex
import Stemmer
from icu4py.breakers import WordBreaker

from beamsum.core.evaluation._irregular import BASE_FORMS
from beamsum.core.records import normalized

# In scripts written without spaces each character is a token, so that scores depend on no dictionary.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_HAS_UNSPACED = regex.compile(_UNSPACED)
_WORD_CHARACTER = r"[\p{L}\p{M}\p{N}]"
_TOKEN = regex.compile(
    rf"[{_WORD_CHARACTER}&&{_UNSPACED}]\p{{M}}*|[{_WORD_CHARACTER}--{_UNSPACED}]+", regex.VERSION1
)


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(normalized("NFC", text.casefold()))


@lru_cache(maxsize=100_000)
def _porter(word: str) -> str:
    # A stemmer is not thread-safe, and making one takes under a microsecond.
    return str(Stemmer.Stemmer("porter", 0).stemWord(word))


def rouge_tokens(text: str, language: str) -> list[str]:
    """Case-folded tokens, stop words kept. English words of four letters or more are stemmed."""
    if language != "en":
        return _tokens(text)
    return [BASE_FORMS.get(word) or _porter(word) if len(word) > 3 else word for word in _tokens(text)]


def phrase_key(phrase: str, language: str) -> tuple[str, ...]:
    """What two keyphrases must share to match: their tokens, stemmed if English."""
    return tuple(map(_porter, _tokens(phrase)) if language == "en" else _tokens(phrase))


def cut(text: str, max_words: int | None = None, max_bytes: int | None = None) -> str:
    """The start of a text, up to a number of UTF-8 bytes or of words, counted as the word budget counts."""
    start = "".join(islice(_words(normalized("NFC", text)), max_words)).lstrip()
    return start.encode(errors="replace")[:max_bytes].decode(errors="ignore")


def _words(text: str) -> Iterator[str]:
    """Each word with the space before it and the punctuation around it."""
    for chunk in text.split():
        word = " "
        for part in WordBreaker(chunk, "und") if _HAS_UNSPACED.search(chunk) else [chunk]:
            if _TOKEN.search(word) and _TOKEN.search(part):
                yield word
                word = ""
            word += part
        yield word
