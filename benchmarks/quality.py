"""Scores the methods, and prints the tables of docs/measurements.md.

python benchmarks/quality.py [CORPORA] [--only SECTION ...]

With corpora, it also rewrites that page's tables and plots, and leaves its prose alone.
With none, it runs on invented stand-ins, and its plots go to out/images.
"""

import argparse
import os
import sys
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before NumPy loads: threads slow small matrices down

import quality_cai
import quality_default
import quality_genres
import quality_zha
from corpora import add_corpora_argument, corpora_or_invented
from quality_output import PAGE, Bench, block_pattern, provenance, replace_block
from quality_runs import Judge

CHECKOUT = Path(__file__).resolve().parents[1]
SECTIONS = {
    "summaries": quality_default.summaries,
    "phrases-and-themes": quality_default.phrases_and_themes,
    "genres": quality_genres.summaries,
    "genre-choice": quality_genres.choice,
    "cai-tables": quality_cai.tables,
    "cai-rounds": quality_cai.rounds,
    "cai-clusters": quality_cai.clusters,
    "zha-table": quality_zha.accuracy,
    "zha-alpha": quality_zha.link_strength,
}


def measure(section: str, bench: Bench) -> list[str]:
    """A section's tables and paragraphs, in Markdown."""
    parts = list(SECTIONS[section](bench))
    if bench.judge.was_asked:
        parts.append(provenance(bench.judge))
    return parts


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_corpora_argument(parser)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS), help="these sections")
    parser.add_argument("--page", type=Path, default=PAGE, help="the page to rewrite")
    parser.add_argument("--scorer", type=Path, help="a second scorer to check against: see `Judge`")
    args = parser.parse_args()
    for path in filter(None, (args.corpora, args.scorer, args.page)):
        if not path.exists():
            parser.error(f"{path} does not exist")
    for section in args.only:
        if args.corpora and not block_pattern(section).search(args.page.read_text(encoding="utf-8")):
            parser.error(f"{args.page} lacks the markers of {section}")
    return args


def main() -> None:
    args = parse_arguments()
    plots_under = args.page.parent if args.corpora else CHECKOUT / "out"
    with corpora_or_invented(args.corpora) as corpora:
        for section in args.only:
            started = sum(os.times()[:4])
            try:
                parts = measure(section, Bench(corpora, Judge(args.scorer), plots_under))
            except FileNotFoundError as error:
                sys.exit(f"{section} needs {error.filename}. Use --only for the sections that you can run.")
            print(*parts, sep="\n\n", end="\n\n", flush=True)
            if args.corpora:
                replace_block(args.page, section, parts)
            print(f"{section}: {sum(os.times()[:4]) - started:.0f} CPU seconds", file=sys.stderr)


if __name__ == "__main__":
    main()
