"""`beamsum evaluate`: score a run against references, or compare two runs."""

import argparse
import json
import sys
from typing import TYPE_CHECKING

from beamsum.pipelines._closing import Failure, UsageError, printable
from beamsum.pipelines._flags import LastValue, add_workers_flag, whole_number

if TYPE_CHECKING:
    from beamsum.pipelines._evaluate import Scored


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.register("action", None, LastValue)
    count = whole_number(1)
    parser.add_argument(
        "--summaries",
        required=True,
        nargs="+",
        action="extend",
        metavar="DIR",
        help="a run's output folder; give two for a paired comparison",
    )
    parser.add_argument(
        "--references",
        required=True,
        metavar="FILE",
        help="JSON lines of group with summaries, keyphrases or labels; or of id and group, for stories",
    )
    limit = parser.add_mutually_exclusive_group()
    limit.add_argument("--max-words", type=count, metavar="N", help="take ROUGE on each text's first N words")
    limit.add_argument("--max-bytes", type=count, metavar="N", help="take ROUGE on each text's first N bytes")
    parser.add_argument(
        "--keyphrases", type=count, default=10, metavar="N", help="how many keyphrases to score (default: 10)"
    )
    parser.add_argument(
        "--language",
        default="auto",
        metavar="CODE",
        help="the texts' language; only English is stemmed (default: auto, each summary's own)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    add_workers_flag(parser.add_argument)


def run(args: argparse.Namespace, beam_args: list[str]) -> None:
    from beamsum.core.evaluation import Scoring
    from beamsum.core.summary import Options
    from beamsum.pipelines._evaluate import figures, score_runs, table
    from beamsum.pipelines._job import choose_workers, new_pipeline
    from beamsum.transforms.writing import OutputFolder

    if len(args.summaries) > 2:
        raise UsageError(f"--summaries takes one run, or two to compare, not {len(args.summaries)}.")
    try:
        language = Options(language=args.language).language
        pipeline = new_pipeline(args, beam_args)
    except ValueError as error:
        raise UsageError(str(error)) from None
    scoring = Scoring(args.max_words, args.max_bytes, args.keyphrases, language)
    folders = [OutputFolder(path) for path in args.summaries]
    manifests = [folder.manifest() for folder in folders]
    choose_workers(args, pipeline, lambda: sum(each.counts.get("summaries", 0) for each in manifests))

    scored = score_runs(pipeline, folders, args.references, scoring)
    if not scored:
        raise Failure(f"{args.references} holds no references.")
    for n, (path, manifest) in enumerate(zip(args.summaries, manifests, strict=True)):
        _check_overlap(scored, n, path)
        made = manifest.options.get("keyphrases", args.keyphrases)
        if made < args.keyphrases and any(row.kind == "keyphrases" for row in scored):
            _warn(f"{path} was made with --keyphrases {made}, but is scored on {args.keyphrases}.")
    result = figures(scored, args.summaries, scoring)
    print(json.dumps(result, indent=2) if args.json else table(result))


def _check_overlap(scored: "list[Scored]", run: int, path: str) -> None:
    """Missing output scores zero. If all is missing, the run and the references do not belong together."""
    lacking = sorted({row.group for row in scored if row.missing[run]})
    if all(row.missing[run] == row.weight for row in scored):
        raise Failure(
            f"{path} has nothing for any group of the references, such as {lacking[0]!r}. "
            "Check the run's --group-by and --id-field."
        )
    if lacking:
        _warn(
            f"{path} lacks output for {len(lacking):,} of the references' groups, such as {lacking[0]!r}. "
            "What is missing scores zero."
        )


def _warn(message: str) -> None:
    print(f"Warning: {printable(message)}", file=sys.stderr)
