"""How a story goes on from night to night: its id, its words, and what it has told."""

import math
from dataclasses import replace

from beamsum.core.stages import Group
from beamsum.core.stories._state import ToldStory
from beamsum.core.stories._tables import short_hash, stable_hash
from beamsum.core.stories._vectors import as_vectors, make_vector, mean_vector
from beamsum.core.stories._vocabulary import as_terms, as_words
from beamsum.core.text import Article
from beamsum.schemas import Document, Source, Summary

_SENTENCES_KEPT = 200
_WEIGHT_OF_THE_PAST = 10  # in articles, so that a long story's vector follows its latest turn


def story_id(label: int, night: int) -> str:
    """Salted with the night's number: an article may be forgotten and come back while its story runs."""
    return f"s{stable_hash(label, night):016x}"


def uid_of_story(story: ToldStory) -> int:
    return int(story.id[1:], 16)


def vector_of(story: ToldStory, stemmer: str) -> bytes:
    day = math.nan if story.day is None else story.day
    size = min(story.size, _WEIGHT_OF_THE_PAST)
    return make_vector(uid_of_story(story), size, day, True, *as_terms(story.words, stemmer))


def continue_story(
    new_id: str, vectors: list[bytes], articles: list[Article], earlier: list[ToldStory], stemmer: str
) -> ToldStory:
    """Tonight's cluster as a story. Where earlier stories merge, the largest gives its id."""
    earlier = sorted(earlier, key=lambda story: (-story.size, story.id))
    vector = mean_vector(0, vectors + [vector_of(story, stemmer) for story in earlier], remembered=True)
    day = float(as_vectors([vector])["day"][0])
    return ToldStory(
        age=0,
        id=earlier[0].id if earlier else new_id,
        size=int(as_vectors(vectors)["size"].sum()) + sum(story.size for story in earlier),
        day=None if math.isnan(day) else round(day, 3),
        words=as_words(vector, articles, [story.words for story in earlier], stemmer),
        told=[pair for story in reversed(earlier) for pair in story.told],
    )


def knowing_what_was_told(group: Group, story: ToldStory) -> Group:
    """Tonight's group of a story, with the sentences that its summary must not repeat."""
    return replace(group, told=(*group.told, *_still_standing(story, group.articles)))


def _still_standing(story: ToldStory, articles: list[Article]) -> list[str]:
    """What was told, less what its own article has since withdrawn, so that a correction can be told."""
    names = {_name(article.document) for article in articles}
    if names.isdisjoint(name for _, name in story.told):
        return [text for text, _ in story.told]
    texts = [" ".join(article.document.text.split()) for article in articles]
    return [told for told, name in story.told if name not in names or any(told in text for text in texts)]


def after_telling(story: ToldStory, row: Summary) -> ToldStory:
    names = {document.id: _name(document) for document in row.documents}
    tonight = [(" ".join(each.text.split()), names[each.doc_id]) for each in row.sentences]
    return replace(story, told=(story.told + tonight)[-max(_SENTENCES_KEPT, len(tonight)) :])


def _name(document: Document | Source) -> int:
    return short_hash(document.url or document.id)
