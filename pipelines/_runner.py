"""Turn the flags that beamsum does not know into Beam's pipeline options."""

import argparse
import logging
import math
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from apache_beam.options import pipeline_options as pipeline_options_module
from apache_beam.options.pipeline_options import (
    DirectOptions,
    PipelineOptions,
    SetupOptions,
    StandardOptions,
    TypeOptions,
    WorkerOptions,
)
from apache_beam.runners.portability.fn_api_runner.fn_runner import FnApiRunner
from apache_beam.runners.runner import create_runner

from beamsum.pipelines._closing import UnknownFlag
from beamsum.pipelines.local import DirectEngine

_DASK_REFUSAL = (
    "DaskRunner is not supported, because it gives wrong answers in silence: it sends tagged outputs "
    "everywhere, runs only the last sink and can double side inputs. "
    "Use --workers N on one machine, or Flink, Spark or Dataflow on several."
)
_NOT_SHIPPED = (
    "Dataflow's workers do not have beamsum. Send its wheel with --extra_package, "
    "or name an image that has it with --sdk_container_image."
)
_NOBODY = "Neither beamsum nor Beam"
_RECORDS_PER_WORKER = 1000  # about as many are summarized in the time that a worker takes to start
# Where a container's share of the processors is, as a quota and a period: in version 2 of cgroups, and in 1.
_CPU_QUOTAS = (
    ["/sys/fs/cgroup/cpu.max"],
    [f"/sys/fs/cgroup/cpu/cpu.cfs_{name}_us" for name in ("quota", "period")],
)
_JOB_SERVER_RUNNERS = ("FlinkRunner", "SparkRunner", "PortableRunner")

_AddFlags = Callable[[argparse.ArgumentParser], None]


def pipeline_options(beam_args: list[str], workers: int | str | None) -> PipelineOptions:
    """Beam's options for a command. Raises `UnknownFlag`, or a `ValueError` with a message for users."""
    unknown, known = _parse(beam_args)
    options = _CheckedOptions(beam_args)
    standard = options.view_as(StandardOptions)
    runner = _runner_class(standard.runner or "FnApiRunner")
    if runner.__name__ in _JOB_SERVER_RUNNERS:
        unknown = [flag for flag in unknown if flag.startswith("-") and not re.match(r"--\w+(=|$)", flag)]
    if unknown:
        raise UnknownFlag(_NOBODY, unknown[0], known)

    if runner.__name__ == "DataflowRunner" and not _ships_code(options):
        raise ValueError(_NOT_SHIPPED)
    servers = logging.getLogger("apache_beam.utils.subprocess_server")
    if not servers.isEnabledFor(logging.WARNING):
        servers.setLevel(logging.ERROR)  # it stops Prism at exit, when the command no longer keeps Beam quiet

    if runner is FnApiRunner:
        standard.runner = f"{DirectEngine.__module__}.{DirectEngine.__name__}"
    elif workers is not None:
        raise ValueError(
            f"--workers starts local processes, so it cannot go with --runner={standard.runner}. "
            "Use that runner's own option, such as --parallelism or --num_workers."
        )
    if isinstance(workers, int):
        use_workers(options, workers)
    return options


def use_workers(options: PipelineOptions, workers: int) -> None:
    """Has the local engine run so many processes."""
    if workers > 1:
        direct = options.view_as(DirectOptions)
        direct.direct_running_mode = "multi_processing"
        direct.direct_num_workers = workers


def workers_for(records: int) -> int:
    """As many as gain from so many records, up to the cores that this process and its container may use."""
    return max(min(_cores(), records // _RECORDS_PER_WORKER), 1)


def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for files in _CPU_QUOTAS:
        with suppress(OSError, ValueError):  # there is no such file, or the quota is "max"
            quota, period = map(int, " ".join(Path(file).read_text() for file in files).split())
            cores = min(cores, math.ceil(quota / period)) if quota > 0 else cores
    return cores


class _CheckedOptions(PipelineOptions):
    """A job server has flags of its own. Beam asks it for them on submission, and only then can we check."""

    def __init__(self, flags: list[str]) -> None:
        super().__init__(flags)
        object.__setattr__(self, "_typed", flags)  # Beam takes any other new attribute for an option

    def view_as(self, view: type) -> Any:
        return self._type_options if view is TypeOptions else super().view_as(view)

    @cached_property
    def _type_options(self) -> Any:
        """Beam asks for this view many times for each step, and would build an argument parser each time."""
        return super().view_as(TypeOptions)

    def get_all_options(self, *args: Any, add_extra_args_fn: _AddFlags | None = None, **settings: Any) -> Any:
        if add_extra_args_fn and not settings.get("retain_unknown_options"):
            unknown, known = _parse(self._typed, add_extra_args_fn)
            if unknown:
                raise UnknownFlag(_NOBODY, unknown[0], known)
        return super().get_all_options(*args, add_extra_args_fn=add_extra_args_fn, **settings)


def _ships_code(options: PipelineOptions) -> bool:
    setup, worker = options.view_as(SetupOptions), options.view_as(WorkerOptions)
    files = setup.extra_packages or setup.setup_file or setup.requirements_file
    return bool(files or worker.sdk_container_image or worker.sdk_harness_container_image_overrides)


def beam_flag_parser() -> argparse.ArgumentParser:
    """A parser of all Beam's flags. Beam's own parsing only logs the ones that it does not know."""
    # Beam's own class also knows the flags whose values a template gives later.
    kind = getattr(pipeline_options_module, "_BeamArgumentParser", argparse.ArgumentParser)
    parser: argparse.ArgumentParser = kind(allow_abbrev=False, add_help=False, exit_on_error=False)
    for group in {str(group): group for group in PipelineOptions.__subclasses__()}.values():
        group._add_argparse_args(parser)  # which Beam documents for every subclass
    return parser


def _parse(beam_args: Sequence[str], add_flags: _AddFlags | None = None) -> tuple[list[str], list[str]]:
    """The arguments that Beam would discard, and the flags that it knows."""
    parser = beam_flag_parser()
    if add_flags:
        add_flags(parser)
    try:
        return parser.parse_known_args(beam_args)[1], list(parser._option_string_actions)
    except argparse.ArgumentError as error:
        raise ValueError(str(error)) from None


def _runner_class(name: str) -> type:
    if "dask" in name.lower():
        raise ValueError(_DASK_REFUSAL)
    try:
        return type(create_runner(name))
    except (ImportError, AttributeError) as error:
        raise ValueError(f"Cannot load --runner={name}: {error}") from None
