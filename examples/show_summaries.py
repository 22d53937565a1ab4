"""Prints the largest groups of a `beamsum summarize` run: python examples/show_summaries.py DIR"""

import json
import sys
import textwrap
from pathlib import Path

shards = Path(sys.argv[1]).glob("summaries/*.jsonl")
rows = [json.loads(line) for shard in shards for line in shard.read_bytes().splitlines()]
for row in sorted(rows, key=lambda row: (-len(row["documents"]), row["group"]))[:3]:
    print(f"\n{row['group']} ({len(row['documents'])} articles)")
    print(textwrap.indent(textwrap.fill(row["summary"], 96), "  "))
    print("  Keyphrases:", ", ".join(phrase["text"] for phrase in row["keyphrases"][:5]))
print()
