"""Turn the flags that beamsum does not know into Beam's pipeline options."""

import argparse
import difflib
import os

from apache_beam.options.pipeline_options import (
    DirectOptions,
    PipelineOptions,
    StandardOptions,
    _BeamArgumentParser,
)
from apache_beam.pipeline import Pipeline
from apache_beam.portability.api import beam_provision_api_pb2
from apache_beam.runners.portability.fn_api_runner.fn_runner import (
    ExtendedProvisionInfo,
    FnApiRunner,
    RunnerResult,
)
from apache_beam.runners.portability.portable_runner import JobServiceHandle
from apache_beam.runners.runner import create_runner

_DASK_REFUSAL = (
    "DaskRunner is not supported, because it gives wrong answers in silence: it sends tagged outputs "
    "everywhere, runs only the last sink and can double side inputs. "
    "Use --workers N on one machine, or Flink, Spark or Dataflow on several."
)


class DirectEngine(FnApiRunner):
    """Beam's direct engine as `DirectRunner` sets it up, without the attempt to download Prism first.

    A plain `FnApiRunner` does not tell its worker processes the options, such as an S3 endpoint.
    """

    def run_pipeline(self, pipeline: Pipeline, options: PipelineOptions) -> RunnerResult:
        encoded = JobServiceHandle.encode_pipeline_options(options.get_all_options(drop_default=True))
        provision = ExtendedProvisionInfo(beam_provision_api_pb2.ProvisionInfo(pipeline_options=encoded))
        return FnApiRunner(provision_info=provision).run_pipeline(pipeline, options)


def pipeline_options(beam_args: list[str], workers: int | None) -> PipelineOptions:
    """Beam's options for a command. Raises `ValueError`, with a message for users, for wrong usage."""
    _check_flags(beam_args)
    options = PipelineOptions(beam_args)
    standard = options.view_as(StandardOptions)
    if standard.runner is None or _runner_class(standard.runner) is FnApiRunner:
        standard.runner = f"{__name__}.{DirectEngine.__name__}"
    elif workers is not None:
        raise ValueError(
            f"--workers starts local processes, so it cannot go with --runner={standard.runner}. "
            "Use that runner's own option, such as --parallelism or --num_workers."
        )
    if workers is not None:
        _use_processes(options, workers)
    return options


def _check_flags(beam_args: list[str]) -> None:
    """Beam itself discards a flag that it does not know, so a typing mistake would change the result."""
    parser = _BeamArgumentParser(allow_abbrev=False, add_help=False, exit_on_error=False)
    for group in {str(group): group for group in PipelineOptions.__subclasses__()}.values():
        group._add_argparse_args(parser)
    try:
        _, unknown = parser.parse_known_args(beam_args)
    except argparse.ArgumentError as error:
        raise ValueError(str(error)) from None
    if unknown:
        name = unknown[0].partition("=")[0]
        close = difflib.get_close_matches(name, parser._option_string_actions, n=1, cutoff=0.8)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise ValueError(f"Neither beamsum nor Beam knows the argument {name}.{hint}")


def _runner_class(name: str) -> type:
    if "dask" in name.lower():
        raise ValueError(_DASK_REFUSAL)
    try:
        return type(create_runner(name))
    except (ImportError, AttributeError) as error:
        raise ValueError(f"Cannot load --runner={name}: {error}") from None


def _use_processes(options: PipelineOptions, workers: int) -> None:
    if workers < 1:
        raise ValueError(f"--workers must be at least 1, not {workers}.")
    if workers > 1:
        direct = options.view_as(DirectOptions)
        direct.direct_running_mode = "multi_processing"
        direct.direct_num_workers = workers
        # The workers inherit these. Each BLAS would otherwise start a thread per core, and all would spin.
        for variable in (
            "OPENBLAS_NUM_THREADS",
            "MKL_NUM_THREADS",
            "OMP_NUM_THREADS",
            "VECLIB_MAXIMUM_THREADS",
        ):
            os.environ[variable] = "1"
