"""Makes the blind sheet for the reading of docs/measurements.md, and counts a reader's labels.

python benchmarks/reading.py sheet CORPORA OUT --samples march spanish [--beside OTHER_BEAMSUM]
python benchmarks/reading.py count OUT

`sheet` writes OUT/sheet.md, and OUT/key.json, which the reader must not see. The reader writes
OUT/labels.jsonl, with a line such as {"item": 7, "defects": {"Repeat": "the words at fault"}} for each item.
The question is whether an editor could send the story as it is, and one defect is enough for no: False,
Stale, Missing (the main event), Order, Repeat, Dangling (a name or a reference), Junk or Headline.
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
    "spanish": Span("nights_es", date(2025, 12, 17), 4),
    "full-text": Span("nights_full", date(2020, 5, 8), 4, flags=()),
    "clean": Span("news_stories", date(2018, 2, 4), 3, flags=(), first_read=0),
}
CRAWL_FIELDS = ["--id-field", "dId", "--date-field", "date_publish", "--source-field", "source_domain"]
WHOLE_FEEDS = {
    "crawl": ("feeds/news-please.jsonl.gz", CRAWL_FIELDS, 20),
    "bbc": ("bbc/documents.jsonl.gz", [], 20),
    "french": ("multiling2011_fr/documents.jsonl.gz", [], 10),
    "czech": ("multiling2011_cs/documents.jsonl.gz", [], 10),
}
TOP_OF_A_NIGHT = 10
LARGE = 4  # articles
SHOWN_ARTICLES, WORDS_OF_CITED, WORDS_OF_OTHERS = 12, 250, 80


def top_stories(command: list[str], source: Path, output: Path, flags: list[str], top: int) -> list[Row]:
    subprocess.run(
        [*command, "digest", "--input", source, "--output", output, "--keep-text", *flags], check=True
    )
    shards = (output / "summaries").glob("*.jsonl")
    rows = [json.loads(line) for shard in shards for line in shard.read_bytes().splitlines()]
    return sorted(rows, key=lambda row: row["rank"])[:top]


def sample_of(name: str, command: list[str], corpora: Path, scratch: Path) -> list[Row]:
    if name in WHOLE_FEEDS:
        source, flags, top = WHOLE_FEEDS[name]
        return top_stories(command, corpora / source, scratch, flags, top)
    span, rows = SPANS[name], []
    for morning in range(span.mornings):
        night = span.first + timedelta(morning)
        window = ["--since", str(night - timedelta(3)), "--until", str(night)]
        flags = [*span.flags, *window, "--previous", str(scratch), "--allow-empty"]
        source = corpora / span.corpus / "documents.jsonl.gz"
        top = top_stories(command, source, scratch / str(night), flags, TOP_OF_A_NIGHT)
        rows += top if morning >= span.first_read else []
    return rows


def item_text(number: int, row: Row) -> str:
    cited = {sentence["doc_id"] for sentence in row["sentences"]}
    originals = [each for each in row["documents"] if not each["duplicate_of"]]
    lines = [
        f"# Item {number} ({row['status']})",
        f"HEADLINE: {row['headline']}",
        f"SUMMARY: {row['summary']}",
    ]
    for each in originals:
        if each["id"] in cited or each in originals[-SHOWN_ARTICLES:]:
            words = each["text"].split()[: WORDS_OF_CITED if each["id"] in cited else WORDS_OF_OTHERS]
            lines.append(f"- ARTICLE {(each['published'] or '')[:16]} | {each['title']} | {' '.join(words)}")
    return "\n".join(lines) + "\n"


def sheet(args: argparse.Namespace) -> None:
    commands = {"new": [sys.executable, "-m", "beamsum.pipelines"]} | (
        {"old": [args.beside]} if args.beside else {}
    )
    items = []
    with tempfile.TemporaryDirectory() as scratch:
        for side, command in commands.items():
            for name in args.samples:
                rows = sample_of(name, command, args.corpora, Path(scratch, side, name))
                items += [(side, name, row) for row in rows]
    random.Random(0).shuffle(items)
    args.output.mkdir(parents=True, exist_ok=True)
    (args.output / "sheet.md").write_text("\n".join(item_text(n, row) for n, (_, _, row) in enumerate(items)))
    key = [
        {
            "side": side,
            "sample": name,
            "articles": len(row["documents"]),
            "words": len(row["summary"].split()),
        }
        for side, name, row in items
    ]
    (args.output / "key.json").write_text(json.dumps(key))


def count(args: argparse.Namespace) -> None:
    key = json.loads((args.output / "key.json").read_text())
    labels = [json.loads(line) for line in (args.output / "labels.jsonl").read_text().splitlines()]
    if sorted(label["item"] for label in labels) != list(range(len(key))):
        sys.exit("labels.jsonl must have one line for each item")
    sets = defaultdict(list)
    for label in labels:
        item = key[label["item"]] | label
        for name in (
            "all",
            item["sample"],
            *([f"{LARGE} or more articles"] if item["articles"] >= LARGE else []),
        ):
            sets[name, item["side"]].append(item)
    for (name, side), items in sorted(sets.items()):
        sendable = sum(not item["defects"] for item in items)
        words = [item["words"] for item in items if item["articles"] > 1]
        defects = dict(Counter(defect for item in items for defect in item["defects"]).most_common())
        print(
            f"{name}, {side}: {sendable} of {len(items)} sendable ({sendable / len(items):.0%}), "
            f"{sum(words) / max(len(words), 1):.0f} words where there are several articles, {defects}"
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
