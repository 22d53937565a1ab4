"""How time and memory grow: the whole command, and one very large group. Each run is a new process."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from quality_output import table

from beamsum.core import summarize
from beamsum.core.summary import Options, split_document
from beamsum.schemas import Document

_REPEATS = 2


@dataclass
class Cost:
    seconds: float
    megabytes: float
    printed: str
    cpu_seconds: float


def cost_of(*commands: list[object]) -> Cost:
    """Runs the commands side by side. The memory is that of the largest process."""
    started = time.monotonic()
    children = [
        subprocess.Popen([sys.executable, *map(str, each)], stdout=subprocess.PIPE) for each in commands
    ]
    printed = "".join(child.stdout.read().decode() for child in children)
    endings = [os.wait4(child.pid, 0) for child in children]
    if any(status for _, status, _ in endings):
        sys.exit(f"failed: {commands[0]}")
    usages = [usage for *_, usage in endings]
    peak, cpu = max(usage.ru_maxrss for usage in usages), sum(u.ru_utime + u.ru_stime for u in usages)
    return Cost(time.monotonic() - started, peak * 1024 / 1e6, printed, cpu)


def _summarize(source: Path, *flags: object) -> list[object]:
    output = ["--output", source.with_name("out"), "--overwrite"]
    return ["-m", "beamsum.pipelines", "summarize", "--input", source, *output, "--language", "en", *flags]


def part_of(grown: Path, start: int, end: int) -> Path:
    part = grown.with_name(f"{start}-{end}.jsonl")
    with grown.open("rb") as lines, part.open("wb") as out:
        out.writelines(islice(lines, start, end))
    return part


def command(grown: Path, size: int) -> Iterator[str]:
    articles = size // 5
    one, half = part_of(grown, 0, 1), articles // 2
    whole, halves = part_of(grown, 0, articles), [part_of(grown, 0, half), part_of(grown, half, articles)]
    ways = {
        "A bare `summarize` loop": ([[__file__, "loop", one]], [[__file__, "loop", whole]]),
        "Two such loops, each on half": (
            [[__file__, "loop", one]] * 2,
            [[__file__, "loop", h] for h in halves],
        ),
        "The command": ([_summarize(one)], [_summarize(whole)]),
        "The command, `--workers 2`": (
            [_summarize(one, "--workers", 2)],
            [_summarize(whole, "--workers", 2)],
        ),
    }
    rounds = [[[cost_of(*run).seconds for run in runs] for runs in ways.values()] for _ in range(_REPEATS)]
    rows, nets = [], []
    for place, name in enumerate(ways):
        start_up, total = (min(each[place][run] for each in rounds) for run in (0, 1))
        nets.append(total - start_up)
        rows.append([name, f"{start_up:.1f}", f"{nets[-1]:.1f}", f"{articles / nets[-1]:,.0f}"])
    yield table([f"{articles:,} articles", "Start-up, s", "After start-up, s", "Articles a second"], rows)
    loop, loops, alone, two = nets
    yield (
        f"After start-up the command takes {alone / loop:.2f} times as long as the loop. Two workers are "
        f"{alone / two:.2f} times as fast as one, where two plain processes gain {loop / loops:.2f}."
    )


def memory(grown: Path, size: int) -> Iterator[str]:
    costs = {articles: cost_of(_summarize(part_of(grown, 0, articles))) for articles in (size // 10, size)}
    rows = [
        [f"{articles:,}", f"{articles / cost.cpu_seconds:.0f}", f"{cost.megabytes:.0f}"]
        for articles, cost in costs.items()
    ]
    yield table(["Articles, each summarized alone", "Articles a CPU second", "Peak MB"], rows)


def large_group(grown: Path, size: int) -> Iterator[str]:
    rows = []
    for method in ("coverage", "reinforced", "mutual"):
        small, large = (cost_of([__file__, "group", grown, method, n]) for n in (size // 10, size))
        seconds = float(small.printed), float(large.printed)
        figures = [f"{figure:.1f}" for figure in (*seconds, seconds[1] / seconds[0])]
        rows.append([f"`{method}`", *figures, f"{large.megabytes:.0f}"])
    times = [f"{size // 10:,} sentences, CPU s", f"{size:,}, CPU s"]
    yield table(["Method", *times, "Ratio", f"{size:,}, peak MB"], rows)


def _documents(path: str) -> Iterator[Document]:
    with open(path, encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            yield Document(
                record["id"], record["text"], record.get("title"), published=record.get("published")
            )


def _loop(path: str) -> None:
    for document in _documents(path):
        summarize(document, language="en")


def _group(path: str, method: str, sentences: str) -> None:
    documents, wanted, options = [], int(sentences), Options(language="en", method=method)
    for document in _documents(path):
        documents.append(document)
        wanted -= len(split_document(document, options).sentences)
        if wanted <= 0:
            break
    summarize(documents[:60], language="en", method=method)  # imports
    started = time.process_time()
    summarize(documents, language="en", method=method)
    print(time.process_time() - started)


if __name__ == "__main__":
    {"loop": _loop, "group": _group}[sys.argv[1]](*sys.argv[2:])
