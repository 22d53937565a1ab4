"""A summary as every page shows it: sentences that cite a numbered list of sources."""

from dataclasses import dataclass
from datetime import datetime

from beamsum.core.briefing import misleads
from beamsum.core.claims import Claim
from beamsum.core.records import outlet_of
from beamsum.schemas import Source, Summary
from beamsum.transforms.pages._render import cut_short, web_address

_LISTED_SOURCES = 25  # and every source that is cited; the rows have them all
_KEYPHRASES = 5


@dataclass
class Citation:
    number: int
    title: str
    outlet: str | None
    link: str | None
    published: str | None
    is_copy: bool


@dataclass
class Card:
    sentences: list[tuple[str, Citation, str | None]]  # each with its day, where its "today" needs one
    sources: list[Citation]
    articles: int
    outlets: list[str]
    newest: str | None
    keyphrases: list[str]
    language: str


def card_of(row: Summary) -> Card:
    """Sources are numbered in the order in which they are cited."""
    by_id = {document.id: document for document in row.documents}
    cited = dict.fromkeys(sentence.doc_id for sentence in row.sentences)
    listed = [by_id[id] for id in cited | dict.fromkeys(by_id)][: max(len(cited), _LISTED_SOURCES)]
    citations = {
        document.id: Citation(
            number,
            cut_short(document.title or document.id),
            _outlet(document),
            web_address(document.url),
            document.published,
            is_copy=document.duplicate_of is not None,
        )
        for number, document in enumerate(listed, 1)
    }
    newest = max((document.published for document in row.documents if document.published), default=None)
    cited_texts = [(" ".join(each.text.split()), citations[each.doc_id]) for each in row.sentences]
    return Card(
        sentences=[
            (text, source, _day_needed(text, row.language, source.published, newest))
            for text, source in cited_texts
        ],
        sources=list(citations.values()),
        articles=len(row.documents),
        outlets=list(dict.fromkeys(filter(None, map(_outlet, listed + row.documents)))),
        newest=newest,
        keyphrases=[phrase.text for phrase in row.keyphrases[:_KEYPHRASES]],
        language=row.language,
    )


def _day_needed(text: str, language: str, written: str | None, newest: str | None) -> str | None:
    """The day of a sentence that would mislead under the date of the story's newest article."""
    if not written or not newest:
        return None
    times = datetime.fromisoformat(written), datetime.fromisoformat(newest)
    return written[:10] if misleads(Claim(text, language), *times) else None


def _outlet(document: Source) -> str | None:
    outlet = outlet_of(document)
    return outlet and cut_short(outlet)
