"""Measures the figures of docs/measurements.md by running the `beamsum digest` command.

python benchmarks/digest.py [CORPORA] [--only SECTION ...]

With no corpora, it runs on invented stand-ins. digest_scale.py measures time and memory.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from corpora import add_corpora_argument, corpora_or_invented
from quality_runs import read

from beamsum.core.evaluation import b_cubed


@dataclass
class Run:
    folder: Path
    rows: list[dict]
    counts: dict[str, int]
    reasons: dict[str, int]


def digest(source: Path | list[dict], output: Path, *flags: str | Path) -> Run:
    if isinstance(source, list):
        lines = "".join(json.dumps(record) + "\n" for record in source)
        (source := output.with_suffix(".jsonl")).write_text(lines)
    command = [sys.executable, "-m", "beamsum.pipelines", "digest", "--input", source, "--output", output]
    subprocess.run([*command, *flags], check=True)
    manifest = json.loads((output / "_manifest.json").read_text())
    shards = sorted((output / "summaries").glob("*.jsonl"))
    rows = [json.loads(line) for shard in shards for line in shard.read_bytes().splitlines()]
    return Run(output, rows, manifest["counts"], manifest["reject_reasons"])


def documents_of(corpora: Path, name: str) -> list[dict]:
    return read(corpora / name / "documents.jsonl.gz")


def by_group(documents: list[dict]) -> list[list[dict]]:
    groups = defaultdict(list)
    for document in documents:
        groups[document["group"]].append(document)
    return list(groups.values())


def story_of(rows: list[dict]) -> dict[str, str]:
    return {document["id"]: row["group"] for row in rows for document in row["documents"]}


def scores(documents: list[dict], rows: list[dict]) -> str:
    found = story_of(rows)
    sizes = Counter(found.values())
    places = {id: (story, sizes[story]) for id, story in found.items()}
    totals = Counter()
    for group in by_group(documents):
        for name, mean in b_cubed([places.get(document["id"]) for document in group]).items():
            totals[name] += 100 * mean * len(group) / len(documents)
    precision, recall = totals["stories_precision"], totals["stories_recall"]
    f1 = 2 * precision * recall / (precision + recall)
    return f"B-cubed precision {precision:.1f}, recall {recall:.1f}, F1 {f1:.1f}"


def stories(args: argparse.Namespace, scratch: Path) -> None:
    feeds = {name: documents_of(args.corpora, name) for name in ("news_stories", "multinews")}
    rng = random.Random(0)
    groups = by_group(feeds["news_stories"] + feeds["multinews"])
    feeds["thinned"] = [
        each for group in groups for each in rng.sample(group, min(len(group), rng.choice([1, 1, 1, 2, 3])))
    ]
    feeds["teasers"] = [
        each | {"text": " ".join(each["text"].split()[:50])} for each in feeds["news_stories"]
    ]
    for language in ("en", "fr", "cs", "hi"):
        feeds[f"multiling2011_{language}"] = documents_of(args.corpora, f"multiling2011_{language}")
    for name, documents in feeds.items():
        print(
            f"{name}, {len(documents)} articles: {scores(documents, digest(documents, scratch / name).rows)}"
        )


def copies(args: argparse.Namespace, scratch: Path) -> None:
    documents = documents_of(args.corpora, "bbc")
    run = digest(documents, scratch / "bbc")
    marked = {each["id"] for row in run.rows for each in row["documents"] if each["duplicate_of"]}
    repeats = len(documents) - len({each["text"] for each in documents})
    unmarked = [each["text"] for each in documents if each["id"] not in marked]
    missed = len(unmarked) - len(set(unmarked))
    sizes = sorted((len(row["documents"]) for row in run.rows), reverse=True)
    print(f"bbc: {repeats - missed} of {repeats} repeated texts marked, {len(marked)} copies in all")
    print(f"bbc: {len(sizes)} stories, {sizes.count(1)} of one article, the largest of {sizes[:3]}")


def entries_in(feed: Path) -> int:
    """Counted without beamsum's reader. A truncated JSON Feed has none."""
    if feed.suffix != ".json":
        return len(re.findall(rb"</(?:item|entry)>", feed.read_bytes()))
    try:
        return len(json.loads(feed.read_bytes())["items"])
    except ValueError:
        return 0


def feeds(args: argparse.Namespace, scratch: Path) -> None:
    folder = args.corpora / "feeds"
    records = folder / "news-please.jsonl.gz"
    first, *others = (path for path in sorted(folder.iterdir()) if path != records and path.suffix != ".md")
    run = digest(first, scratch / "feeds", "--input", *others)
    entries = sum(map(entries_in, (first, *others)))
    print(f"{1 + len(others)} feeds with {entries} entries: {run.counts}, rejects {run.reasons}")
    fields = "--id-field", "dId", "--date-field", "date_publish", "--source-field", "source_domain"
    print(f"news-please: {digest(records, scratch / 'news-please', *fields).counts}")


def nights(args: argparse.Namespace, scratch: Path) -> None:
    """Each story is dealt alternately into two nights, but every fifth goes wholly to the second."""
    documents = documents_of(args.corpora, "news_stories")
    groups = by_group(documents)
    late = groups[4::5]
    early = [group for group in groups if group not in late]
    one = [each | {"published": "2026-03-01T12:00:00Z"} for group in early for each in group[::2]]
    dealt = {each["id"] for each in one}
    two = [each | {"published": "2026-03-02T12:00:00Z"} for each in documents if each["id"] not in dealt]
    first = digest(one, scratch / "night-1")
    second = digest(two, scratch / "night-2", "--previous", first.folder)

    def main_story(group: list[dict], run: Run) -> str | None:
        found = story_of(run.rows)
        held = Counter(found[each["id"]] for each in group if each["id"] in found)
        return max(held, key=held.get, default=None)

    kept = [main_story(group, first) == main_story(group, second) for group in early if len(group) > 1]
    new = {row["group"] for row in second.rows if row["status"] == "new"}
    fresh = [main_story(group, second) in new for group in late]
    said = [
        {(row["group"], each["text"]) for row in run.rows for each in row["sentences"]}
        for run in (first, second)
    ]
    print(f"two nights: {sum(kept)} of {len(kept)} continuing stories keep their id")
    print(f"two nights: {sum(fresh)} of {len(fresh)} late stories are new")
    print(f"two nights: {scores(documents, first.rows + second.rows)}")
    print(f"two nights: {len(said[0] & said[1])} repeated sentences, {second.counts['seen']} articles seen")


def main() -> None:
    sections = {each.__name__: each for each in (stories, copies, feeds, nights)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_corpora_argument(parser)
    parser.add_argument("--only", nargs="+", choices=sections, default=list(sections))
    args = parser.parse_args()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with corpora_or_invented(args.corpora) as corpora:
        args.corpora = corpora
        for name in args.only:
            with tempfile.TemporaryDirectory() as scratch:
                sections[name](args, Path(scratch))


if __name__ == "__main__":
    main()
