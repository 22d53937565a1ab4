"""The faults of every file system, each put into one line that names the path."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from apache_beam.io.aws.clients.s3.messages import S3ClientError

from beamsum.core.inputs import DataError, StorageDataError
from beamsum.transforms.storage._paths import shown

# Beam's streams let the errors of S3 and HDFS through as they are.
FAULTS: tuple[type[Exception], ...] = (OSError, S3ClientError)
with suppress(ImportError):
    from hdfs import HdfsError

    FAULTS += (HdfsError,)


def failure(action: str, path: str, error: Exception) -> DataError:
    """Words a fault as one line, such as "cannot write PATH: No space left on device"."""
    return StorageDataError(
        f"cannot {action} {shown(path)}: {one_line(getattr(error, 'strerror', None) or error)}"
    )


@contextmanager
def explained(action: str, path: str) -> Iterator[None]:
    """Turns a file system's fault in the block into a `DataError` that names the action and the path."""
    try:
        yield
    except FAULTS as error:
        raise failure(action, path, error) from error


def one_line(message: object) -> str:
    return " ".join(str(message).split())
