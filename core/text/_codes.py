"""Language codes as users and corpora write them, and the one code that beamsum uses for each language."""

import re
import warnings
from functools import lru_cache

from beamsum.core.text._stop_words import STOP_WORDS

AUTO = "auto"  # the language is to be detected
# Written forms that share their word lists, and the detector's name for Filipino.
ALIASES = {"nb": "no", "nn": "no", "wuu": "zh", "yue": "zh", "arz": "ar", "ary": "ar", "fil": "tl"}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_.@][a-z0-9]{1,8})*")
_NO_ONE_LANGUAGE = {"und", "mul", "mis", "zxx"}  # undetermined, several, uncoded, and not language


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
    if code == "en" or code in STOP_WORDS:  # the common ones need not wait for the import
        return code
    from langcodes import Language

    language = Language.get(code).prefer_macrolanguage()
    code = language.language or code
    return ALIASES.get(code, code) if language.is_valid() else None


def code_or_auto(tag: str) -> str:
    """Gives a tag's code. An unknown tag gives a warning, and `AUTO`."""
    code = language_code(tag)
    if code is None:
        warnings.warn(f"the language code {tag[:20]!r} is unknown, so the language is detected", stacklevel=2)
    return code or AUTO
