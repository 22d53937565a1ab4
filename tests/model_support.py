"""Invented news in two languages, and a toy model that knows its words. tests/model has the real one."""

import json
import re
import zlib

import numpy as np
from digest_support import Night

# Words that mean the same. Any other long word means only itself.
SAME = """
    ferry bac | engine moteur motor | failed panne broke | stopped immobilisé halted | island île |
    passengers passagers | tug remorqueur | towed remorqué | harbour port | library bibliothèque |
    reopen rouvrira | roof toit | storm tempête | repairs réparations | regulator watchdog |
    takeover purchase | approved cleared | inquiry probe
"""
CONCEPTS = {word: kind.split()[0] for kind in SAME.split("|") for word in kind.split()}


def toy_model(texts):
    vectors = np.zeros((len(texts), 256))
    for vector, text in zip(vectors, texts, strict=True):
        for word in re.findall(r"\w+", text.lower()):
            if word in CONCEPTS or len(word) > 5:
                seed = zlib.crc32(CONCEPTS.get(word, word).encode())
                vector += np.random.default_rng(seed).normal(size=len(vector))
    return vectors


def report(id, title, text, day=2, hour=8):
    published = f"2026-03-{day:02}T{hour:02}:00:00Z"
    return {"id": id, "title": title, "text": text, "published": published, "url": f"https://{id}.example/"}


FERRY = report(
    "ferry",
    "Island ferry stopped",
    "The island ferry Marigold was stopped when its engine failed. A tug towed its passengers to harbour.",
)
FERRY_FR = report(
    "bac",
    "Le bac de l'île immobilisé",
    "Le bac Marigold de l'île est immobilisé par une panne de son moteur. "
    "Un remorqueur a remorqué les passagers vers le port.",
    hour=9,
)
LIBRARY_FR = report(
    "toit",
    "La bibliothèque rouvrira",
    "La bibliothèque de la ville rouvrira après les réparations de son toit, arraché par une tempête.",
)


def digest(new_pipeline, folder, records, **options):
    """Runs a night in a pipeline, since the command cannot be given a function."""
    from beamsum.transforms import Digest, ReadDocuments, WriteDigest

    (source := folder.with_suffix(".jsonl")).write_text("\n".join(map(json.dumps, records)))
    with new_pipeline() as p:
        _ = p | ReadDocuments(source) | Digest(**options) | WriteDigest(folder)
    return Night(folder)


def stories_of(night):
    return sorted(sorted(each["id"] for each in row["documents"]) for row in night.rows)


def warnings_of(night):
    return json.loads((night.folder / "_manifest.json").read_text())["warnings"]
