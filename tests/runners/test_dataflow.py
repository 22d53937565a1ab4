"""Nothing here reaches Dataflow: the job is built up to the point where it would be sent."""

import json
import subprocess

import downloads
import pytest

# The command, with any use of the network fatal, printing what the job would have carried.
DRY_RUN = """
import json, os, sys

def forbid_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        print("The dry run used the network:", arguments, file=sys.stderr, flush=True)
        os._exit(3)

sys.addaudithook(forbid_network)

from apache_beam.portability.api import beam_runner_api_pb2 as model
from apache_beam.runners.dataflow.internal import apiclient
from beamsum.pipelines import main

def show(job, options, graph, build=apiclient.Job.__init__):
    build(job, options, graph)
    [environment] = graph.components.environments.values()
    staged = [model.ArtifactStagingToRolePayload.FromString(d.role_payload) for d in environment.dependencies]
    steps = [step.unique_name for step in graph.components.transforms.values()]
    image = model.DockerPayload.FromString(environment.payload).container_image
    print(json.dumps({"staged": [file.staged_name for file in staged], "steps": steps, "image": image}))

apiclient.Job.__init__ = show
sys.exit(main())
"""
FLAGS = [
    "--runner=DataflowRunner",
    "--project=example",
    "--region=europe-west1",
    "--temp_location=gs://example/temp",
    "--sdk_location=container",
    "--dry_run=True",
    "--no_auth",
]


@pytest.fixture
def dry_run(tmp_path):
    def run(*arguments):
        paths = ["--input", downloads.CHECKOUT / "examples" / "news", "--output", tmp_path / "out"]
        command = [downloads.GCP_BIN / "python", "-c", DRY_RUN, *arguments, *paths, *FLAGS]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        assert "dry run" in done.stderr
        assert not (tmp_path / "out").exists()
        return json.loads(done.stdout)

    return run


def test_summarize_ships_the_wheel(dry_run):
    job = dry_run("summarize", "--group-by", "group", f"--extra_package={downloads.wheel()}")
    assert downloads.wheel().name in job["staged"]
    assert any("SelectSentences" in step for step in job["steps"])


def test_digest_names_the_image(dry_run):
    job = dry_run("digest", "--sdk_container_image=registry.example/beamsum:1")
    assert job["image"] == "registry.example/beamsum:1"
    assert any("WriteDigest" in step for step in job["steps"])
