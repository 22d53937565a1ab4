"""What `--workers 2` gains over one worker, beside what two separate commands gain on the same machine.

    python benchmarks/workers.py articles.jsonl --language en

Flags after the file go to `beamsum summarize`. Times include start-up, and need a quiet machine.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def timed(*commands: list[object]) -> tuple[float, float]:
    """Wall-clock and CPU seconds of `beamsum summarize` commands that run side by side."""
    wall, cpu = time.perf_counter(), _children_cpu()
    summarize = [sys.executable, "-m", "beamsum.pipelines", "summarize"]
    running = [
        subprocess.Popen([*summarize, *map(str, flags)], stderr=subprocess.PIPE, text=True)
        for flags in commands
    ]
    for process in running:
        _, messages = process.communicate()
        if process.returncode:
            raise SystemExit(messages)
    return time.perf_counter() - wall, _children_cpu() - cpu


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("articles", type=Path, help="a file of JSON lines")
    parser.add_argument("--rounds", type=int, default=1, help="the fastest round counts")
    args, flags = parser.parse_known_args()

    with tempfile.TemporaryDirectory() as scratch:
        lines = args.articles.read_bytes().splitlines(keepends=True)
        halves = [Path(scratch, f"half-{half}.jsonl") for half in (0, 1)]
        halves[0].write_bytes(b"".join(lines[: len(lines) // 2]))
        halves[1].write_bytes(b"".join(lines[len(lines) // 2 :]))

        def job(path: Path, *more: object) -> list[object]:
            return [
                "--input",
                path,
                "--output",
                Path(scratch, f"out-{path.name}"),
                "--overwrite",
                *flags,
                *more,
            ]

        ways = {
            "one worker": [job(args.articles)],
            "--workers 2": [job(args.articles, "--workers", 2)],
            "two commands, half each": [job(half) for half in halves],
        }
        rounds = [{way: timed(*commands) for way, commands in ways.items()} for _ in range(args.rounds)]

    best = {way: min(times[way] for times in rounds) for way in ways}
    print(f"| {len(lines):,} articles | Seconds | CPU seconds | Gain |\n|---|---|---|---|")
    for way, (wall, cpu) in best.items():
        print(f"| {way} | {wall:.1f} | {cpu:.1f} | {best['one worker'][0] / wall:.2f} |")


if __name__ == "__main__":
    main()
