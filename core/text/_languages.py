"""Language detection, and each language's stemmer."""

import re
from collections.abc import Callable
from threading import Lock, local

import Stemmer

import beamsum.core.text._english as _english
from beamsum.core.text._codes import ALIASES
from beamsum.core.text._stop_words import STOP_WORDS
from beamsum.core.text._tokens import word_set

_SNOWBALL = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek",
    "en": "english", "eo": "esperanto", "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian",
    "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian", "hy": "armenian",
    "id": "indonesian", "it": "italian", "lt": "lithuanian", "ne": "nepali", "nl": "dutch",
    "no": "norwegian", "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian",
    "sr": "serbian", "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
_AFFIXES = {
    "he": re.compile(r"^ו?[בלמש]?ה?(?=...)"),
    "ko": re.compile(r"(?<=..)(?:에서는|에서|에게|으로|까지|부터|[은는이가을를의에도와과로])$"),
}
_PREFIX_LENGTH = 6

_ONLY_ENGLISH = word_set(
    "the and that with his this have has from were been they which their said of would after not it who"
)
_ENGLISH = word_set(_english.STOP_WORDS)
_SAMPLE_LENGTHS = (200, 600)  # characters of each part. The first is enough for most English
# Log-odds in favour of the common languages. They decide only where a text is a few words long.
_HEAD_START = dict.fromkeys(STOP_WORDS, 6.0) | {"en": 12.0}
# py3langid loads its model on first use, with no lock: each thread that came meanwhile would load another.
_CLASSIFIER_LOCK = Lock()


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
    best: str = max(ranked, key=lambda guess: guess[1] + _HEAD_START.get(guess[0], 0.0))[0]
    return ALIASES.get(best, best)


def _is_plainly_english(sample: str) -> bool:
    """Most English shows itself in its function words, which spares loading and running the classifier."""
    words = sample.lower().split()
    if not sample.isascii() and len(words) * 8 <= len(sample):  # much of it may be in a script with no spaces
        return False
    if sum(map(_ONLY_ENGLISH.__contains__, words)) * 14 > len(words):
        return True
    return " the " in sample and sum(map(_ENGLISH.__contains__, words)) * 5 > len(words)


class _Snowball(local):
    """A Snowball stemmer for each thread, since one is not safe to share."""

    def __init__(self, algorithm: str) -> None:
        self._stem: Callable[[str], str] = Stemmer.Stemmer(algorithm, maxCacheSize=0).stemWord

    def stem(self, word: str) -> str:
        return self._stem(word)


def stemmer_for(language: str, name: str) -> Callable[[str], str]:
    """The stemmer that `name` asks for. Porter's is for English; other languages then use Snowball's."""
    stem: Callable[[str], str]
    if name == "none":
        stem = str
    elif name == "porter" and language == "en":
        from nltk.stem.porter import PorterStemmer

        stem = PorterStemmer().stem
    elif language in _SNOWBALL:
        stem = _Snowball(_SNOWBALL[language]).stem
    elif language in _AFFIXES:

        def stem(word: str) -> str:
            return _AFFIXES[language].sub("", word)

    else:

        def stem(word: str) -> str:
            return word[:_PREFIX_LENGTH] if word.isalpha() else word

    return stem
