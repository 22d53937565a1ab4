"""A summary as every page shows it: sentences that cite a numbered list of sources."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from itertools import zip_longest

from beamsum.core.inputs import outlet_of
from beamsum.core.summary import misleads
from beamsum.core.text import Claim
from beamsum.schemas import Source, Story, Summary
from beamsum.transforms.pages._render import cut_short, short_name, web_address

_LISTED_SOURCES = 25  # and every source that is cited; the rows have them all
_KEYPHRASES = 5
_OPENING = 60  # characters of a quoted sentence that stand for a missing title


@dataclass
class Citation:
    number: int
    title: str
    outlet: str | None
    link: str | None  # its own address, or else that of a copy
    published: str | None
    is_copy: bool
    language: str


@dataclass
class Card:
    sentences: list[tuple[str, Citation, str | None]]  # each with its day, where it needs one
    sources: list[Citation]
    articles: int
    outlets: list[str]
    newest: str | None
    keyphrases: list[str]
    language: str
    untranslated: bool

    @property
    def languages(self) -> list[str]:
        """Those of its sources, in their order."""
        return list(dict.fromkeys(source.language for source in self.sources))

    @property
    def link(self) -> str | None:
        """Where to read on: the first source that has an address."""
        return next((source.link for source in self.sources if source.link), None)


def card_of(row: Summary, spans_days: bool = False) -> Card:
    """A row's card. Its sources are numbered in the order in which they are cited.

    In a card that `spans_days`, each day's sentences are dated. In others, only those that would mislead.
    """
    citations = _citations(row)
    newest = max((document.published for document in row.documents if document.published), default=None)
    texts = [" ".join(each.text.split()) for each in row.sentences]
    cited = [citations[each.doc_id] for each in row.sentences]
    days = [
        _day_needed(text, row.language, source.published, newest)
        for text, source in zip(texts, cited, strict=True)
    ]
    outlets = [each.outlet for each in citations.values()] + [_outlet(each) for each in row.documents]
    return Card(
        sentences=list(zip(texts, cited, _ends_of_days(cited) if spans_days else days, strict=True)),
        sources=list(citations.values()),
        articles=len(row.documents),
        outlets=list(dict.fromkeys(filter(None, outlets))),
        newest=newest,
        keyphrases=[short_name(phrase.text) for phrase in row.keyphrases[:_KEYPHRASES]],
        language=row.language,
        untranslated=isinstance(row, Story) and row.untranslated,
    )


def _citations(row: Summary) -> dict[str, Citation]:
    by_id = {document.id: document for document in row.documents}
    quoted = {sentence.doc_id: sentence.text for sentence in reversed(row.sentences)}
    cited = dict.fromkeys(sentence.doc_id for sentence in row.sentences)
    copies = {each.duplicate_of: link for each in reversed(row.documents) if (link := web_address(each.url))}
    listed = _listed([by_id[id] for id in cited], [each for each in row.documents if each.id not in cited])
    return {
        document.id: Citation(
            number,
            _title(document, quoted.get(document.id)),
            _outlet(document),
            web_address(document.url) or copies.get(document.id),
            document.published,
            is_copy=document.duplicate_of is not None,
            language=document.language or row.language,
        )
        for number, document in enumerate(listed, 1)
    }


def _listed(cited: list[Source], others: list[Source]) -> list[Source]:
    """The cited sources, and then others by language. Each language has its turn while there is room."""
    counts: Counter[str | None] = Counter(each.language for each in cited)
    turns = {}
    for source in others:
        counts[source.language] += 1
        turns[source.id] = counts[source.language]
    kept = sorted(others, key=lambda source: turns[source.id])[: max(_LISTED_SOURCES - len(cited), 0)]
    own = {each.language for each in cited}
    return cited + sorted(kept, key=lambda source: (source.language not in own, source.language or ""))


def _title(document: Source, quoted: str | None) -> str:
    """An id may be a hash, so an article with no title goes by its words or its address."""
    if document.title and document.title.strip():
        return cut_short(document.title)
    if quoted:
        return f"“{cut_short(' '.join(quoted.split()), _OPENING)}”"
    if link := web_address(document.url):
        return cut_short(link.partition("://")[2], _OPENING)
    return "Untitled article"


def _day_needed(text: str, language: str, written: str | None, newest: str | None) -> str | None:
    """The day of a sentence that would mislead under the date of the story's newest article."""
    if not written or not newest:
        return None
    times = datetime.fromisoformat(written), datetime.fromisoformat(newest)
    return written[:10] if misleads(Claim(text, language), *times) else None


def _ends_of_days(cited: list[Citation]) -> list[str | None]:
    """For each sentence its day, unless the next one has the same."""
    days = [source.published and source.published[:10] for source in cited]
    return [None if day == following else day for day, following in zip_longest(days, days[1:])]


def _outlet(document: Source) -> str | None:
    outlet = outlet_of(document)
    return outlet and short_name(outlet)
