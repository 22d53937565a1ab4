"""What `beamsum enrich` costs: beside a bare loop, after a kill or a change, and as its table grows."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.json
import pyarrow.parquet as pq
from quality_output import table
from speed_scale import cost_of, part_of

from beamsum.core import summarize_many

_FILES = 100
_KILLED_AT = (10, 50, 90)  # files that are done
_REPEATS = 2
_LOOP_BATCH = 200
_SMALL_FILES = 20  # before a compaction
_WIDE_COLUMNS, _WIDE_CHARACTERS = 100, 300


def _enrich(source: Path, output: Path) -> list[object]:
    return ["-m", "beamsum.pipelines", "enrich", "--input", source, "--output", output]


def _cpu_afresh(command: list[object], output: Path) -> float:
    shutil.rmtree(output, ignore_errors=True)
    return cost_of(command).cpu_seconds


def _lake(grown: Path, articles: int, files: int) -> Path:
    lake = grown.with_name(f"lake-{articles}")
    shutil.rmtree(lake, ignore_errors=True)
    with grown.open("rb") as lines:
        for number in range(files):
            (lake / f"dt={number}").mkdir(parents=True)
            (lake / f"dt={number}/part.jsonl").write_bytes(b"".join(islice(lines, articles)))
    return lake


def _contents(output: Path) -> dict[Path, bytes]:
    return {path.relative_to(output): path.read_bytes() for path in output.glob("dt=*/*")}


def _cpu_until_killed(command: list[object], output: Path, files: int) -> float:
    shutil.rmtree(output, ignore_errors=True)
    child = subprocess.Popen([sys.executable, *map(str, command)])
    while len(list(output.glob("dt=*"))) < files and child.poll() is None:
        time.sleep(0.3)  # so the kill falls anywhere within a file
    child.kill()
    usage = os.wait4(child.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime


def resume(grown: Path, size: int) -> Iterator[str]:
    articles, output = size // 5 // _FILES, grown.with_name("enriched")
    lake = _lake(grown, articles, _FILES + 1)
    tomorrow = (lake / f"dt={_FILES}").rename(grown.with_name("tomorrow"))
    command = _enrich(lake, output)
    costs = {"Unbroken": _cpu_afresh(command, output)}
    whole = _contents(output)
    for files in _KILLED_AT if size >= _FILES * 1000 else ():  # a short run would end before its kill
        both = _cpu_until_killed(command, output, files) + cost_of(command).cpu_seconds
        costs[f"Killed after {files} files, and run again"] = both
        if _contents(output) != whole:
            sys.exit("a resumed run made other files than an unbroken one")
    costs["Again, with nothing to do"] = cost_of(command).cpu_seconds
    tomorrow = tomorrow.rename(lake / f"dt={_FILES}")
    costs["Again, with one more file"] = cost_of(command).cpu_seconds
    costs["That file alone, into an empty folder"] = _cpu_afresh(_enrich(tomorrow, output), output)
    rows = [[name, f"{cpu:.1f}", f"{cpu / costs['Unbroken']:.2f}"] for name, cpu in costs.items()]
    yield table([f"{_FILES} files of {articles} articles", "CPU s", "× unbroken"], rows)


def overhead(grown: Path, size: int) -> Iterator[str]:
    articles, output = size // 10, grown.with_name("enriched")
    files = [part_of(grown, 0, 1), part_of(grown, 0, articles)]
    ways = {
        "A bare `summarize_many` loop": [[__file__, "loop", file, output] for file in files],
        "`enrich`, JSON lines": [_enrich(file, output) for file in files],
        "`enrich`, Parquet": [_enrich(_as_parquet(file), output) for file in files],
    }
    rounds = [
        {name: [_cpu_afresh(run, output) for run in runs] for name, runs in ways.items()}
        for _ in range(_REPEATS)
    ]
    rows, nets = [], []
    for name in ways:
        start_up, total = (min(each[name][run] for each in rounds) for run in (0, 1))
        nets.append(total - start_up)
        rows.append([name, f"{start_up:.1f}", f"{nets[-1]:.1f}", f"{nets[-1] / nets[0]:.2f}"])
    yield table([f"{articles:,} articles", "Start-up, CPU s", "After start-up", "× the loop"], rows)


def reuse(grown: Path, size: int) -> Iterator[str]:
    lake, output, copy = (grown.with_name(name) for name in ("lake", "enriched", "copy"))
    command, one = [*_enrich(lake, output), "--json"], _as_parquet(part_of(grown, 0, 1))
    _cpu_afresh(_enrich(one, output), output)
    start_ups = []
    for number in range(_REPEATS + 1):  # runs that reuse their one row, and so load no kernel
        one = one.rename(grown.with_name(f"moved-{number}.parquet"))
        start_ups.append(cost_of(_enrich(one, output)).cpu_seconds)
    start_up = min(start_ups)
    idle = min(_cpu_afresh([__file__, "copy", one, copy], copy) for _ in range(_REPEATS))
    cost_of([__file__, "change", "Scatter", grown, lake])
    rows = [["The first run", f"{_cpu_afresh(command, output) - start_up:.1f}", "", "", "", "", ""]]
    for change in ("A compaction", "A changed cell", "A new column", "A new order"):
        cost_of([__file__, "change", change, grown, lake])
        before, rounds = shutil.copytree(output, grown.with_name("before")), []
        for _ in range(_REPEATS + 1):
            shutil.rmtree(output)
            shutil.copytree(before, output)
            cost = cost_of(command)
            copies = [_cpu_afresh([__file__, "copy", given, copy], copy) - idle for given in (lake, output)]
            rounds.append([cost.cpu_seconds - start_up, *copies])
        shutil.rmtree(before)
        counts, (cpu, *copies) = json.loads(cost.printed)["counts"], np.min(rounds, axis=0)
        figures = [f"{each:.1f} ({cpu / each:.2f}×)" for each in copies]
        again = counts["summaries"] - counts["reused"]
        rows.append(
            [change, f"{cpu:.1f}", *figures, f"{counts['reused']:,}", f"{again:,}", f"{cost.megabytes:.0f}"]
        )
    costs = [f"CPU s after a start-up of {start_up:.1f}", "A copy of the input", "A copy of the output"]
    yield table([f"{size:,} articles", *costs, "Reused", "Summarized", "Peak MB"], rows)


def wide(grown: Path, size: int) -> Iterator[str]:
    source, output, rows, costs = grown.with_name("wide.parquet"), grown.with_name("enriched"), [], []
    for count in (1, size // 5, size * 2):
        cost_of([__file__, "widen", grown, count, source])
        ways = [[__file__, "arrow_loop", source, output], _enrich(source, output)]
        costs.append(np.min([[_cpu_afresh(way, output) for way in ways] for _ in range(_REPEATS)], axis=0))
        if count > 1:
            loop, enrich = costs[-1] - costs[0]
            rows.append([f"{count:,}", f"{loop:.1f}", f"{enrich:.1f}", f"{enrich / loop:.2f}"])
    yield table(
        ["Rows in one row group", "A bare loop, CPU s after start-up", "`enrich`", "× the loop"], rows
    )


def memory(grown: Path, size: int) -> Iterator[str]:
    rows, output = [], grown.with_name("enriched")
    for articles in (size // 10, size):
        lines = part_of(grown, 0, articles)
        rows.append([f"{articles:,}"])
        for file in (lines, _as_parquet(lines)):
            shutil.rmtree(output, ignore_errors=True)
            rows[-1].append(f"{cost_of(_enrich(file, output)).megabytes:.0f}")
    yield table(["Articles in one file", "Peak MB, JSON lines", "Parquet, one row group"], rows)


def _as_parquet(lines: Path) -> Path:
    """Converts in another process, since a child's peak memory starts from that of its parent."""
    path = lines.with_suffix(".parquet")
    imports = "import sys, pyarrow.json, pyarrow.parquet"
    convert = "pyarrow.parquet.write_table(pyarrow.json.read_json(sys.argv[1]), sys.argv[2])"
    cost_of(["-c", f"{imports}; {convert}", lines, path])
    return path


def _loop(source: str, output: str) -> None:
    """What a user would write in place of `enrich`, with the same rows as its result."""
    os.mkdir(output)
    with open(source, encoding="utf-8") as lines, open(f"{output}/rows.jsonl", "w", encoding="utf-8") as out:
        while rows := [json.loads(line) for line in islice(lines, _LOOP_BATCH)]:
            for row, result in zip(rows, summarize_many(row["text"] for row in rows), strict=True):
                row["summary"] = result and result.summary
                row["keyphrases"] = result and [phrase.text for phrase in result.keyphrases]
                out.write(json.dumps(row, ensure_ascii=False) + "\n")


def _arrow_loop(source: str, output: str) -> None:
    """The same for Parquet, with the whole table in memory."""
    os.mkdir(output)
    given = pq.read_table(source)
    summaries, phrases = [], []
    for batch in given.select(["text"]).to_batches(_LOOP_BATCH):
        for row in summarize_many(batch["text"]):
            summaries.append(row and row.summary)
            phrases.append(row and [phrase.text for phrase in row.keyphrases])
    made = given.append_column("summary", [summaries]).append_column("keyphrases", [phrases])
    pq.write_table(made, f"{output}/rows.parquet", compression="zstd")


def _copy(source: str, output: str) -> None:
    """Reads a table's files, and writes them with the compression that `enrich` uses."""
    os.mkdir(output)
    for number, path in enumerate(sorted(Path(source).glob("*.parquet")) or [source]):
        pq.write_table(pq.ParquetFile(path).read(), f"{output}/{number}.parquet", compression="zstd")


def _change(change: str, grown: str, lake: str) -> None:
    """Writes the lake as small files, or as one file with a change to what it held."""
    rows = pa.json.read_json(grown) if change == "Scatter" else pq.read_table(lake)
    if change == "A changed cell":
        rows = rows.set_column(0, "id", [["changed", *rows["id"].to_pylist()[1:]]])
    if change == "A new column":
        rows = rows.append_column("views", [np.arange(len(rows))])
    if change == "A new order":
        rows = rows.take(np.random.default_rng(0).permutation(len(rows)))
    shutil.rmtree(lake, ignore_errors=True)
    os.mkdir(lake)
    step = len(rows) // _SMALL_FILES if change == "Scatter" else len(rows)
    for start in range(0, len(rows), step):
        pq.write_table(rows.slice(start, step), f"{lake}/{start}-{step}.parquet", compression="zstd")


def _widen(grown: str, count: str, path: str) -> None:
    """Short texts, no two alike, beside columns of whole numbers, fractions and codes."""
    rows, random = int(count), np.random.default_rng(0)
    texts = pa.json.read_json(grown)["text"].to_pylist()
    columns = {"text": [f"{texts[at % len(texts)][:_WIDE_CHARACTERS]} {at}." for at in range(rows)]}
    for number in range(_WIDE_COLUMNS):
        values = pa.array(random.integers(0, 10 ** (2 + number % 5), rows))
        columns[f"c{number}"] = [values, pa.array(random.random(rows)), values.cast(pa.string())][number % 3]
    pq.write_table(pa.table(columns), path, row_group_size=rows, compression="zstd")


if __name__ == "__main__":
    steps = {"loop": _loop, "arrow_loop": _arrow_loop, "copy": _copy, "change": _change, "widen": _widen}
    steps[sys.argv[1]](*sys.argv[2:])
