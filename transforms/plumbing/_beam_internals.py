"""Everything that beamsum uses of Beam which Beam does not promise to keep.

pyproject.toml caps Beam's version at the one that CI tests. Before you raise the cap, check each of these,
and `_shuffles_on_disk`.
"""

import argparse
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from types import FunctionType, MethodType
from typing import Any, TypeVar

import grpc
from apache_beam.io.aws.s3io import S3Uploader
from apache_beam.io.filesystem import FileSystem
from apache_beam.options.pipeline_options import PipelineOptions, _BeamArgumentParser
from apache_beam.portability.api import schema_pb2
from apache_beam.transforms import core
from apache_beam.typehints import arrow_type_compatibility
from apache_beam.typehints.batch import BATCH_CONVERTER_REGISTRY, BatchConverter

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


def adapt_table_converters(adapt: Callable[[BatchConverter, Any], BatchConverter]) -> None:
    """From now on, Beam passes each converter to pandas or Arrow through `adapt`, with its element type.

    `BatchConverter.register` would not do: Beam takes the first converter that fits, which is its own.
    """

    def adapted(make: Callable[[Any, Any], BatchConverter], element_type: Any, batch_type: Any) -> Any:
        return adapt(make(element_type, batch_type), element_type)

    for name in BATCH_CONVERTER_REGISTRY.keys() & {"pandas", "pyarrow"}:
        BATCH_CONVERTER_REGISTRY[name] = partial(adapted, BATCH_CONVERTER_REGISTRY[name])


def adapt_arrow_schemas(adapt: Callable[[schema_pb2.Schema], schema_pb2.Schema]) -> None:
    """From now on, Beam passes a schema through `adapt` before it derives the Arrow schema from it."""
    derive = arrow_type_compatibility.arrow_schema_from_beam_schema
    arrow_type_compatibility.arrow_schema_from_beam_schema = lambda beam_schema: derive(adapt(beam_schema))


@cache
def remember_signatures() -> None:
    """From now on, Beam inspects each method of a `DoFn` class once.

    It would do so thirty times for each step, which is two fifths of the time that a small digest takes.
    """
    inspect_anew = core.get_function_args_defaults

    @lru_cache(maxsize=1024)
    def of_method(function: Callable[..., Any]) -> Any:
        return inspect_anew(MethodType(function, object()))

    def arguments_and_defaults(function: Callable[..., Any]) -> Any:
        if isinstance(function, MethodType) and isinstance(function.__func__, FunctionType):
            return tuple(map(list, of_method(function.__func__)))
        return inspect_anew(function)

    core.get_function_args_defaults = arguments_and_defaults


@contextmanager
def servers_on_loopback() -> Iterator[None]:
    """Within this, a gRPC server that asks for a free port on every interface gets one on loopback.

    The direct engine spells `[::]:0` in `worker_handlers` and `local_job_service`, and has no setting for it.
    """
    make_server = grpc.server

    def make_loopback_server(*arguments: Any, **settings: Any) -> Any:
        server = make_server(*arguments, **settings)
        add_port = server.add_insecure_port
        server.add_insecure_port = lambda address: add_port("localhost:0" if address == "[::]:0" else address)
        return server

    grpc.server = make_loopback_server
    try:
        yield
    finally:
        grpc.server = make_server


def hdfs_client_and_path(system: FileSystem, url: str) -> tuple[Any, str]:
    """The `hdfs.Client` of Beam's `HadoopFileSystem`, and the path by which that client knows a URL."""
    return system._hdfs_client, system._parse_url(url)[1]


def allow_empty_upload(stream: io.RawIOBase) -> None:
    """Lets a stream to S3 close with no bytes. Beam would end an upload of no parts, which S3 refuses."""
    uploader = getattr(stream, "_uploader", None)
    if not isinstance(uploader, S3Uploader):
        return
    finish = uploader.finish

    def finish_with_a_part() -> None:
        if not uploader.parts and not uploader.buffer:
            uploader._write_to_s3(b"")
        finish()

    uploader.finish = finish_with_a_part
