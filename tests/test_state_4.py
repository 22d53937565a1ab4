"""A digest folder with state of version 4, which is compressed, goes on serving as `--previous`."""

import json
from pathlib import Path

from digest_support import Night

OLD = Path(__file__).with_name("state-4")


def test_its_articles_are_seen_and_its_stories_go_on(beamsum, tmp_path):
    before, after = Night(OLD / "digest"), Night(tmp_path)
    assert json.loads((before.folder / "_manifest.json").read_text())["details"]["state_version"] == 4
    flags = "--input", OLD / "night-2.jsonl", "--previous", before.folder, "--output", tmp_path
    assert beamsum("digest", *flags).status == 0
    assert [(row["id"], row["repeats_title"]) for row in after.table("seen")] == [("roof", "Library shut")]
    assert [row["group"] for row in after.rows] == [before.story("ferry")["group"]]


def test_a_new_night_writes_the_same_fields(beamsum, tmp_path):
    def fields_of(folder):
        return {(row["kind"], *sorted(row)) for row in Night(folder).table("state")}

    assert beamsum("digest", "--input", OLD / "night-2.jsonl", "--output", tmp_path).status == 0
    assert fields_of(tmp_path) == fields_of(OLD / "digest")
