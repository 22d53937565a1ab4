"""A story's rows from several nights as one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from beamsum.core.news._state import entry_of, joined, shortened
from beamsum.core.text import NEWS, Claim, Comparison, language_for, with_full_stop
from beamsum.schemas import Sentence, Source, Story


@dataclass
class Instalment:
    """A story's row, with the time and the number of its night."""

    date: str | None
    night: int
    row: Story


def round_up(id: str, instalments: Iterable[Instalment], retellings: list[Source], max_words: int) -> Story:
    """The story over a span of nights: how it began and each later turn, under its latest headline.

    `retellings` are its articles that had nothing new. They count towards its coverage.
    """
    nights = sorted(instalments, key=lambda each: (each.date or "", each.night, -each.row.rank))
    rows, documents = _with_distinct_ids([each.row for each in nights], retellings)
    told = [row for row in rows if row.kind == NEWS] or rows  # only news may lead a story that has any
    latest, fullest = told[-1], max(told, key=lambda row: len(row.documents))
    own_entries = [entry_of(each.row, each.night, each.date) for each in nights]
    timeline = joined([own_entries, *(row.timeline for row in rows)])
    withdrawn = {entry.lead for entry in timeline if entry.outdated}
    standing = _still_standing([row for row in told if row.language == latest.language], withdrawn)
    sentences = [replace(sentence, theme=0) for sentence in _within(max_words, standing)]
    texts = [" ".join(sentence.text.split()) for sentence in sentences]
    stopped = [with_full_stop(text, language_for(latest.language)) for text in texts[:-1]]
    return replace(
        latest,
        group=id,
        summary=" ".join(stopped + texts[-1:]),
        sentences=sentences,
        keyphrases=(fullest if fullest.language == latest.language else latest).keyphrases,
        themes=[],
        documents=documents,
        trace=[],
        status=rows[0].status,
        sections=list(dict.fromkeys(name for row in rows for name in row.sections)),
        matches=list({(each.section, each.term): each for row in rows for each in row.matches}.values()),
        first_seen=min(filter(None, (nights[0].date, *(row.first_seen for row in rows))), default=None),
        timeline=timeline,
        doubts=[] if sentences else latest.doubts,
        written=None,
        unwritten=None,  # a model wrote it from one night's evidence
    )


def _with_distinct_ids(rows: list[Story], retellings: list[Source]) -> tuple[list[Story], list[Source]]:
    """Lists each article once, in its latest version. Another that has its id becomes `ID~2`."""
    listed: dict[str, Source] = {}

    def add(source: Source) -> str:
        id, number = source.id, 1
        while id in listed and _identity(listed[id]) != _identity(source):
            number += 1
            id = f"{source.id}~{number}"
        listed[id] = replace(source, id=id, text=None)  # a kept text would fit only one night's offsets
        return id

    for source in sorted(retellings, key=repr):
        add(source)
    renamed = []
    for row in rows:
        ids = {source.id: add(source) for source in row.documents}
        for source in row.documents:
            listed[ids[source.id]].duplicate_of = ids.get(source.duplicate_of or "")
        sentences = [replace(one, doc_id=ids[one.doc_id]) for one in row.sentences]
        headed = row.headline_doc_id and ids.get(row.headline_doc_id)
        renamed.append(replace(row, sentences=sentences, headline_doc_id=headed))
    return renamed, sorted(listed.values(), key=lambda source: (source.published or "", source.id))


def _identity(source: Source) -> tuple[str | None, ...]:
    """What shows that two articles with one id are one. With no address, they must agree in all else."""
    return (source.url, source.source) if source.url else (source.title, source.source, source.published)


def _still_standing(rows: list[Story], withdrawn: set[str]) -> list[list[Sentence]]:
    """Each night's sentences up to the first that a later night replaces, on which the rest may lean."""
    later: list[Claim] = []

    def stands(sentence: Sentence) -> bool:
        old = Claim(sentence.text, rows[0].language)
        return shortened(sentence.text) not in withdrawn and not any(
            Comparison(old, new).corrects or Comparison(new, old).repeats for new in later
        )

    nights = [rows[-1].sentences]
    for row, following in reversed(list(pairwise(rows))):
        later += [Claim(sentence.text, row.language) for sentence in following.sentences]
        nights.insert(0, list(takewhile(stands, row.sentences)))
    return [sentences for sentences in nights if sentences]


def _within(max_words: int, nights: list[list[Sentence]]) -> list[Sentence]:
    """The nights take a sentence in turn: the latest, the first, and then the others from the latest back."""
    last = len(nights) - 1
    turns = list(dict.fromkeys([last, 0, *range(last, 0, -1)]))
    taken, words = [0] * len(nights), 0
    for place in range(max(map(len, nights), default=0)):
        for night in turns:
            if taken[night] == place < len(nights[night]):
                length = len(nights[night][place].text.split())
                if not words or words + length <= max_words:
                    taken[night] += 1
                    words += length
    return [sentence for night, count in zip(nights, taken, strict=True) for sentence in night[:count]]
