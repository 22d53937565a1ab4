"""Everything that beamsum uses of Beam which Beam does not promise to keep.

pyproject.toml caps Beam's version at the one that CI tests. Before you raise the cap, check each of these.
"""

import argparse
from collections.abc import Callable
from typing import Any, TypeVar

from apache_beam.options.pipeline_options import PipelineOptions, _BeamArgumentParser

Factory = TypeVar("Factory", bound=Callable[..., Any])

# When a local worker dies, the direct engine raises in the thread that started it, and in those that read it.
WORKER_THREAD = "run_worker"
WORKER_READER_THREADS = ("beam_control_read", "read_grpc_client_inputs")


def beam_flag_parser() -> argparse.ArgumentParser:
    """A parser of all Beam's flags. Beam's own parsing only logs the ones that it does not know."""
    parser: argparse.ArgumentParser = _BeamArgumentParser(
        allow_abbrev=False, add_help=False, exit_on_error=False
    )
    for group in {str(group): group for group in PipelineOptions.__subclasses__()}.values():
        group._add_argparse_args(parser)
    return parser


def flags_of(options: PipelineOptions) -> list[str]:
    """The arguments that the options were made from."""
    return list(options._flags or [])


def yaml_source(factory: Factory) -> Factory:
    """Tells Beam YAML that a transform takes no input."""
    factory._yaml_requires_inputs = False  # type: ignore[attr-defined]
    return factory
