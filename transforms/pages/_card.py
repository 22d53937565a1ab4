"""A summary as every page shows it: a headline, and sentences that cite a numbered list of sources."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import zip_longest

from beamsum.core.inputs import outlet_of
from beamsum.core.news import source_of_headline
from beamsum.core.summary import misleads
from beamsum.core.text import NEWS, Claim, language_for, with_full_stop
from beamsum.schemas import Citation, Source, Story, Summary, Written
from beamsum.transforms.pages._render import cut_short, notes_of_kind, plain, short_name, web_address

_LISTED_SOURCES = 25  # and every source that is cited; the rows have them all
_KEYPHRASES = 5
_OPENING = 60  # characters of a quoted sentence that stand for a missing title


@dataclass
class Headline:
    """`link` leads to the article whose title it is or, if a model wrote it, stands for."""

    text: str
    language: str
    link: str | None
    kind: str = NEWS
    is_written: bool = False

    @property
    def notes(self) -> list[str]:
        """The keys of the words that must stand beside it."""
        return notes_of_kind(self.kind) + ["written"] * self.is_written


@dataclass
class Reference:
    """An article in a card's list of sources."""

    number: int
    title: str | None
    outlet: str | None
    link: str | None  # its own address, or else that of a copy
    published: str | None
    is_copy: bool
    language: str
    notes: list[str]


@dataclass
class Line:
    """A sentence with its sources. One that a model wrote has the `quotations` that it rests on."""

    text: str
    sources: list[Reference]
    day: str | None = None  # where it needs one
    quotations: list[tuple[Citation, Reference]] = field(default_factory=list)


@dataclass
class Card:
    """`language` is that of its lines, and `own_language` that of its articles and keyphrases."""

    headline: Headline
    lines: list[Line]
    sources: list[Reference]
    articles: int
    unlisted: int  # articles that are not among `sources`
    outlets: list[str]
    newest: str | None
    keyphrases: list[str]
    language: str
    own_language: str
    untranslated: bool
    model: str | None  # that wrote its lines

    @property
    def languages(self) -> list[str]:
        """Those of its sources, in their order."""
        return list(dict.fromkeys(source.language for source in self.sources))

    @property
    def notes(self) -> list[str]:
        """As those of its headline, but for the whole card."""
        return replace(self.headline, is_written=self.headline.is_written or self.model is not None).notes

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


def headline_of(row: Summary) -> Headline:
    """The written headline if there is one. A row that is no story goes by its title or its group."""
    if isinstance(row, Story):
        link = _links(row).get(source_of_headline(row).id) if row.documents else None
        own = Headline(cut_short(row.headline), row.language, link, row.kind)
    else:
        alone = len(row.documents) == 1 and row.documents[0].id == row.group
        own = Headline((row.documents[0].title if alone else None) or row.group, row.language, None)
    if row.written and row.written.headline:
        text = cut_short(plain(row.written.headline))
        return Headline(text, row.written.language, own.link, own.kind, is_written=True)
    return own


def card_of(row: Summary, spans_days: bool = False) -> Card:
    """A row's card. Its sources are numbered in the order in which they are cited.

    In a card that `spans_days`, each day's sentences are dated. In others, only those that would mislead.
    """
    written = row.written if row.written and row.written.sentences else None
    newest = max((document.published for document in row.documents if document.published), default=None)
    lines, references = _written_lines(row, written) if written else _quoted_lines(row, newest, spans_days)
    own = [references[each.id] for each in row.documents if each.id in references]
    outlets = [each.outlet for each in sorted(own, key=lambda each: each.number)]
    language = written.language if written else row.language
    return Card(
        headline=headline_of(row),
        lines=lines,
        sources=list(references.values()),
        articles=len(row.documents),
        unlisted=len(row.documents) - len(own),
        outlets=list(dict.fromkeys(filter(None, [*outlets, *map(_outlet, row.documents)]))),
        newest=newest,
        keyphrases=[phrase.text for phrase in row.keyphrases[:_KEYPHRASES]],
        language=language,
        own_language=row.language,
        untranslated=isinstance(row, Story) and row.untranslated and language == row.language,
        model=written.model if written else None,
    )


def _quoted_lines(
    row: Summary, newest: str | None, spans_days: bool
) -> tuple[list[Line], dict[str, Reference]]:
    by_id = {document.id: document for document in row.documents}
    references = _references(row, [(by_id[each.doc_id], each.text) for each in row.sentences])
    lines = [Line(" ".join(each.text.split()), [references[each.doc_id]]) for each in row.sentences]
    days = [(line.sources[0].published or "")[:10] or None for line in lines]
    for line, sentence, day, next_day in zip_longest(lines, row.sentences, days, days[1:]):
        if day != next_day if spans_days else _would_mislead(line, row.language, newest):
            line.day = day
        # The last sentence may have been cut to the budget, and must not look whole.
        if isinstance(row, Story) and (line is not lines[-1] or sentence.index < 0):
            line.text = with_full_stop(line.text, language_for(row.language))
    return lines, references


def _written_lines(row: Summary, written: Written) -> tuple[list[Line], dict[str, Reference]]:
    by_id = {document.id: document for document in row.documents}

    def source_of(cited: Citation) -> Source:
        """It may be an article of a folded story or of an earlier night, where its id meant another."""
        if (own := by_id.get(cited.doc_id)) and cited.url in (None, own.url):
            return own
        return Source(repr((cited.doc_id, cited.url)), None, cited.url, cited.source, language=cited.language)

    cited = [citation for sentence in written.sentences for citation in sentence.sources]
    references = _references(row, [(source_of(each), each.text) for each in cited])
    lines = []
    for sentence in written.sentences:
        quotations = [(each, references[source_of(each).id]) for each in sentence.sources]
        sources = {reference.number: reference for _, reference in quotations}
        lines.append(Line(plain(sentence.text), list(sources.values()), quotations=quotations))
    return lines, references


def _references(row: Summary, quoted: list[tuple[Source, str]]) -> dict[str, Reference]:
    """By id. `quoted` has each quotation's article and text."""
    openings = {source.id: text for source, text in reversed(quoted)}
    cited = {source.id: source for source, _ in quoted}
    if isinstance(row, Story) and row.documents:
        headed = source_of_headline(row)
        cited.setdefault(headed.id, headed)
    listed = _listed(list(cited.values()), [each for each in row.documents if each.id not in cited])
    links = _links(row)
    return {
        document.id: Reference(
            number,
            _title(document, openings.get(document.id)),
            _outlet(document),
            links.get(document.id) or web_address(document.url),
            document.published,
            is_copy=document.duplicate_of is not None,
            language=document.language or row.language,
            notes=notes_of_kind(document.kind),
        )
        for number, document in enumerate(listed, 1)
    }


def _links(row: Summary) -> dict[str | None, str]:
    """Each article's own address, or else that of its first copy."""
    linked = [(each, link) for each in reversed(row.documents) if (link := web_address(each.url))]
    return {each.duplicate_of: link for each, link in linked} | {each.id: link for each, link in linked}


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


def _title(document: Source, quoted: str | None) -> str | None:
    """An id may be a hash, so an article with no title goes by its words or its address."""
    if document.title and document.title.strip():
        return cut_short(document.title)
    if quoted:
        return f"“{cut_short(' '.join(quoted.split()), _OPENING)}”"
    if link := web_address(document.url):
        return cut_short(link.partition("://")[2], _OPENING)
    return None


def _would_mislead(line: Line, language: str, newest: str | None) -> bool:
    """Whether its "today" would be taken for the day of the story's newest article."""
    if not (published := line.sources[0].published) or not newest:
        return False
    return misleads(Claim(line.text, language), *map(datetime.fromisoformat, (published, newest)))


def _outlet(document: Source) -> str | None:
    outlet = outlet_of(document)
    return outlet and short_name(outlet)
