"""A digest folder with state of version 3 goes on serving as `--previous`, and in a roundup."""

import json
from pathlib import Path

import pytest
from digest_support import Night, read_lines
from model_support import digest, stories_of, toy_model

OLD = Path(__file__).with_name("state-3")


@pytest.mark.parametrize("model", [toy_model, None])
def test_a_digest_goes_on_from_the_state(new_pipeline, tmp_path, model):
    assert json.loads((OLD / "digest/_manifest.json").read_text())["details"]["state_version"] == 3
    before, records = Night(OLD / "digest"), read_lines(OLD / "night-2.jsonl")
    after = digest(new_pipeline, tmp_path / "next", records, previous=before.folder, model=model)
    ferry = after.story("back")
    assert (ferry["group"], ferry["first_seen"]) == (before.story("ferry")["group"], "2026-03-03T00:00:00Z")
    assert [entry["headline"] for entry in ferry["timeline"]] == ["Island ferry stopped"]
    assert (after.story("roof")["group"] == before.story("toit")["group"]) == (model is not None)


def test_its_rows_are_rounded_up(beamsum, tmp_path):
    assert beamsum("roundup", "--digests", OLD, "--output", tmp_path).status == 0
    assert stories_of(Night(tmp_path)) == [["bac", "ferry"], ["toit"]]
    assert Night(tmp_path).story("ferry")["sections"] == ["Boats"]
