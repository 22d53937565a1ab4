"""Folders that the first release wrote still open, and those that cannot be trusted are refused."""

import json
import shutil
from pathlib import Path

import pytest

from beamsum.core.inputs import from_dict
from beamsum.schemas import Story, Summary
from beamsum.transforms.writing import OutputFolder

FERRY = "s0986d0da94f703fb"


@pytest.fixture
def old(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "old")
    (folder / "references.jsonl").write_text(
        '{"group": "ferry", "summaries": ["The ferry is out of service."]}\n'
    )
    return folder


@pytest.mark.parametrize(("name", "row_type"), [("digest", Story), ("groups", Summary)])
def test_the_rows_are_read_and_reported(old, beamsum, name, row_type):
    rows = [from_dict(row_type, row) for row in OutputFolder(old / name).rows("summaries")]
    assert sorted(len(row.documents) for row in rows) == [1, 2]
    assert beamsum("report", old / name).status == 0
    page = (old / name / "report.html").read_text(encoding="utf-8")
    assert "Otters are breeding on Cobb Brook" in page and "invalid_json" in page


def test_the_summaries_are_scored(old, beamsum):
    result = beamsum("evaluate", "--summaries", old / "groups", "--references", old / "references.jsonl")
    assert result.status == 0 and "ROUGE-1" in result.stdout


def test_a_digest_goes_on_from_the_state(old, beamsum, tmp_path):
    flags = ["--input", old / "night-2.jsonl", "--previous", old / "digest", "--output", tmp_path / "next"]
    assert beamsum("digest", *flags).status == 0
    folder = OutputFolder(tmp_path / "next")
    stories = {row["documents"][0]["id"]: row for row in folder.rows("summaries")}
    assert (stories["courier-339"]["group"], stories["courier-339"]["status"]) == (FERRY, "continuing")
    assert (stories["estuarypost-646"]["status"], folder.manifest().counts["seen"]) == ("new", 1)

    ferry = stories["courier-339"]
    assert ferry["first_seen"].startswith("2025-03-10") and ferry["timeline"] == []
    text = "The Skerry Island ferry Marigold has passed its sea trials in Wendle Sound with a new engine."
    (third := tmp_path / "night-3.jsonl").write_text(json.dumps({"text": text, "published": "2025-03-13"}))
    assert (
        beamsum("digest", "--input", third, "--previous", folder.path, "--output", tmp_path / "last").status
        == 0
    )
    (row,) = OutputFolder(tmp_path / "last").rows("summaries")
    assert (row["group"], row["first_seen"]) == (FERRY, ferry["first_seen"])
    assert [entry["headline"] for entry in row["timeline"]] == [ferry["headline"]]


@pytest.mark.parametrize("cause", ["has no _manifest.json", "newer than this beamsum"])
def test_every_command_refuses_a_folder_that_it_cannot_trust(old, beamsum, tmp_path, cause):
    folder, manifest = old / "digest", old / "digest/_manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 1000}))
    if "no _manifest" in cause:
        manifest.unlink()
    for command in (
        ["report", folder],
        ["evaluate", "--summaries", folder, "--references", old / "references.jsonl"],
        ["digest", "--previous", folder, "--input", old / "night-2.jsonl", "--output", tmp_path / "next"],
    ):
        result = beamsum(*command)
        [message] = result.stderr.splitlines()
        assert result.status == 1 and cause in message and str(folder) in message
