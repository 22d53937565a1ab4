"""Measures time and memory, and prints the tables of docs/measurements.md. It needs the `bench` extra.

python benchmarks/speed.py [CORPORA] [--only SECTION ...]

With corpora, it also rewrites that page's tables, so run it on a quiet machine.
With none, it makes a short run on invented stand-ins.
"""

import argparse
import os
import tempfile
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the peers too, before NumPy loads

import speed_enrich
import speed_interfaces
import speed_peers
import speed_scale
from corpora import add_corpora_argument, corpora_or_invented
from grow import write_grown
from quality_output import PAGE, replace_block

# The articles of the largest run, and the sentences of the largest group.
FULL_SIZE, SHORT_SIZE = 100_000, 2_000
ON_CORPORA = {"interfaces": speed_interfaces.interfaces, "peers": speed_peers.peers}
SECTIONS = {
    **ON_CORPORA,
    "command": speed_scale.command,
    "memory": speed_scale.memory,
    "large-group": speed_scale.large_group,
    "enrich-overhead": speed_enrich.overhead,
    "enrich-resume": speed_enrich.resume,
    "enrich-reuse": speed_enrich.reuse,
    "enrich-wide": speed_enrich.wide,
    "enrich-memory": speed_enrich.memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_corpora_argument(parser)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS), help="these sections")
    parser.add_argument("--page", type=Path, default=PAGE, help="the page to rewrite")
    args = parser.parse_args()
    size = FULL_SIZE if args.corpora else SHORT_SIZE
    with corpora_or_invented(args.corpora) as corpora, tempfile.TemporaryDirectory() as folder:
        grown = Path(folder, "grown.jsonl")
        if set(args.only) - ON_CORPORA.keys():
            write_grown(corpora / "news_stories", size, grown)
        for section in args.only:
            inputs = (corpora,) if section in ON_CORPORA else (grown, size)
            parts = list(SECTIONS[section](*inputs))
            print(*parts, sep="\n\n", end="\n\n", flush=True)
            if args.corpora:
                replace_block(args.page, section, parts)


if __name__ == "__main__":
    main()
