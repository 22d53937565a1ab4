"""Times one of the two steps of a digest that a single worker does, for digest_scale.py.

python benchmarks/digest_planning.py copies|stories FOLDER

The records are those of real steps on grown articles. To reach a million, they are written several times,
each time with other hashes for all their words, so that the copies have nothing in common.
"""

import json
import marshal
import resource
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from beamsum.core import news
from beamsum.core.news._copies import FINGERPRINT, fingerprint
from beamsum.core.news._tables import uid_of
from beamsum.core.news._vectors import VECTOR, article_terms
from beamsum.core.numerics import opens_run
from beamsum.core.summary import Options, batches_of, split_documents
from beamsum.schemas import Document


def write_records(source: Path, copies: int, folder: Path) -> int:
    """Writes the files `copies` and `stories`, and gives the number of articles in each."""
    prints, terms, articles = [], [], map(json.loads, source.read_bytes().splitlines())
    documents = (Document(each["id"], each["text"], each.get("title")) for each in articles)
    for batch in batches_of(documents, lambda document: len(document.text)):
        for article in map(news.lead_article, split_documents(batch, Options())):
            prints.append(fingerprint(article.document, news.words_in(article.document.text)))
            terms.append(article_terms(article, uid_of(article.document)))
    frequencies = news.as_frequencies(news.add_up(news.once_each(each.counted()) for each in terms))
    vectors = [news.article_vector(each, frequencies) for each in terms]
    edges = _edges_by_uid(vectors)
    draw = np.random.default_rng(0)
    with (folder / "copies").open("wb") as signatures, (folder / "stories").open("wb") as records:
        for _ in range(copies):
            salt = draw.integers(1 << 62)
            own_prints = np.frombuffer(b"".join(prints), FINGERPRINT).copy()
            own_prints["uid"] ^= salt
            own_prints["signature"] ^= draw.integers(
                256, size=own_prints["signature"].shape[1], dtype=np.uint8
            )
            for each in own_prints:
                marshal.dump(news.signature_of(each.tobytes(), [], is_remembered=False), signatures)
            for vector in np.frombuffer(b"".join(vectors), VECTOR).copy():
                own = edges.get(int(vector["uid"]), np.empty(0, news.EDGE)).copy()
                own["a"], own["b"], vector["uid"] = own["a"] ^ salt, own["b"] ^ salt, vector["uid"] ^ salt
                vector["terms"] ^= np.uint32(salt >> 30)
                marshal.dump((vector.tobytes(), news.as_neighbours(own)), records)
    return copies * len(vectors)


def _edges_by_uid(vectors: list[bytes]) -> dict:
    sharers = news.shared_terms(news.add_up(news.once_each(news.keys_of(each)) for each in vectors))
    blocks = defaultdict(list)
    for vector in vectors:
        for block in news.blocks_of(vector, sharers):
            blocks[block].append(vector)
    edges = news.link_similar(blocks.values(), news.STORY_SIMILARITY)
    return {int(own["a"][0]): own for own in np.split(edges, opens_run(edges["a"]).nonzero()[0])[1:]}


def _read(path: Path) -> Iterator:
    with path.open("rb") as stream:
        while stream.peek(1):
            yield marshal.load(stream)


if __name__ == "__main__":
    records, started = _read(Path(sys.argv[2], sys.argv[1])), time.process_time()
    is_copies = sys.argv[1] == "copies"
    for _ in news.label_copies(records) if is_copies else news.plan_stories(records, news.STORY_SIMILARITY):
        pass
    print(
        json.dumps([time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024])
    )
