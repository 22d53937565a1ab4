"""Measures a digest's time, memory and shuffles, and prints the tables of docs/measurements.md.

python benchmarks/digest_scale.py [CORPORA] [--only SECTION ...]

With corpora, it also rewrites that page's tables, and takes half an hour. With none, it makes a short run on
invented stand-ins.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from corpora import add_corpora_argument, corpora_or_invented
from digest import by_group, documents_of
from digest_planning import write_records
from grow import write_grown
from quality_output import PAGE, replace_block, table

PROBE = Path(__file__).with_name("digest_probe.py")
FULL_SIZE, SHORT_SIZE = 100_000, 2_000  # articles in the largest night. A usual one has a twentieth
COPIES_FOR_PLANNING = 20  # of the records of half the largest night
# A fused step is named after its first transform, and counts for the first part that has a word of that name.
PARTS = {
    "Read, split and fingerprint": ["ReadDocuments"],
    "Write the briefings": ["FindStories/ByLabel"],
    "Find copies": ["FindCopies"],
    "Find stories": ["FindStories"],
    "Remember, rank and publish": [""],
}


@dataclass
class Cost:
    seconds: float
    peak: float  # bytes
    counts: dict[str, int]
    state: int  # bytes
    steps: dict[str, dict[str, float]]

    def largest(self, measure: str) -> float:
        return max(step.get(measure, 0) for step in self.steps.values())

    def by_part(self, measure: str) -> Counter[str]:
        totals = Counter()
        for name, step in self.steps.items():
            part = next(part for part, words in PARTS.items() if any(word in name for word in words))
            totals[part] += step.get(measure, 0)
        return totals


@dataclass
class Bench:
    """Runs commands in a scratch folder."""

    corpora: Path
    size: int
    scratch: Path

    def grown(self, articles: int) -> Iterator[dict]:
        write_grown(self.corpora / "news_stories", articles, path := self.scratch / "grown.jsonl")
        with path.open(encoding="utf-8") as lines:
            yield from map(json.loads, lines)

    def run(self, name: str, articles: Iterable[dict], *flags: str | Path, command: str = "digest") -> Cost:
        """The output is the folder of this name."""
        source, notes, output = (self.scratch / f"{name}{suffix}" for suffix in (".jsonl", ".json", ""))
        with source.open("w", encoding="utf-8") as lines:
            lines.writelines(json.dumps(article) + "\n" for article in articles)
        arguments = [sys.executable, PROBE, notes, command, "--input", source, "--output", output]
        _, status, usage = os.wait4(subprocess.Popen([*arguments, "--overwrite", *flags]).pid, 0)
        if status:
            sys.exit(f"beamsum {command} failed")
        return Cost(
            seconds=usage.ru_utime + usage.ru_stime,
            peak=usage.ru_maxrss * 1024,
            counts=json.loads((output / "_manifest.json").read_text())["counts"],
            state=sum(path.stat().st_size for path in output.glob("state/*")),
            steps=json.loads(notes.read_text()),
        )


def beside_summarize(bench: Bench) -> Iterator[str]:
    """The better of two runs of each, in turns."""
    articles = list(bench.grown(bench.size // 20))
    jobs = {
        "`summarize`": lambda: bench.run("a", articles, command="summarize"),
        "`digest`": lambda: bench.run("b", articles),
        "`digest --method coverage`": lambda: bench.run("c", articles, "--method", "coverage"),
    }
    turns = [[job().seconds for job in jobs.values()] for _ in range(2)]
    seconds = list(map(min, *turns))
    rows = [
        [name, f"{each:.0f}", f"{each / seconds[0]:.2f}"] for name, each in zip(jobs, seconds, strict=True)
    ]
    yield table([f"{len(articles):,} articles", "CPU s", "× `summarize`"], rows)


def week(bench: Bench) -> Iterator[str]:
    """Seven nights of new articles. The last runs twice at once, with its memory and with none."""
    size = bench.size // 20
    feed = bench.grown(7 * size)

    def articles_of(day: int) -> list[dict]:
        return [each | {"published": f"2026-03-0{day}T12:00:00Z"} for each in islice(feed, size)]

    memory = []
    for day in range(1, 7):
        bench.run(str(day), articles_of(day), *memory)
        memory = ["--previous", bench.scratch / str(day)]
    last = articles_of(7)
    with ThreadPoolExecutor() as pool:
        runs = pool.submit(bench.run, "first", last), pool.submit(bench.run, "seventh", last, *memory)
    first, seventh = (run.result() for run in runs)
    rows = [
        [name, f"{each.seconds:.0f}", f"{each.peak / 1e6:.0f}", f"{each.state / 1e6:.0f}"]
        for name, each in {"As a first night": first, "As the seventh": seventh}.items()
    ]
    ratios = ["Ratio", f"{seventh.seconds / first.seconds:.2f}", f"{seventh.peak / first.peak:.2f}", ""]
    yield table([f"{size:,} articles", "CPU s", "Peak MB", "State, MB"], [*rows, ratios])


def growth(bench: Bench) -> Iterator[str]:
    small, large = (bench.run("grown", bench.grown(size)) for size in (bench.size // 10, bench.size))
    measures = {
        "CPU time, s": lambda cost: cost.seconds,
        "Peak memory, MB": lambda cost: cost.peak / 1e6,
        "State, MB": lambda cost: cost.state / 1e6,
        "The largest side input, MB": lambda cost: cost.largest("side_input") / 1e6,
        "The largest load of one key, MB": lambda cost: cost.largest("largest_key") / 1e6,
    }
    rows = [
        [
            name,
            *(f"{of(cost):,.{0 if of(small) > 10 else 2}f}" for cost in (small, large)),
            f"{of(large) / of(small):.2f}",
        ]
        for name, of in measures.items()
    ]
    yield table(["", f"{bench.size // 10:,} articles", f"{bench.size:,}", "Ratio"], rows)
    seconds, shuffled = large.by_part("seconds"), large.by_part("shuffled")
    rows = [
        [part, f"{1000 * seconds[part] / bench.size:.1f}", f"{shuffled[part] / 1000 / bench.size:.1f}"]
        for part in PARTS
    ]
    yield table([f"For each of {bench.size:,} articles", "CPU ms", "Shuffled to it, kB"], rows)


def hard_feeds(bench: Bench) -> Iterator[str]:
    size, rng = bench.size // 20, random.Random(0)
    usual = list(bench.grown(size))
    story = max(by_group(documents_of(bench.corpora, "news_stories")), key=len)
    parts = (part.strip(". ") for each in story for part in each["text"].replace("\n", ". ").split(". "))
    sentences = [f"{part}." for part in parts if len(part) > 40]

    def name() -> str:
        return "".join(rng.choice("bdfgklmnprtv") + rng.choice("aeiou") for _ in range(4)).capitalize()

    def match_report() -> str:
        return f"{name()} beat {name()} {rng.randint(2, 5)}-1 on Saturday. {name()} scored the late winner."

    texts = {
        "Usual articles": [each["text"] for each in usual],
        "A hot term, five times in each": [
            f"Zorblat, Zorblat and Zorblat left Zorblat for Zorblat. {each['text']}" for each in usual
        ],
        "One story, of 20 sentences each": [" ".join(rng.choices(sentences, k=20)) for _ in usual],
        "Near copies of one article": [f"{story[0]['text']} Reported by {name()} {name()}." for _ in usual],
        "Teasers of 20 words": [" ".join(each["text"].split()[:20]) for each in usual],
        "Match reports of one template": [match_report() for _ in usual],
    }
    rows = []
    for feed, each in texts.items():
        cost = bench.run("feed", ({"id": str(n), "text": text} for n, text in enumerate(each)))
        rows.append([feed, f"{cost.counts['summaries']:,}", f"{cost.seconds:.0f}", f"{cost.peak / 1e6:.0f}"])
    yield table([f"{size:,} articles", "Stories", "CPU s", "Peak MB"], rows)


def planning(bench: Bench) -> Iterator[str]:
    """The two steps that one worker does, each in a process of its own."""
    write_grown(bench.corpora / "news_stories", bench.size // 2, grown := bench.scratch / "grown.jsonl")
    with ProcessPoolExecutor(1) as process:  # since a child's peak memory starts at its parent's
        count = process.submit(write_records, grown, COPIES_FOR_PLANNING, bench.scratch).result()
    rows = []
    for name, step in {"Label the copies": "copies", "Label the stories": "stories"}.items():
        command = [sys.executable, PROBE.with_name("digest_planning.py"), step, bench.scratch]
        seconds, peak = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
        size = (bench.scratch / step).stat().st_size / count
        rows.append([name, f"{size:.0f}", f"{seconds:.0f}", f"{peak / 1e6:,.0f}"])
    yield table([f"{count:,} articles", "Bytes each", "CPU s", "Peak MB"], rows)


SECTIONS = {
    "growth": growth,
    "planning": planning,
    "week": week,
    "beside-summarize": beside_summarize,
    "hard-feeds": hard_feeds,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_corpora_argument(parser)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS), help="these sections")
    parser.add_argument("--page", type=Path, default=PAGE, help="the page to rewrite")
    args = parser.parse_args()
    with corpora_or_invented(args.corpora) as corpora:
        for section in args.only:
            with tempfile.TemporaryDirectory() as scratch:
                bench = Bench(corpora, FULL_SIZE if args.corpora else SHORT_SIZE, Path(scratch))
                parts = list(SECTIONS[section](bench))
            print(*parts, sep="\n\n", end="\n\n", flush=True)
            if args.corpora:
                replace_block(args.page, section, parts)


if __name__ == "__main__":
    main()
