"""Summarize the schema rows of one of Beam's own sources, and write with Beam's own sinks.

    python examples/schema_rows.py examples/news/night-1.jsonl out/rows

`ReadFromJson` needs pandas, which the `yaml` extra brings.
"""

import sys

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions

from beamsum.transforms import AddSummary, Summarize


def main(path: str, output: str) -> None:
    with beam.Pipeline(options=PipelineOptions(["--runner=FnApiRunner"])) as pipeline:
        rows = pipeline | beam.io.ReadFromJson(path)

        # The same table with one column more.
        (
            rows
            | AddSummary(max_words=30)
            | beam.io.WriteToParquet(f"{output}/articles", file_name_suffix=".parquet")
        )

        # One row for each story.
        (
            rows
            | Summarize(group_by="group", max_words=60)
            | beam.Map(lambda row: f"{row.group}\t{row.summary}")
            | beam.io.WriteToText(f"{output}/stories", file_name_suffix=".tsv")
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
