"""Measures the writer's checks, and stands in for a model whose replies were made elsewhere.

python benchmarks/writer.py checks CORPORA
python benchmarks/writer.py serve FOLDER [--port 8080]

`checks` gives the share of the true and of the false claims of `summedits` that the checks refuse. Each claim
cites the three sentences of its article that have most of its words, and then the whole article.

`serve` is a server on loopback. It saves each request as FOLDER/KEY.txt, and answers with FOLDER/KEY.json if
that is there, or else with a refusal. So run a job once, have a model reply to the files, and run it again.
"""

import argparse
import json
from collections import Counter
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from quality_runs import read

from beamsum.core.summary import Options, split_document
from beamsum.core.text import Claim
from beamsum.core.writer import Evidence, evidence_of_extract, why_refused
from beamsum.schemas import Document

CITED = 3  # sentences


def sentences_of(text: str) -> list[Evidence]:
    (article,) = split_document(Document("", text), Options(language="en", genre="news")).articles
    return evidence_of_extract((article, index) for index in range(len(article.spans)))


def nearest(claim: str, lines: list[Evidence]) -> list[Evidence]:
    """In turn, the line with most of the claim's words that the others lack."""
    missing, chosen = set(Claim(claim, "en").facts), []
    while len(chosen) < CITED:
        chosen.append(max(lines, key=lambda each: len(missing & Claim(each.wording, "en").facts)))
        missing -= Claim(chosen[-1].wording, "en").facts
    return chosen


def checks(args: argparse.Namespace) -> None:
    claims = read(args.corpora / "summedits" / "claims.jsonl.gz")
    for name, cite in {f"{CITED} sentences": nearest, "the whole article": lambda _, lines: lines}.items():
        for truth in (True, False):
            reasons = Counter()
            for each in filter(lambda each: each["is_true"] == truth, claims):
                lines = sentences_of(each["text"])
                found = (
                    why_refused(own.wording, "en", cite(own.wording, lines), lines)
                    for own in sentences_of(each["claim"])
                )
                reasons[next(filter(None, found), None)] += 1
            total, refused = reasons.total(), reasons.total() - reasons.pop(None, 0)
            print(
                f"citing {name}, {truth}: {refused} of {total} refused ({refused / total:.0%})", dict(reasons)
            )


def serve(args: argparse.Namespace) -> None:
    class Replay(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
            request = "\n\n".join(f"{each['role'].upper()}:\n{each['content']}" for each in messages)
            path = args.folder / f"{sha256(request.encode()).hexdigest()[:12]}.txt"
            path.write_text(request)
            reply = path.with_suffix(".json")
            message = {"content": reply.read_text()} if reply.exists() else {"refusal": "No reply yet."}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    args.folder.mkdir(parents=True, exist_ok=True)
    ThreadingHTTPServer(("127.0.0.1", args.port), Replay).serve_forever()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    checking = commands.add_parser("checks")
    checking.add_argument("corpora", type=Path)
    checking.set_defaults(run=checks)
    serving = commands.add_parser("serve")
    serving.add_argument("folder", type=Path)
    serving.add_argument("--port", type=int, default=8080)
    serving.set_defaults(run=serve)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
