"""Invented articles whose likeness is known: each topic has twenty made-up words of its own."""

import json
import random
from dataclasses import dataclass
from pathlib import Path

import pyarrow

from beamsum.core.summary import Options, split_document
from beamsum.schemas import Document

NEWS = Path(__file__).parents[1] / "examples" / "news"
FOOTER = (
    " The Evening Star is owned by its readers and depends on their generosity. Members enjoy puzzles,"
    " podcasts and invitations to evenings with our journalists. Independent journalism matters more than"
    " ever, so consider becoming a supporter from three pounds a month. Letters are welcome at the newsroom."
)


def words_of(topic):
    rng = random.Random(topic)
    return ["".join(rng.choices("bdfgklmnprtvz", k=3)).join(rng.choices("aou", k=2)) + "k" for _ in range(20)]


def text_on(*topics, seed, sentences=8):
    rng = random.Random(seed)
    words = [word for topic in topics for word in words_of(topic)]
    frame = "The {} {} {} have {} that {} {} {}."
    return " ".join(frame.format(*rng.sample(words, 7)) for _ in range(sentences))


def record_on(id, *topics):
    return {"id": id, "text": text_on(*topics, seed=id)}


def group_of(text, id="a", *, options=None, **fields):
    return split_document(Document(id, text, **fields), options or Options())


def read_lines(*paths):
    return [json.loads(line) for path in paths for line in pyarrow.input_stream(path).read().splitlines()]


@dataclass
class Night:
    folder: Path

    @property
    def rows(self):
        return sorted(self.table("summaries"), key=lambda row: row["rank"])

    @property
    def counts(self):
        counts = json.loads((self.folder / "_manifest.json").read_text())["counts"]
        return [counts[name] for name in ("read", "used", "rejected", "filtered", "seen")]

    def table(self, name):
        return read_lines(*(self.folder / name).glob("*.jsonl*"))

    def story(self, id):
        """The row that lists an article, if any does."""
        rows = [row for row in self.rows if id in [each["id"] for each in row["documents"]]]
        assert len(rows) <= 1
        return rows[0] if rows else None

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}
