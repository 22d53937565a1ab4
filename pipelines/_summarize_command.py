"""`beamsum summarize`: one summary for each document, or for each group of documents."""

import argparse
from typing import Any

from beamsum.pipelines._errors import UsageError
from beamsum.pipelines._flags import add_job_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("groups").add_argument
    add(
        "--group-by",
        metavar="FIELD",
        help="one summary for each value of this field (default: each document)",
    )
    add("--queries", metavar="FILE", help="JSON lines of `group` and `query`")
    add_job_flags(parser)


def run(args: argparse.Namespace, beam_args: list[str]) -> None:
    if args.query is not None and args.queries is not None:
        raise UsageError("give --query or --queries, not both")

    from beamsum.pipelines._job import run_job
    from beamsum.pipelines._lookalikes import lookalike_warnings
    from beamsum.transforms import Summarize
    from beamsum.transforms.writing import Extras

    def build(documents: Any, error_handler: Any, options: dict[str, Any]) -> tuple[Any, Extras]:
        group_by = None if args.group_by is None else "group"  # the reader puts the field's value there
        rows = documents | Summarize(group_by=group_by, error_handler=error_handler, **options)
        return rows, Extras(warnings=lookalike_warnings(rows) if group_by else None)

    run_job(
        args,
        beam_args,
        build,
        command="summarize",
        options={"group_by": args.group_by, "queries": args.queries},
        reading={"group_field": args.group_by, "queries": args.queries},
    )
