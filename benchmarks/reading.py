"""Makes the blind sheet for the reading of docs/measurements.md, and counts a reader's labels.

python benchmarks/reading.py sheet CORPORA OUT --samples march spanish [--beside OTHER_BEAMSUM]
python benchmarks/reading.py count OUT

`sheet` writes OUT/sheet-N.md, and OUT/key.json, which no reader may see. An item has the versions of one
story in random order. Each reader writes OUT/labels-N.jsonl, with a line for each item and each edition:

    {"item": 7, "facts": 3, "A": {"told": 2, "defects": {"Repeat": "the words at fault"}}, "B": {...}}
    {"edition": 2, "again": 1, "not_news": 0}

The reader first lists the two or three facts that one most needs from the articles, and counts those that
each version has `told`. The question is then whether an editor could send it as it is, and one defect is
enough for no: False, Stale, Missing (the main event), Order, Repeat, Dangling (a name or a reference), Junk
or Headline. Of an edition's top ten, the reader counts those that tell a higher story's happening again, and
those that are not news.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from datetime import date, timedelta
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from quality_runs import Row


class Span(NamedTuple):
    """Mornings that are replayed in turn. Those before `first_read` only give the later ones a memory."""

    corpus: str
    first: date
    mornings: int
    flags: tuple[str, ...] = ("--html",)
    first_read: int = 1


SPANS = {
    "february": Span("nights_en", date(2023, 2, 6), 4),
    "march": Span("nights_en", date(2023, 3, 11), 4),
    "may": Span("nights_en", date(2023, 5, 16), 4),
    "november": Span("nights_en", date(2023, 11, 20), 4),
    "late-may": Span("nights_late", date(2023, 5, 23), 4),
    "late-november": Span("nights_late", date(2023, 11, 27), 4),
    "spanish": Span("nights_es", date(2025, 12, 17), 2),
    "spanish-late": Span("nights_es", date(2025, 12, 17), 4, first_read=2),
    "full-text": Span("nights_full", date(2020, 5, 8), 4, flags=()),
    "clean": Span("news_stories", date(2018, 2, 4), 3, flags=(), first_read=0),
}
CRAWL_FIELDS = ["--id-field", "dId", "--date-field", "date_publish", "--source-field", "source_domain"]
WHOLE_FEEDS = {
    "crawl": ("feeds/news-please.jsonl.gz", CRAWL_FIELDS),
    "bbc": ("bbc/documents.jsonl.gz", []),
    "french": ("multiling2011_fr/documents.jsonl.gz", []),
    "czech": ("multiling2011_cs/documents.jsonl.gz", []),
}
TOP_OF_A_NIGHT = 10
SHOWN_ARTICLES, WORDS_OF_CITED, WORDS_OF_OTHERS = 14, 200, 60
ITEMS_OF_A_SHEET = 30

Edition = list[Row]  # by rank


def edition_of(command: list[str], source: Path, output: Path, flags: list[str]) -> Edition:
    subprocess.run(
        [*command, "digest", "--input", source, "--output", output, "--keep-text", *flags], check=True
    )
    shards = (output / "summaries").glob("*.jsonl")
    rows = [json.loads(line) for shard in shards for line in shard.read_bytes().splitlines()]
    return sorted(rows, key=lambda row: row["rank"])


def editions_of(name: str, command: list[str], corpora: Path, scratch: Path) -> list[Edition]:
    if name in WHOLE_FEEDS:
        source, flags = WHOLE_FEEDS[name]
        return [edition_of(command, corpora / source, scratch, flags)]
    span, editions = SPANS[name], []
    for morning in range(span.mornings):
        night = span.first + timedelta(morning)
        window = ["--since", str(night - timedelta(3)), "--until", str(night)]
        flags = [*span.flags, *window, "--previous", str(scratch), "--allow-empty"]
        source = corpora / span.corpus / "documents.jsonl.gz"
        editions.append(edition_of(command, source, scratch / str(night), flags))
    return editions[span.first_read :]


def counterpart(row: Row, edition: Edition) -> Row | None:
    """The story of another version's edition that has most of this one's articles."""
    ids = {each["id"] for each in row["documents"]}
    shared, best = max(
        (sum(each["id"] in ids for each in other["documents"]), -other["rank"]) for other in edition
    )
    return edition[-best - 1] if shared else None


def as_read(row: Row) -> tuple[str, str]:
    """The headline and the text that a page shows."""
    written = row.get("written") or {}
    text = " ".join(each["text"] for each in written["sentences"]) if written else row["summary"]
    return written.get("headline") or row["headline"], text


def item_text(number: int, versions: list[Row]) -> str:
    lines = [f"# Item {number}"]
    for letter, (headline, text) in zip(ascii_uppercase, map(as_read, versions), strict=False):
        lines += [f"{letter} HEADLINE: {headline}", f"{letter} TEXT: {text}"]
    cited = {sentence["doc_id"] for row in versions for sentence in row["sentences"]}
    cited |= {row.get("headline_doc_id") for row in versions}
    written = (each for row in versions for each in (row.get("written") or {}).get("sentences", ()))
    quoted = {(source["doc_id"], source["text"]) for each in written for source in each["sources"]}
    articles = {each["id"]: each for row in versions for each in row["documents"] if not each["duplicate_of"]}
    by_time = sorted(articles.values(), key=lambda each: (each["published"] or "", each["id"]))
    cited |= {id for id, _ in quoted}
    for each in by_time:
        if each["id"] in cited or each in by_time[-SHOWN_ARTICLES:]:
            words = each["text"].split()[: WORDS_OF_CITED if each["id"] in cited else WORDS_OF_OTHERS]
            lines.append(f"- ARTICLE {(each['published'] or '')[:16]} | {each['title']} | {' '.join(words)}")
    lines += [f"- ALSO REPORTED: {text}" for id, text in sorted(quoted) if id not in articles]
    return "\n".join(lines) + "\n"


def edition_text(number: int, edition: Edition) -> str:
    lines = (
        f"{rank}. {' | '.join(as_read(row))[:260]}" for rank, row in enumerate(edition[:TOP_OF_A_NIGHT], 1)
    )
    return "\n".join([f"# Edition {number}", *lines]) + "\n"


def write_sheets(samples: dict[str, dict[str, list[Edition]]], output: Path) -> None:
    """`samples` has the editions of each sample and side. The first side's top stories are read."""
    shuffle, items, editions = random.Random(0).shuffle, [], []
    for name, sides in samples.items():
        for night in zip(*sides.values(), strict=True):
            editions += [(name, side, edition) for side, edition in zip(sides, night, strict=True)]
            for row in night[0][:TOP_OF_A_NIGHT]:
                found = zip(sides, [row, *(counterpart(row, other) for other in night[1:])], strict=True)
                items.append((name, [(side, version) for side, version in found if version]))
                shuffle(items[-1][1])
    shuffle(items)
    shuffle(editions)
    output.mkdir(parents=True, exist_ok=True)
    texts = [item_text(number, [row for _, row in versions]) for number, (_, versions) in enumerate(items)]
    for number, start in enumerate(range(0, len(texts), ITEMS_OF_A_SHEET), 1):
        (output / f"sheet-{number}.md").write_text("\n".join(texts[start : start + ITEMS_OF_A_SHEET]))
    (output / "sheet-0.md").write_text("\n".join(edition_text(n, each[2]) for n, each in enumerate(editions)))
    key = {
        "item": [[(name, side, as_read(row)[1]) for side, row in versions] for name, versions in items],
        "edition": [each[:2] for each in editions],
    }
    (output / "key.json").write_text(json.dumps(key))


def sheet(args: argparse.Namespace) -> None:
    commands = {"new": [sys.executable, "-m", "beamsum.pipelines"]} | (
        {"old": [args.beside]} if args.beside else {}
    )
    with tempfile.TemporaryDirectory() as scratch:
        samples = {
            name: {
                side: editions_of(name, command, args.corpora, Path(scratch, side, name))
                for side, command in commands.items()
            }
            for name in args.samples
        }
    write_sheets(samples, args.output)


def count(args: argparse.Namespace) -> None:
    key = json.loads((args.output / "key.json").read_text())
    files = sorted(args.output.glob("labels-*.jsonl"))
    labels = [json.loads(line) for file in files for line in file.read_text().splitlines() if line]
    if sorted(label["item"] for label in labels if "item" in label) != list(range(len(key["item"]))):
        sys.exit("The labels must have one line for each item.")
    stories, editions = defaultdict(list), defaultdict(Counter)
    for label in labels:
        if "edition" in label:
            name, side = key["edition"][label["edition"]]
            editions[name, side].update(editions=1, again=label["again"], not_news=label["not_news"])
            continue
        for letter, (name, side, text) in zip(ascii_uppercase, key["item"][label["item"]], strict=False):
            for sample in ("all", name):
                stories[sample, side].append(label[letter] | {"facts": label["facts"], "text": text})
    for (name, side), read in sorted(stories.items()):
        sendable = sum(not each["defects"] for each in read)
        told = sum(each["told"] for each in read) / sum(each["facts"] for each in read)
        defects = dict(Counter(defect for each in read for defect in each["defects"]).most_common())
        bare = sum(not each["text"] for each in read)
        print(
            f"{name}, {side}: {sendable} of {len(read)} sendable ({sendable / len(read):.0%}),",
            f"{told:.0%} of the facts, {bare} only a headline, {defects}",
            dict(editions.get((name, side), {})) or "",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    making = commands.add_parser("sheet")
    making.add_argument("corpora", type=Path)
    making.add_argument("output", type=Path)
    making.add_argument("--samples", nargs="+", choices=[*SPANS, *WHOLE_FEEDS], required=True)
    making.add_argument("--beside", metavar="COMMAND", help="the `beamsum` of another release")
    making.set_defaults(run=sheet)
    counting = commands.add_parser("count")
    counting.add_argument("output", type=Path)
    counting.set_defaults(run=count)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
