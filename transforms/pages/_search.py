"""What the search page loads: each hundred stories as a script, and vocabularies that say which have a word.

They are scripts because a page on `file://` may load nothing else. That rules Pagefind out, and Lunr and its
like need their whole index at once. `templates/search.js` is the other half, and folds words as this does.
"""

import hashlib
import json
import unicodedata
from base64 import b64encode
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from importlib.resources import files
from typing import Any

import regex

from beamsum.core.inputs import to_json
from beamsum.core.news import KINDS
from beamsum.schemas import Story
from beamsum.transforms.pages._card import Card
from beamsum.transforms.pages._render import cut_short, direction_in, notes_of_kind, plain, render, words_in

SEARCH_PAGE = "search.html"
FILES_PER_VOCABULARY = 90  # each is one ASCII character in it
_FIRST_CHARACTER = ord("#")

_START = "\ufeffdocument.currentScript.beamsum = ".encode()  # the BOM outranks a server's wrong charset

# The page is given these patterns, so they must mean the same in JavaScript.
_SCRIPTS = "Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar", "Arabic", "Hebrew"
_JOINED = "[" + "".join(rf"\p{{Script={name}}}" for name in _SCRIPTS) + "]"  # to other words or to particles
_LETTER = r"[\p{L}\p{M}\p{N}]"
_WORD = regex.compile(rf"(?:(?={_JOINED}|\p{{M}}){_LETTER})+|(?:(?!{_JOINED}){_LETTER})+")
# Accents, and the like.
_IGNORED = regex.compile(r"[\u00ad\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670]")


def search_file(number: int) -> str:
    return f"search-{number}.js"


def searchable(story: Story, card: Card, page: int, names: Iterable[str] = ()) -> dict[str, Any]:
    """A story as a result shows it, and the `other` lines by which it is found."""
    headline, text = plain(card.headline.text), plain(card.text)
    lines = [
        story.headline,
        *(sentence.text for sentence in story.sentences),
        *(cut_short(each.title) for each in story.documents if each.title),
        *(phrase.text for phrase in story.keyphrases),
    ]
    other = [line for line in dict.fromkeys(map(plain, lines)) if line not in headline and line not in text]
    said = set(_WORD.findall(" ".join((headline, text, *other))))
    record = {
        "id": story.group,
        "page": page,
        "headline": [headline, card.headline.language, direction_in(card.headline.language)],
        "text": [text, card.language, direction_in(card.language)],
        "other": other + sorted(set(names) - said),
        "notes": card.notes,
        "sections": story.sections,
    }
    return {name: value for name, value in record.items() if value}


def as_script(value: Any) -> bytes:
    return _START + to_json(value)


def from_script(script: bytes) -> Any:
    """None if it is damaged."""
    try:
        return json.loads(script.removeprefix(_START))
    except ValueError:
        return None


def words_of(records: Iterable[dict[str, Any]]) -> set[str]:
    """The words by which any of these stories is found, without case and accents."""
    lines = (line for one in records for line in (one["headline"][0], one["text"][0], *one.get("other", ())))
    text = _IGNORED.sub("", unicodedata.normalize("NFKD", "\n".join(lines))).lower().replace("ß", "ss")
    return {word for chunk in set(text.split()) for word in _WORD.findall(chunk)}


def updated_vocabulary(old: str, kept: Collection[int], added: Mapping[int, set[str]]) -> str:
    """A line for each word, with a character for each file that has it. Files go by their slots."""

    def character(slot: int) -> str:
        return chr(_FIRST_CHARACTER + slot % FILES_PER_VOCABULARY)

    gone = set(map(character, range(FILES_PER_VOCABULARY))) - set(map(character, kept))
    dropping = dict.fromkeys(map(ord, gone))
    having = defaultdict[str, str](str)
    for word, _, slots in (line.partition(" ") for line in old.splitlines()):
        having[word] = slots.translate(dropping)
    for slot, words in sorted(added.items()):
        for word in words:
            having[word] += character(slot)
    return "\n".join(f"{word} {slots}" for word, slots in sorted(having.items()) if slots)


def search_page(
    language: str, nights: list[dict[str, Any]], vocabularies: Mapping[int, str] | None = None, **values: Any
) -> bytes:
    """The `nights` come latest first, each with its `folder`, `label`, `sections`, `files` and `slot`."""
    script = (files("beamsum.transforms.pages") / "templates/search.js").read_text(encoding="utf-8")
    words = words_in(language)
    notes = [note for kind in KINDS for note in notes_of_kind(kind)]
    keys = "searching", "found", "found_so_far", "written", *notes
    data = {
        "words": {key: words(key, count="{count}") for key in keys},
        "nights": nights,
        "vocabularies": vocabularies or {},
        "perVocabulary": FILES_PER_VOCABULARY,
        "firstCharacter": _FIRST_CHARACTER,
        "patterns": {"word": _WORD.pattern, "ignored": _IGNORED.pattern, "joined": _JOINED},
    }
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return render(SEARCH_PAGE, language, data=data, script=script, script_hash=digest, **values)
