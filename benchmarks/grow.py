"""Grows a corpus to any number of articles, for measuring time and memory.

The corpus is repeated, and each repeat trades its content words for others that are about as common.
So a repeat has the corpus's sentence shapes and word statistics, but is no copy and tells other stories.
"""

import gzip
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

Row = dict[str, Any]

_LONG_WORD = re.compile(r"([a-zA-Z]{4,})")
_FUNCTION_WORD_SHARE = 0.4  # a word that more than this share of the groups use is left in place


def write_grown(corpus: Path, articles: int, path: Path) -> None:
    """Writes so many articles as JSON lines. The corpus must be in the Latin alphabet."""
    with gzip.open(corpus / "documents.jsonl.gz", "rt", encoding="utf-8") as lines:
        documents = [json.loads(line) for line in lines]
    with path.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(row) + "\n" for row in islice(_repeats(documents), articles))


def _repeats(documents: list[Row]) -> Iterator[Row]:
    classes = _equally_common_words(documents)
    for repeat in count():
        trades = _trades(classes, random.Random(repeat)) if repeat else {}
        for document in documents:
            yield {
                "id": f"{document['id']}#{repeat}",
                "group": f"{document['group']}#{repeat}",
                "published": document.get("published"),
                "title": _reworded(document.get("title") or "", trades),
                "text": _reworded(document["text"], trades),
            }


def _equally_common_words(documents: list[Row]) -> list[list[str]]:
    """The content words, in classes whose counts lie within a factor of two."""
    uses: Counter[str] = Counter()
    groups_using = defaultdict(set)
    for document in documents:
        for word in _LONG_WORD.findall(document["text"].lower()):
            uses[word] += 1
            groups_using[word].add(document["group"])
    most_groups = max(1, _FUNCTION_WORD_SHARE * len({document["group"] for document in documents}))
    classes = defaultdict(list)
    for word, times in uses.items():
        if len(groups_using[word]) <= most_groups:
            classes[times.bit_length()].append(word)
    return list(classes.values())


def _trades(classes: list[list[str]], rng: random.Random) -> dict[str, str]:
    trades = {}
    for words in classes:
        for old, new in zip(words, rng.sample(words, len(words)), strict=True):
            trades[old], trades[old.capitalize()] = new, new.capitalize()
    return trades


def _reworded(text: str, trades: dict[str, str]) -> str:
    return "".join(trades.get(piece, piece) for piece in _LONG_WORD.split(text))
