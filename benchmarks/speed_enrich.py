"""What `beamsum enrich` costs: beside a bare loop, after a kill, and as its table grows."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from quality_output import table
from speed_scale import cost_of, part_of

from beamsum.core import summarize_many

_FILES = 100
_KILLED_AT = (10, 50, 90)  # files that are done
_REPEATS = 2
_LOOP_BATCH = 200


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
        "A bare `summarize_many` loop": [[__file__, file, output] for file in files],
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


if __name__ == "__main__":
    _loop(*sys.argv[1:])
