"""Measures how well `relevance` tells the texts of a query's own topic from those of other topics.

It needs the real corpora duc2006, qmsum_queries and multiling2011. See docs/measurements.md.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from corpora import VARIABLE, add_corpora_argument
from quality_runs import read
from scipy.stats import mannwhitneyu

from beamsum.core import summarize_many

THRESHOLDS = (0.1, 0.2, 0.3, 0.5)
_PASSAGE_WORDS = 100
_TEXTS = 10  # for each query: so many of its own topic, and so many of others

Trial = tuple[str, list[str], list[str]]  # a query, its own texts, and others


def news(corpora: Path, query_field: str, part: Callable[[str], str]) -> Iterator[Trial]:
    """Each topic of DUC 2006 against its own articles and those of the other topics."""
    texts = defaultdict(list)
    for row in read(corpora / "duc2006/documents.jsonl.gz"):
        texts[row["group"]].append(part(row["text"]))
    chance = random.Random(0)
    for row in read(corpora / "duc2006/references.jsonl.gz"):
        others = [text for group, each in texts.items() if group != row["group"] for text in each]
        yield row[query_field], chance.sample(texts[row["group"]], _TEXTS), chance.sample(others, _TEXTS)


def meetings(corpora: Path) -> Iterator[Trial]:
    """Each question of QMSum against its own whole meeting and two others, which may be on its subject."""
    texts = {row["group"]: row["text"] for row in read(corpora / "qmsum_queries/documents.jsonl.gz")}
    chance = random.Random(0)
    for row in read(corpora / "qmsum_queries/references.jsonl.gz"):
        own = texts[row["group"]]
        yield row["query"], [own], chance.sample(sorted(set(texts.values()) - {own}), 2)


def headlines(corpora: Path, language: str) -> Iterator[Trial]:
    """Each MultiLing topic's first headline against its other articles and those of the other topics."""
    rows = read(corpora / f"multiling2011_{language}/documents.jsonl.gz")
    chance = random.Random(0)
    for group in sorted({row["group"] for row in rows}):
        first, *own = (row for row in rows if row["group"] == group)
        others = [row["text"] for row in rows if row["group"] != group]
        yield first["title"], [row["text"] for row in own], chance.sample(others, _TEXTS)


def passage(text: str) -> str:
    """The words in the middle of an article, cut as a retriever's chunks are. They may be off its topic."""
    words = text.split()
    start = max(len(words) - _PASSAGE_WORDS, 0) // 2
    return " ".join(words[start : start + _PASSAGE_WORDS])


def table_row(name: str, trials: Iterator[Trial], model: Any) -> str:
    """The AUC is over all queries together, so it is high only if rows are comparable between queries."""
    own: list[float] = []
    others: list[float] = []
    for query, *texts in trials:
        for scores, each in zip((own, others), texts, strict=True):
            rows = summarize_many(each, query=query, keyphrases=0, model=model)
            scores += [row.relevance or 0.0 for row in rows if row]
    auc = mannwhitneyu(own, others).statistic / (len(own) * len(others))
    kept = [
        " / ".join(f"{np.mean(np.array(scores) >= least):.0%}" for scores in (own, others))
        for least in THRESHOLDS
    ]
    return f"| {name} | {len(own)} / {len(others)} | {auc:.2f} | {' | '.join(kept)} |"


def print_table(corpora: Path, model: Any) -> None:
    tasks = {
        "DUC 2006 title, article": news(corpora, "topic_title", str),
        "DUC 2006 title, passage": news(corpora, "topic_title", passage),
        "DUC 2006 questions, article": news(corpora, "narrative", str),
        "DUC 2006 questions, passage": news(corpora, "narrative", passage),
        "QMSum question, whole meeting": meetings(corpora),
        **{f"MultiLing `{code}` headline, article": headlines(corpora, code) for code in ("fr", "cs", "hi")},
    }
    print(
        f"| Query, text | Own / other texts | AUC | {' | '.join(f'Kept at {each}' for each in THRESHOLDS)} |"
    )
    print("|---" * (3 + len(THRESHOLDS)) + "|")
    for name, trials in tasks.items():
        print(table_row(name, trials, model), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpora_argument(parser)
    parser.add_argument("--model", help="a sentence model's name or folder")
    args = parser.parse_args()
    if args.corpora is None:
        parser.error(f"give the folder of the real corpora, or set {VARIABLE}")
    print_table(args.corpora, args.model)


if __name__ == "__main__":
    main()
