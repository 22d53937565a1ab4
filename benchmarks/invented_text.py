"""Seeded, invented text with known answers: real function words around made-up content words.

It has the shape of news and of sectioned documents, and no meaning.
"""

import random
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

_VOCABULARY = 6_000
_FACTS = 8  # of a story; its reference summaries state them all
_FACTS_IN_ARTICLE = 3
_DETAILS_IN_ARTICLE = 17  # sentences that no other article has; with the facts they make about 2 kB
_FACTS_WITHIN = 10  # the facts are scattered among so many opening sentences, so the lead misses most
_SENTENCES_IN_PARAGRAPH = 3
_WORDS_IN_SECTION = 30


@dataclass(frozen=True)
class Script:
    """How a language is imitated. Each frame is a sentence with room for three phrases."""

    consonants: str
    vowels: str
    frames: tuple[str, ...]


SCRIPTS = {
    "en": Script(
        "bdfgklmnprtv",
        "aeiou",
        (
            "The {} was with the {} when all of the {} had to be there.",
            "A {} has been at the {} for as long as any of the {} can be.",
            "Most of the {} will be in the {} before the {} is over.",
            "The {} and the {} were not among those that had a {} of their own.",
            "After the {} there was no {} for the {} to be with.",
        ),
    ),
    "fr": Script(
        "bcdflmnprtv",
        "aeiouéè",
        (
            "Le {} était avec le {} quand tous les {} sont arrivés dans la ville.",
            "Un {} a été près du {} depuis que le {} n'est plus là.",
            "La plupart des {} seront dans le {} avant la fin du {} de cette année.",
        ),
    ),
    "cs": Script(
        "bčdklmnpřštvž",
        "aeiouáíě",
        (
            "Ten {} byl spolu s {} ještě předtím, než přišel {} do města.",
            "Podle {} už není {} tam, kde byl také {} před několika lety.",
            "Většina {} bude u {} až do té doby, kdy skončí {} v tomto roce.",
        ),
    ),
    "hi": Script(
        "कगचजटदनपबमरलस",
        "ािीुेो",
        (
            "यह {} उस समय {} के साथ था जब सभी {} वहाँ पर थे।",
            "एक {} तब से {} के पास है जब से {} यहाँ नहीं है।",
            "इस {} के बाद कोई भी {} अपने {} के लिए नहीं था।",
        ),
    ),
}


@dataclass(frozen=True)
class Story:
    """An event: the phrases that name it, and its facts, each of which is three phrases."""

    keyphrases: list[str]
    facts: list[list[str]]


class Writer:
    """Writes in one language. The same language and seed give the same text."""

    def __init__(self, language: str, seed: str) -> None:
        self._frames = SCRIPTS[language].frames
        self._words = _vocabulary(language)
        self._zipf = list(accumulate(1 / rank for rank in range(20, 20 + _VOCABULARY)))
        self._random = random.Random(seed)

    def story(self) -> Story:
        keyphrases = [self._rare_phrase() for _ in range(4)]
        facts = [
            [self._random.choice(keyphrases), self._rare_phrase(), self._rare_phrase()] for _ in range(_FACTS)
        ]
        return Story(keyphrases, facts)

    def title(self, story: Story) -> str:
        return ", ".join(self._random.sample(story.keyphrases, 2)).capitalize()

    def article(self, story: Story) -> str:
        """A few of the story's facts, among details of the article's own."""
        sentences = [self._detail(story) for _ in range(_DETAILS_IN_ARTICLE)]
        for fact in self._random.sample(story.facts, _FACTS_IN_ARTICLE):
            sentences.insert(self._random.randrange(_FACTS_WITHIN), self._sentence(fact))
        starts = range(0, len(sentences), _SENTENCES_IN_PARAGRAPH)
        return "\n\n".join(" ".join(sentences[start : start + _SENTENCES_IN_PARAGRAPH]) for start in starts)

    def summary(self, story: Story) -> str:
        """Every fact of the story, worded anew."""
        return " ".join(map(self._sentence, self._random.sample(story.facts, _FACTS)))

    def sections(self) -> list[list[str]]:
        """The sentences of a document's sections. Each section has its own words, among common ones."""
        sections = []
        for _ in range(self._random.randint(3, 6)):
            own = self._random.sample(self._words, _WORDS_IN_SECTION)
            sections.append([self._on_topic(own) for _ in range(self._random.randint(4, 14))])
        return sections

    def _on_topic(self, own: list[str]) -> str:
        return self._sentence([f"{word} {self._common_word()}" for word in self._random.sample(own, 3)])

    def _detail(self, story: Story) -> str:
        phrases = [f"{self._common_word()} {self._common_word()}" for _ in range(3)]
        if self._random.random() < 0.5:
            phrases[0] = self._random.choice(story.keyphrases)
        return self._sentence(phrases)

    def _sentence(self, phrases: list[str]) -> str:
        return self._random.choice(self._frames).format(*self._random.sample(phrases, len(phrases)))

    def _common_word(self) -> str:
        return self._random.choices(self._words, cum_weights=self._zipf)[0]

    def _rare_phrase(self) -> str:
        return " ".join(self._random.sample(self._words, 2))


@cache
def _vocabulary(language: str) -> list[str]:
    """Distinct words of three syllables and a last consonant."""
    script, draw = SCRIPTS[language], random.Random(language).choice
    words: dict[str, None] = {}
    while len(words) < _VOCABULARY:
        syllables = [draw(script.consonants) + draw(script.vowels) for _ in range(3)]
        words["".join(syllables) + draw(script.consonants)] = None
    return list(words)
