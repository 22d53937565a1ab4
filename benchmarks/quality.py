"""Regenerates the tables and plots of docs/quality.md from a folder of corpora, and leaves its prose alone.

python benchmarks/quality.py CORPORA [--scorer score.py] [--only SECTION ...]
"""

import argparse
import os
import sys
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before NumPy loads: threads slow small matrices down

import quality_cai
import quality_default
import quality_zha
from quality_output import Bench, block_pattern, provenance, replace_block
from quality_runs import Judge

SECTIONS = {
    "summaries": quality_default.summaries,
    "phrases-and-themes": quality_default.phrases_and_themes,
    "cai-tables": quality_cai.tables,
    "cai-rounds": quality_cai.rounds,
    "cai-clusters": quality_cai.clusters,
    "zha-table": quality_zha.accuracy,
    "zha-alpha": quality_zha.link_strength,
}


def regenerate(page: Path, section: str, bench: Bench) -> None:
    parts = list(SECTIONS[section](bench))
    if bench.judge.was_asked:
        parts.append(provenance(bench.judge))
    replace_block(page, section, parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path, help="a folder with one folder for each corpus")
    parser.add_argument("--scorer", type=Path, help="the independent scorer, whose figures the tables print")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS), help="these sections")
    parser.add_argument("--page", type=Path, default=Path(__file__).resolve().parents[1] / "docs/quality.md")
    args = parser.parse_args()
    for path in filter(None, (args.corpora, args.scorer, args.page)):
        if not path.exists():
            parser.error(f"{path} does not exist")
    for section in args.only:
        if not block_pattern(section).search(args.page.read_text(encoding="utf-8")):
            parser.error(f"{args.page} lacks the markers of {section}")
    for section in args.only:
        started = sum(os.times()[:4])
        try:
            regenerate(args.page, section, Bench(args.corpora, Judge(args.scorer), args.page.parent))
        except FileNotFoundError as error:
            sys.exit(f"{section} needs {error.filename}. Use --only for the sections whose corpora you have.")
        print(f"{section}: {sum(os.times()[:4]) - started:.0f} CPU seconds", file=sys.stderr)


if __name__ == "__main__":
    main()
