"""What one night leaves for the next, as rows of JSON. docs/stories.md describes them.

Every later release must read these rows, so they hold plain words and the hashes of `_wording`, never terms.
"""

from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Any

from beamsum.core.stories._vocabulary import Vocabulary
from beamsum.core.stories._wording import Wording

STATE_VERSION = 1


@dataclass
class SeenArticle:
    """`age` counts the nights since it was last in the input. `names` are hashes of its id and address."""

    age: int
    names: list[int]
    fingerprint: bytes
    wording: Wording


@dataclass
class ToldStory:
    """`age` counts the nights since its last article. `told` pairs each sentence with its article's name."""

    age: int
    id: str
    size: int
    day: float | None
    words: Vocabulary
    told: list[tuple[str, int]]


def to_row(memory: SeenArticle | ToldStory) -> dict[str, Any]:
    if isinstance(memory, ToldStory):
        row = {"kind": "story", **vars(memory)}
        row["said"] = row.pop("told")
        return row
    fingerprint, wording = (b64encode(data).decode() for data in (memory.fingerprint, memory.wording.bits))
    return {"kind": "article", **vars(memory), "fingerprint": fingerprint, "wording": wording}


def from_row(row: dict[str, Any]) -> SeenArticle | ToldStory:
    """Last night's row, one night older."""
    age = row["age"] + 1
    if row["kind"] == "article":
        return SeenArticle(
            age, row["names"], b64decode(row["fingerprint"]), Wording(b64decode(row["wording"]))
        )
    told = [(text, name) for text, name in row["said"]]
    return ToldStory(age, row["id"], row["size"], row["day"], row["words"], told)
