"""Invented articles whose likeness is known: each topic has twenty made-up words of its own."""

import json
import random
from pathlib import Path

from beamsum.core.methods import Options
from beamsum.core.stages import split_document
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
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]
