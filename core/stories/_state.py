"""What one night leaves for the next, as rows of JSON. docs/stories.md describes them.

Every later release must read these rows, so they hold plain words and the hashes of `_wording`, never terms.
A row of an earlier version may lack the fields that have a default here.
"""

from base64 import b64decode, b64encode
from dataclasses import asdict, dataclass, field
from itertools import zip_longest
from typing import Any

from beamsum.core.stories._vocabulary import Vocabulary
from beamsum.core.stories._wording import Wording
from beamsum.schemas import TimelineEntry

STATE_VERSION = 4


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
    fingerprint: bytes
    wording: Wording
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
    size: int
    day: float | None
    words: Vocabulary
    told: list[Told]
    lead: Excerpt | None = None  # of its latest article
    unshown: list[Excerpt] = field(default_factory=list)  # the gist of nights on which no page had it
    first_seen: str | None = None
    timeline: list[TimelineEntry] = field(default_factory=list)
    model: str | None = None  # that made its sense
    sense: bytes = b""


def to_row(memory: SeenArticle | ToldStory) -> dict[str, Any]:
    """The row of the state for an article or a story."""
    row = vars(memory) | {"lead": memory.lead and vars(memory.lead)}
    if isinstance(memory, SeenArticle):
        binary = {"fingerprint": memory.fingerprint, "wording": memory.wording.bits, "gists": memory.gists}
        return {"kind": "article", **row, **{name: b64encode(data).decode() for name, data in binary.items()}}
    del row["told"]
    return {
        "kind": "story",
        **row,
        "said": [(each.text, each.article) for each in memory.told],
        "said_at": [each.time for each in memory.told],
        "unshown": [vars(each) for each in memory.unshown],
        "timeline": [asdict(each) for each in memory.timeline],
        "sense": b64encode(memory.sense).decode(),
    }


def from_row(row: dict[str, Any]) -> SeenArticle | ToldStory:
    """Last night's row, of any version, one night older."""
    age, lead = row["age"] + 1, Excerpt(**row["lead"]) if row.get("lead") else None
    if row["kind"] == "article":
        fingerprint, bits, gists = (
            b64decode(row.get(name, "")) for name in ("fingerprint", "wording", "gists")
        )
        return SeenArticle(age, row["names"], fingerprint, Wording(bits), gists, lead, row.get("ending", ""))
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
        sense=b64decode(row.get("sense", "")),
    )


def unshown_in(row: dict[str, Any]) -> list[Excerpt]:
    """What a story's row has that no page has shown."""
    return [Excerpt(**each) for each in row.get("unshown", ())]


def after_showing(row: dict[str, Any], shown: set[str]) -> dict[str, Any]:
    """A row of tonight's state, once the stories with these ids are on the pages."""
    return row | {"unshown": []} if row.get("id") in shown else row
