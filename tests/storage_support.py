"""The file systems that beamsum is held to. None of them needs a network."""

import contextlib
import glob
import io
import os
import posixpath
from dataclasses import dataclass, field
from types import SimpleNamespace

import boto3
import hdfs
import moto
import pytest

from beamsum.transforms.storage import _files, _paths


@dataclass
class Store:
    """`root` is an empty folder, spelled as a user would, and `flags` say how to reach it."""

    root: str
    flags: list = field(default_factory=list)
    client: object = None


class HdfsClient:
    """`hdfs.Client` in memory, which refuses what its documentation says that HDFS refuses."""

    def __init__(self):
        self.entries = {"/": None}  # a file's bytes, or None for a folder

    def status(self, path, strict=True):
        path = posixpath.normpath(path)
        if path in self.entries:
            data = self.entries[path]
            kind = "DIRECTORY" if data is None else "FILE"
            return {"type": kind, "length": len(data or b""), "modificationTime": 0}
        if strict:
            raise hdfs.HdfsError("File does not exist: %s", path)
        return None

    def list(self, path, status=False):
        if self.status(path)["type"] == "FILE":
            raise hdfs.HdfsError("%r is not a directory.", path)
        inside = [one for one in self._below(path) if posixpath.dirname(one) == posixpath.normpath(path)]
        return [(posixpath.basename(one), self.status(one)) for one in inside]

    def makedirs(self, path):
        path = posixpath.normpath(path)
        if path not in self.entries:
            self.makedirs(posixpath.dirname(path))
        if self.entries.setdefault(path, None) is not None:
            raise hdfs.HdfsError("Path is not a directory: %s", path)

    @contextlib.contextmanager
    def read(self, path, offset, length):
        yield io.BytesIO(self.entries[path][offset : offset + length])

    def write(self, path):
        self.makedirs(posixpath.dirname(path))
        self.entries[path] = b""
        return _HdfsWriter(self.entries, path)

    def rename(self, source, target):
        if self.entries.get(target, b"") is None:
            target = posixpath.join(target, posixpath.basename(source))
        if (
            source not in self.entries
            or target in self.entries
            or posixpath.dirname(target) not in self.entries
        ):
            raise hdfs.HdfsError("Unable to rename %r to %r.", source, target)
        self.entries[target] = self.entries.pop(source)

    def delete(self, path, recursive=False):
        if self._below(path) and not recursive:
            raise hdfs.HdfsError("%r is non empty", path)
        for one in [*self._below(path), posixpath.normpath(path)]:
            self.entries.pop(one, None)

    def _below(self, path):
        return [one for one in sorted(self.entries) if one != "/" and one.startswith(path.rstrip("/") + "/")]


@dataclass
class _HdfsWriter:
    entries: dict
    path: str

    def write(self, data):
        self.entries[self.path] += data

    def __enter__(self):
        return self

    def __exit__(self, *error):
        pass


@contextlib.contextmanager
def on_disk(tmp_path, monkeypatch):
    yield Store(str(tmp_path / "store"))


@contextlib.contextmanager
def on_windows(tmp_path, monkeypatch):
    """The local disk, but `os.path` and `glob` answer with backslashes, and take either slash."""

    def spelled(answer):
        return list(map(spelled, answer)) if isinstance(answer, list) else answer.replace("/", "\\")

    def as_on_windows(function):
        return lambda path, **options: spelled(function(path.replace("\\", "/"), **options))

    changed = {name: as_on_windows(getattr(os.path, name)) for name in ("abspath", "realpath")}
    path = SimpleNamespace(**vars(os.path) | changed | {"sep": "\\"})
    for module in (_files, _paths):
        monkeypatch.setattr(module, "os", SimpleNamespace(**vars(os) | {"path": path, "sep": "\\"}))
    monkeypatch.setattr(_files, "glob", SimpleNamespace(glob=as_on_windows(glob.glob)))
    yield Store(spelled(str(tmp_path / "store")))


@contextlib.contextmanager
def on_s3(tmp_path, monkeypatch):
    """moto, in this process. A client that was not given the flags fails the test."""
    keys = {"aws_access_key_id": "invented", "aws_secret_access_key": "invented"}
    with moto.mock_aws():
        client = boto3.Session().client("s3", "us-east-1", **keys)
        client.create_bucket(Bucket="news")

        def shared_client(**settings):  # Beam makes one for each call, which is most of the time
            assert keys.items() <= settings.items(), "the pipeline's options did not reach S3"
            return client

        monkeypatch.setattr(boto3.session, "Session", lambda: SimpleNamespace(client=shared_client))
        yield Store(
            "s3://news/store", ["--s3_access_key_id=invented", "--s3_secret_access_key=invented"], client
        )


@contextlib.contextmanager
def on_hdfs(tmp_path, monkeypatch):
    client = HdfsClient()
    monkeypatch.setattr(hdfs, "InsecureClient", lambda url, user: client)
    yield Store("hdfs://store", ["--hdfs_host=127.0.0.1", "--hdfs_port=1", "--hdfs_user=test"], client)


STORES = {"disk": on_disk, "windows": on_windows, "s3": on_s3, "hdfs": on_hdfs}


def only_on(*names):
    return pytest.mark.parametrize("store", names, indirect=True)
