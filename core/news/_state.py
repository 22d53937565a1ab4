"""What one night leaves for the next, as rows of JSON, with its excerpts and timelines.

Every later release must read these rows, so they hold plain words and the hashes of `_copies`, never terms.
A row of an earlier version may lack the fields that have a default here:

    version 2 added   `lead`, `gists`, `ending`, `said_at` and `unshown`
    version 3 added   `first_seen`, `timeline`, `model` and `sense`
    version 4         has the same rows, compressed with zstd
"""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import zip_longest
from typing import Any

from beamsum.core.inputs import outlet_of, time_of
from beamsum.core.news._vectors import Vocabulary
from beamsum.core.text import Article, split_dateline
from beamsum.schemas import Document, Source, Story, TimelineEntry

STATE_VERSION = 4

_IN_BASE64 = ("fingerprint", "wording", "gists")
_LONGEST = 600  # characters of any one value, so that one huge title cannot swell the state
_MOST_NIGHTS = 30  # that a timeline keeps: the first, and the latest


@dataclass
class Excerpt:
    """One sentence, with what is needed to cite its article and to tell that article from others."""

    text: str
    id: str
    title: str | None
    url: str | None
    outlet: str | None
    time: str | None
    language: str


@dataclass
class SeenArticle:
    """An article that was in the input within the last few nights."""

    age: int  # nights since it was last there
    names: list[int]  # hashes of its id and address
    fingerprint: bytes  # its MinHash
    wording: bytes  # a Bloom filter, which misses one change of a word in 800 at worst
    gists: bytes = b""  # a hash of each sentence's gist, in four bytes
    lead: Excerpt | None = None  # its first sentence of prose
    ending: str = ""  # and its last


@dataclass
class Told:
    """A sentence of an earlier summary, with a hash of its article's name, and that article's time."""

    text: str
    article: int
    time: str | None = None


@dataclass
class ToldStory:
    """A story that had an article within the last few nights."""

    age: int  # nights since its last article
    id: str
    size: int  # its number of articles
    day: float | None  # of its latest article, from 1970
    words: Vocabulary  # its strongest, by language and with weights
    told: list[Told]
    lead: Excerpt | None = None  # of its latest article
    unshown: list[Excerpt] = field(default_factory=list)  # the gist of nights on which no page had it
    first_seen: str | None = None
    timeline: list[TimelineEntry] = field(default_factory=list)
    model: str | None = None  # that made its embedding
    embedding: bytes = b""


def to_row(memory: SeenArticle | ToldStory) -> dict[str, Any]:
    """The row of the state for an article or a story."""
    row: dict[str, Any] = vars(memory) | {"lead": memory.lead and vars(memory.lead)}
    if isinstance(memory, SeenArticle):
        return {"kind": "article", **row, **{name: b64encode(row[name]).decode() for name in _IN_BASE64}}
    del row["told"], row["embedding"]
    return {
        "kind": "story",
        **row,
        "said": [(each.text, each.article) for each in memory.told],
        "said_at": [each.time for each in memory.told],
        "unshown": [vars(each) for each in memory.unshown],
        "timeline": [asdict(each) for each in memory.timeline],
        "sense": b64encode(memory.embedding).decode(),
    }


def from_row(row: dict[str, Any]) -> SeenArticle | ToldStory:
    """Last night's row, of any version, one night older."""
    age, lead = row["age"] + 1, Excerpt(**row["lead"]) if row.get("lead") else None
    if row["kind"] == "article":
        fingerprint, wording, gists = (b64decode(row.get(name, "")) for name in _IN_BASE64)
        return SeenArticle(age, row["names"], fingerprint, wording, gists, lead, row.get("ending", ""))
    told = [Told(text, name, time) for (text, name), time in zip_longest(row["said"], row.get("said_at", ()))]
    return ToldStory(
        age=age,
        id=row["id"],
        size=row["size"],
        day=row["day"],
        words=row["words"],
        told=told,
        lead=lead,
        unshown=unshown_in(row),
        first_seen=row.get("first_seen"),
        timeline=[TimelineEntry(**each) for each in row.get("timeline", ())],
        model=row.get("model"),
        embedding=b64decode(row.get("sense", "")),
    )


def unshown_in(row: dict[str, Any]) -> list[Excerpt]:
    """What a story's row has that no page has shown."""
    return [Excerpt(**each) for each in row.get("unshown", ())]


def after_showing(row: dict[str, Any], shown: set[str]) -> dict[str, Any]:
    """A row of tonight's state, once the stories with these ids are on the pages."""
    return row | {"unshown": []} if row.get("id") in shown else row


def lead_of(article: Article) -> Excerpt:
    """Its first sentence of prose, with its dateline if that names a place."""
    first = article.prose()[0]
    text = article.sentence(first)
    if first:
        dated = f"{article.sentence(first - 1)} {text}"
        place, rest = split_dateline(dated)
        text = dated if place and rest == text else text
    return excerpt_of(article.document, text, article.language)


def excerpt_of(document: Document | Source, sentence: str, language: str) -> Excerpt:
    """A sentence of this document."""
    time = time_of(document) if isinstance(document, Document) else document.published
    title, outlet = (text and shortened(text) for text in (document.title, outlet_of(document)))
    url = document.url if len(document.url or "") <= _LONGEST else None
    return Excerpt(shortened(sentence), shortened(document.id), title, url, outlet, time, language)


def shortened(text: str) -> str:
    """On one line, and of a bounded length."""
    return " ".join(text[:_LONGEST].split()) + ("…" if len(text) > _LONGEST else "")


def entry_of(row: Story, night: int, date: str | None) -> TimelineEntry:
    """What a story's row leaves for its timeline."""
    id, text = next(((each.doc_id, each.text) for each in row.sentences), (row.headline_doc_id, ""))
    lead = excerpt_of(next(each for each in row.documents if each.id == id), text, row.language)
    return TimelineEntry(
        date=date,
        night=night,
        story=row.group,
        headline=shortened(row.headline),
        lead=lead.text,
        doc_id=lead.id,
        url=lead.url,
        source=lead.outlet,
        language=row.language,
    )


def joined(timelines: Iterable[list[TimelineEntry]]) -> list[TimelineEntry]:
    """Timelines as one, oldest first. Of two entries for one story and night, the later given is kept."""
    entries = {(each.date or "", each.night, each.story): each for timeline in timelines for each in timeline}
    ordered = sorted(entries.values(), key=lambda each: (each.night, each.date or "", each.story))
    return ordered[:1] + ordered[1:][1 - _MOST_NIGHTS :]


def marked_outdated(timeline: list[TimelineEntry], leads: set[str]) -> list[TimelineEntry]:
    """The timeline with a mark on each entry that has one of these leads."""
    return [replace(entry, outdated=True) if entry.lead in leads else entry for entry in timeline]


def first_seen_of(earlier: list[ToldStory], night: str | None) -> str | None:
    """When the oldest of the stories that go on as one was first told, which for a new one is tonight."""
    return min(filter(None, (*map(_first_seen, earlier), night)), default=None)


def _first_seen(story: ToldStory) -> str | None:
    """State before version 3 has no such time, so the earliest date that it does have stands for it."""
    if story.first_seen or story.timeline:
        return story.first_seen
    dates = [each.time for each in story.told if each.time]
    if story.day is not None:
        day = datetime.fromtimestamp(0, UTC) + timedelta(days=story.day)
        dates = dates or [f"{day.date().isoformat()}T00:00:00Z"]
    return min(dates, default=None)


def after_citing(row: dict[str, Any], cited: Mapping[str, list[Told]]) -> dict[str, Any]:
    """A row of tonight's state, with the sentences that a writer has drawn on for its story."""
    said = {text for text, _ in row["said"]} if row.get("id") in cited else set()
    more = [each for each in cited.get(row.get("id", ""), ()) if each.text not in said]
    if not more:
        return row
    return row | {
        "said": [*row["said"], *((each.text, each.article) for each in more)],
        "said_at": [*row["said_at"], *(each.time for each in more)],
    }
