"""What one night leaves for the next: the articles that were seen, and the stories that were told."""

from base64 import b64decode, b64encode
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from beamsum.core._group import Group
from beamsum.core.stories._copies import FINGERPRINT, fingerprint
from beamsum.core.stories._tables import stable_hash
from beamsum.core.stories._vectors import as_vectors, mean_vector, uid_in
from beamsum.core.text import Article
from beamsum.schemas import Document, Source, Summary

# Raise it with any change to the rows below, to their records, or to how words are hashed.
STATE_VERSION = 1

_SENTENCES_KEPT = 100
_WEIGHT_OF_THE_PAST = 10  # in articles, so that a long story's vector follows its latest turn
_MORE_THAN_A_FOOTER = 25  # content words
_MORE_THAN_A_LABEL = 4  # words


@dataclass
class SeenArticle:
    """`age` counts the nights since it was last in the input. `names` and `sentences` hold 32-bit hashes."""

    age: int
    fingerprint: bytes
    names: list[int]
    sentences: list[int]


@dataclass
class ToldStory:
    """`age` counts the nights since its last article. `said` pairs each sentence with its article's name."""

    age: int
    id: str
    vector: bytes
    said: list[tuple[str, int]]


def to_row(memory: SeenArticle | ToldStory) -> dict[str, Any]:
    if isinstance(memory, SeenArticle):
        return {"kind": "article", **vars(memory), "fingerprint": b64encode(memory.fingerprint).decode()}
    return {"kind": "story", **vars(memory), "vector": b64encode(memory.vector).decode()}


def from_row(row: dict[str, Any]) -> SeenArticle | ToldStory:
    """Last night's row, one night older."""
    if row["kind"] == "article":
        return SeenArticle(row["age"] + 1, b64decode(row["fingerprint"]), row["names"], row["sentences"])
    said = [(text, name) for text, name in row["said"]]
    return ToldStory(row["age"] + 1, row["id"], b64decode(row["vector"]), said)


def remember_article(article: Article) -> SeenArticle:
    sentences = sorted({_short_hash(text) for text in _sentences(article)})
    return SeenArticle(0, fingerprint(article), _names(article.document), sentences)


def news_in(groups: list[Group], earlier: list[SeenArticle]) -> list[Group]:
    """Of tonight's copies of earlier articles, the corrected and the extended ones.

    The sentences that they had before count as said.
    """
    if not earlier:
        return groups
    names = {name for seen in earlier for name in seen.names}
    known = {sentence for seen in earlier for sentence in seen.sentences}
    longest = max(_size(seen.fingerprint) for seen in earlier)
    revised = []
    for group in groups:
        (article,) = group.articles
        sentences = _sentences(article)
        old = [_short_hash(text) in known for text in sentences]
        changed = (article.words[~np.array(old)] >= _MORE_THAN_A_LABEL).any()
        same_article = not names.isdisjoint(_names(article.document))
        if changed and (same_article or _size(fingerprint(article)) >= longest + _MORE_THAN_A_FOOTER):
            said = tuple(text for text, is_old in zip(sentences, old, strict=True) if is_old)
            revised.append(replace(group, said=said))
    return revised


def continue_story(label: int, vectors: list[bytes], earlier: list[ToldStory], night: int) -> ToldStory:
    """Tonight's cluster as a story. Where earlier stories merge, the largest gives its id."""
    earlier = sorted(earlier, key=lambda story: (-int(as_vectors([story.vector])["size"][0]), story.id))
    uid = uid_in(earlier[0].vector) if earlier else story_uid(label, night)
    every = vectors + [story.vector for story in earlier]
    vector = mean_vector(uid, every, remembered=True, most=_WEIGHT_OF_THE_PAST)
    return ToldStory(0, story_id(uid), vector, [pair for story in reversed(earlier) for pair in story.said])


def story_uid(label: int, night: int) -> int:
    """Salted with the night's number: an article may be forgotten and come back while its story runs."""
    return stable_hash(label, night)


def story_id(uid: int) -> str:
    return f"s{uid:016x}"


def still_standing(story: ToldStory, articles: list[Article]) -> list[str]:
    """What was said, less what its own article has since withdrawn, so that a correction can be told."""
    names = {_name(article.document) for article in articles}
    if names.isdisjoint(name for _, name in story.said):
        return [text for text, _ in story.said]
    texts = [" ".join(article.document.text.split()) for article in articles]
    return [said for said, name in story.said if name not in names or any(said in text for text in texts)]


def after_telling(story: ToldStory, row: Summary) -> ToldStory:
    names = {document.id: _name(document) for document in row.documents}
    tonight = [(" ".join(each.text.split()), names[each.doc_id]) for each in row.sentences]
    return replace(story, said=(story.said + tonight)[-max(_SENTENCES_KEPT, len(tonight)) :])


def _sentences(article: Article) -> list[str]:
    return [" ".join(article.sentence(index).split()) for index in range(len(article.spans))]


def _names(document: Document) -> list[int]:
    """Between texts that are nearly the same, an equal id or an equal address means the same article."""
    return [_short_hash(name) for name in (document.id, document.url) if name]


def _name(document: Document | Source) -> int:
    return _short_hash(document.url or document.id)


def _short_hash(text: str) -> int:
    return stable_hash(text) >> 31


def _size(record: bytes) -> int:
    return int(np.frombuffer(record, FINGERPRINT)["size"][0])
