"""Regenerates the tables of docs/performance.md. Run it on a quiet machine, with the `bench` extra.

python benchmarks/speed.py CORPORA --grow scale.py [--only SECTION ...]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the peers too, before NumPy loads

import speed_peers
import speed_scale
from quality_output import replace_block

SECTIONS = {
    "peers": speed_peers.peers,
    "command": speed_scale.command,
    "memory": speed_scale.memory,
    "large-group": speed_scale.large_group,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path, help="a folder that holds duc2004 and news_stories")
    parser.add_argument("--grow", type=Path, help="a script that prints CORPUS grown to COUNT documents")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS), help="these sections")
    parser.add_argument(
        "--page", type=Path, default=Path(__file__).resolve().parents[1] / "docs/performance.md"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        grown = Path(folder, "grown.jsonl")
        if args.only != ["peers"]:
            if not args.grow:
                parser.error("every section but peers needs --grow")
            with grown.open("wb") as out:
                grow = [sys.executable, args.grow, args.corpora / "news_stories", "100000"]
                subprocess.run(grow, stdout=out, check=True)
        for section in args.only:
            parts = list(SECTIONS[section](args.corpora if section == "peers" else grown))
            print(*parts, sep="\n\n", end="\n\n", flush=True)
            replace_block(args.page, section, parts)


if __name__ == "__main__":
    main()
