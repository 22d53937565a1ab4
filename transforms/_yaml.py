"""The transforms that `providers.yaml` lists. They differ from the Python ones only in how rejects travel."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.transforms.error_handling import CollectingErrorHandler

from beamsum.schemas import Reject
from beamsum.transforms.digest import Digest, WriteDigest
from beamsum.transforms.plumbing import Concatenate, WithSeveralCollections
from beamsum.transforms.reading import ReadDocuments
from beamsum.transforms.stages import AddSummary, Summarize
from beamsum.transforms.writing import WriteSummaries


def read_documents(
    path: str | list[str], error_handling: Mapping[str, str] | None = None, **config: Any
) -> beam.PTransform:
    """Reads documents from files, folders or globs. The other keys are those of `ReadDocuments`."""
    return _with_error_output(partial(ReadDocuments, path, **config), error_handling)


read_documents._yaml_requires_inputs = False  # type: ignore[attr-defined]  # how Beam YAML knows a source


def summarize(error_handling: Mapping[str, str] | None = None, **config: Any) -> beam.PTransform:
    """Gives one summary for each row, or for each key of `group_by`. The keys are those of `Summarize`."""
    return _with_error_output(partial(Summarize, **config), error_handling)


def add_summary(error_handling: Mapping[str, str] | None = None, **config: Any) -> beam.PTransform:
    """Adds a summary to each row. The keys are those of `AddSummary`."""
    return _with_error_output(partial(AddSummary, **config), error_handling)


def write_summaries(path: str, **config: Any) -> beam.PTransform:
    """Writes an output folder. Of several inputs, one is named `summaries` and the rest are error outputs."""
    return _WriteWithRejects(partial(WriteSummaries, path, **config))


def digest(error_handling: Mapping[str, str] | None = None, **config: Any) -> beam.PTransform:
    """Turns a night's articles into ranked stories. The keys are those of `Digest`."""
    return _with_error_output(partial(Digest, **config), error_handling)


def write_digest(path: str, **config: Any) -> beam.PTransform:
    """Writes a digest's folder, with the earlier steps' rejects. The keys are those of `WriteDigest`."""
    return WriteDigest(path, **config)


def _with_error_output(
    build: Callable[..., beam.PTransform], error_handling: Mapping[str, str] | None
) -> beam.PTransform:
    if error_handling is None:
        return build()
    if not isinstance(error_handling, Mapping) or set(error_handling) != {"output"}:
        raise ValueError("error_handling takes one key, output: the name under which to give the rejects.")
    if error_handling["output"] == "good":
        raise ValueError("The error output cannot be named good: that is the main output.")
    return _WithErrorOutput(build, error_handling["output"])


class _WithErrorOutput(WithSeveralCollections):
    def __init__(self, build: Callable[..., beam.PTransform], output: str) -> None:
        self._build = build
        self._output = output

    def expand(self, elements: Any) -> dict[str, beam.PCollection[Any]]:
        with CollectingErrorHandler() as handler:
            good = elements | self._build(error_handler=handler)
        rejects = handler.output()
        rejects.element_type = Reject
        return {"good": good, self._output: rejects}


class _WriteWithRejects(beam.PTransform):
    def __init__(self, build: Callable[..., beam.PTransform]) -> None:
        self._build = build

    def expand(self, inputs: Any) -> Any:
        if not isinstance(inputs, dict):
            return inputs | self._build()
        if "summaries" not in inputs:
            raise ValueError(f"One input of WriteSummaries must be named summaries; got {', '.join(inputs)}.")
        errors = tuple(rows for name, rows in inputs.items() if name != "summaries")
        return inputs["summaries"] | self._build(rejects=errors | Concatenate() if errors else None)
