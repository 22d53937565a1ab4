"""`beamsum report`: a page about a finished run."""

import argparse
import heapq
import sys

from beamsum.pipelines._flags import whole_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the output of summarize or digest")
    parser.add_argument(
        "--top",
        type=whole_number(1),
        default=50,
        metavar="N",
        help="summaries to show: a digest's top stories, or else the largest groups (default: %(default)s)",
    )


def run(args: argparse.Namespace, beam_args: list[str]) -> None:
    from apache_beam.io.filesystems import FileSystems

    from beamsum.core.inputs import from_dict
    from beamsum.pipelines._job import wrong_usage
    from beamsum.pipelines._runner import pipeline_options
    from beamsum.schemas import Reject, Story, Summary
    from beamsum.transforms.pages import report_page
    from beamsum.transforms.writing import REPORT, OutputFolder

    with wrong_usage():
        FileSystems.set_options(pipeline_options(beam_args, workers=None))  # as a `Pipeline` would
    folder = OutputFolder(args.folder)
    manifest = folder.manifest()
    shown = heapq.nsmallest(
        args.top,
        folder.rows("summaries"),
        key=lambda row: (row.get("rank", 0), -len(row["documents"]), row["group"], row["summary"]),
    )
    rejects = (from_dict(Reject, row) for row in folder.rows("rejects"))
    rows = [from_dict(Story if "rank" in row else Summary, row) for row in shown]
    print(f"Wrote {folder.add_file(REPORT, report_page(manifest, rows, rejects))}", file=sys.stderr)
