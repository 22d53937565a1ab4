"""One summary for each story and day, from a stream, written by Beam's own file sink.

    python examples/streaming.py examples/news/night-2.jsonl out/stream

The stream here replays a file in event time. In production it would be `ReadFromPubSub` or `ReadFromKafka`.
FnApiRunner cannot replay a `TestStream`, so this needs BundleBasedDirectRunner, which downloads nothing.
"""

import json
import sys
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import apache_beam as beam
from apache_beam.io import fileio
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing.test_stream import TestStream

from beamsum.transforms import Summarize

DAY = 24 * 60 * 60


def replay(path: str) -> TestStream:
    articles = [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
    stream = TestStream()
    for article in sorted(articles, key=lambda article: article["published"]):
        moment = datetime.fromisoformat(article["published"]).timestamp()
        stream.advance_watermark_to(moment - 1)
        stream.add_elements([beam.window.TimestampedValue(article, moment)])
    return stream.advance_watermark_to_infinity()


def main(path: str, output: str) -> None:
    with beam.Pipeline(
        options=PipelineOptions(["--runner=BundleBasedDirectRunner", "--streaming"])
    ) as pipeline:
        (
            pipeline
            | replay(path)
            | beam.WindowInto(beam.window.FixedWindows(DAY))
            | Summarize(group_by="group", max_words=50)
            | "ToJson" >> beam.Map(lambda row: json.dumps(asdict(row)))
            | fileio.WriteToFiles(
                output,
                file_naming=fileio.default_file_naming("summaries", ".jsonl"),  # the window is in each name
                shards=1,
                max_writers_per_bundle=0,
            )
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
