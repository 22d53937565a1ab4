"""Fetch and start Flink, Spark or Prism on this machine, run a beamsum command there, and stop it again.

python3 scripts/run_on.py flink summarize --input examples/news --output out/flink
"""

import argparse
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import downloads
from on_loopback import on_loopback


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fetched", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("runner", choices=["flink", "spark", "prism"])
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="what follows `beamsum`")
    args = parser.parse_args()
    if args.fetched:
        return run(args.runner, args.arguments)
    # Fetching needs the network. The rest is better off without it, and needs the new environment.
    downloads.fetch([args.runner])
    again = on_loopback([str(downloads.BIN / "python"), __file__, "--fetched", *sys.argv[1:]])
    os.execvp(again[0], again)


def run(runner: str, arguments: list[str]) -> int:
    from cluster import CLUSTERS

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = Path(tempfile.mkdtemp(prefix=f"beamsum-{runner}-"))
    with CLUSTERS[runner](folder) as cluster:
        command = [str(downloads.BIN / "beamsum"), *arguments, *cluster.flags]
        print(shlex.join(command), file=sys.stderr)
        status = subprocess.run(command).returncode
    if status:
        print(f"The logs are in {folder}.", file=sys.stderr)
    else:
        shutil.rmtree(folder)
    return status


if __name__ == "__main__":
    sys.exit(main())
