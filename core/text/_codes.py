"""Which language a text is in: from a code as users write it, or else from the text."""

import re
import warnings
from functools import cache, lru_cache
from threading import Lock

from beamsum.core.text._language import ENGLISH, known_languages, language_for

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
    from langcodes import Language

    language = Language.get(code).prefer_macrolanguage()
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
