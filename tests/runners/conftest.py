"""`make test-runners`: the command, installed from its wheel, on real runners beside the local engine."""

import gzip
import json
import os
import subprocess
from dataclasses import dataclass
from functools import cache
from hashlib import sha256

import downloads
import pyarrow.json
import pyarrow.parquet
import pytest
from cluster import wait_until
from corpora import corpora_or_invented, given_corpora
from grow import write_grown

# News in four languages and two scripts, and long documents.
MIXED = ["multiling2011_cs", "multiling2011_en", "multiling2011_fr", "multiling2011_hi", "wiki300"]
os.environ.update(NO_GCE_CHECK="true", AWS_EC2_METADATA_DISABLED="true")  # no search for cloud credentials
RUN_SECONDS = 3600  # many times what a run needs; only a hang gets there


def pytest_addoption(parser):
    parser.addoption("--everything", action="store_true", help="all of wiki300, and each job at both sizes")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--everything"):
        extra = [item for item in items if item.get_closest_marker("everything")]
        config.hook.pytest_deselected(items=extra)
        items[:] = [item for item in items if item not in extra]


def pytest_report_header():
    return f"corpora: {given_corpora() or 'invented stand-ins'}"


def pytest_configure(config):
    config.addinivalue_line("markers", "everything: runs only under --everything")


@dataclass
class Output:
    """What must not depend on the runner: everything but how the rows fall into files."""

    counts: dict
    tables: dict
    pages: dict

    @classmethod
    def of(cls, folder):
        manifest = json.loads((folder / "_manifest.json").read_text())
        on_disk = {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}
        assert on_disk == {*manifest["files"], "_manifest.json"}
        tables, pages = {}, {}
        for name in manifest["files"]:
            path = folder / name
            if path.suffix == ".parquet":
                rows = [json.dumps(row).encode() for row in pyarrow.parquet.read_table(path).to_pylist()]
                tables.setdefault(path.parent.name, []).extend(rows)
            elif path.suffix in (".jsonl", ".zst"):
                tables.setdefault(path.parent.name, []).extend(pyarrow.input_stream(path).read().splitlines())
            else:
                pages[name] = path.read_bytes()
        return cls(manifest["counts"], {name: sorted(rows) for name, rows in tables.items()}, pages)

    def assert_equals(self, other):
        """In pieces, since pytest would take minutes to show the difference of two whole outputs."""
        assert self.counts == other.counts
        assert len(self.tables["summaries"]) == self.counts["summaries"] > 0
        assert self.tables.keys() == other.tables.keys()
        for name, rows in self.tables.items():
            for mine, theirs in zip(rows, other.tables[name], strict=True):
                assert mine == theirs
        assert self.pages.keys() == other.pages.keys()
        assert [name for name, page in self.pages.items() if page != other.pages[name]] == []


class Command:
    """A `beamsum` command that is running."""

    def __init__(self, folder, arguments, output):
        self.output, self.log = output or folder / "out", folder / "stderr.txt"
        command = [downloads.BIN / "beamsum", *map(str, arguments), "--output", self.output]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stderr=log)

    def status(self):
        return self.process.wait(RUN_SECONDS)

    def is_running(self):
        return self.process.poll() is None

    def await_first_rows(self):
        def is_writing():
            assert self.is_running(), self.log.read_text()
            return any(shard.stat().st_size for shard in self.output.rglob("*.jsonl"))

        wait_until(is_writing, "the first rows", RUN_SECONDS)

    def succeeds(self):
        assert self.status() == 0, self.log.read_text()

    def result(self):
        self.succeeds()
        return Output.of(self.output)


@pytest.fixture(scope="session")
def start(tmp_path_factory):
    commands = []

    def start(*arguments, output=None):
        commands.append(Command(tmp_path_factory.mktemp("run"), arguments, output))
        return commands[-1]

    yield start
    for command in commands:
        command.process.kill()


@pytest.fixture(scope="session")
def output_of():
    return Output.of


@pytest.fixture(scope="session")
def start_locally(start):
    """The same job on the default engine. It runs once, and beside the runner that it is compared with."""
    return cache(start)


@pytest.fixture(scope="session")
def same_as_local(start, start_locally):
    def check(job, flags):
        local = start_locally(*job)
        output = start(*job, *flags).result()
        output.assert_equals(local.result())
        return output

    return check


@pytest.fixture(scope="session")
def enriched_files():
    def read(folder):
        """The bytes of each data file and file of rejects. Not even their names may depend on the runner."""
        names = json.loads((folder / "_manifest.json").read_text())["sizes"]
        assert names
        return {name: sha256((folder / name).read_bytes()).hexdigest() for name in names}

    return read


@pytest.fixture(scope="session")
def enriches_as_local(start, enriched_files):
    def check(table, flags):
        job = ("enrich", "--input", table, "--format", "parquet", "--rows-per-file", 40)
        local, other = start(*job), start(*job, *flags)
        local.succeeds()
        other.succeeds()
        assert enriched_files(other.output) == enriched_files(local.output)

    return check


@pytest.fixture(scope="session")
def corpora():
    with corpora_or_invented(given_corpora()) as folder:
        yield folder


@pytest.fixture(scope="session")
def mixed_input(corpora, tmp_path_factory, pytestconfig):
    """A file for each of five corpora, and three bad records. Ids and groups repeat, so they get a prefix."""
    folder = tmp_path_factory.mktemp("mixed")
    for name in MIXED:
        path = corpora / name / "documents.jsonl.gz"
        rows = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
        if name == "wiki300" and not pytestconfig.getoption("--everything"):
            rows = rows[::10]  # the real one is six times the size of the others together
        rows = [row | {"id": f"{name}-{row['id']}", "group": f"{name}-{row['group']}"} for row in rows]
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "bad.jsonl").write_text(
        '{"id": "no-text", "group": "g"}\n{"id": "no-word", "group": "g", "text": "..."}\n{"id": \n'
    )
    return folder


@pytest.fixture(params=["per-document", "grouped", "digest"])
def mixed_job(request, mixed_input):
    return {
        "per-document": ("summarize", "--input", mixed_input),
        "grouped": ("summarize", "--input", mixed_input, "--group-by", "group", "--format", "parquet"),
        "digest": ("digest", "--input", mixed_input),
    }[request.param]


@pytest.fixture(scope="session")
def large_jsonl(corpora, tmp_path_factory):
    """10,000 articles in 1,000 groups, in one file."""
    path = tmp_path_factory.mktemp("large") / "articles.jsonl"
    write_grown(corpora / "multiling2011_en", 10_000, path)
    return path


@pytest.fixture(scope="session")
def large_parquet(large_jsonl):
    path = large_jsonl.with_suffix(".parquet")
    pyarrow.parquet.write_table(pyarrow.json.read_json(large_jsonl), path)  # one row group
    return path


@pytest.fixture(scope="session")
def large_jobs(large_jsonl, large_parquet):
    return {
        "per-document": ("summarize", "--input", large_parquet),
        "grouped": ("summarize", "--input", large_jsonl, "--group-by", "group"),
        "digest": ("digest", "--input", large_jsonl),
    }
