"""A digest folder with state of version 2 goes on serving as `--previous`."""

import json
from pathlib import Path

from digest_support import Night

OLD = Path(__file__).with_name("state-2")


def test_a_digest_goes_on_from_the_state(beamsum, tmp_path):
    flags = ["--input", OLD / "night-2.jsonl", "--previous", OLD / "digest", "--output", tmp_path]
    assert json.loads((OLD / "digest/_manifest.json").read_text())["details"]["state_version"] == 2
    assert beamsum("digest", *flags).status == 0
    before, after = Night(OLD / "digest"), Night(tmp_path)
    assert [(row["id"], row["repeats_id"]) for row in after.table("seen")] == [("frost-copy", "frost")]
    assert after.story("frost-lode")["status"] == "new"
    assert after.story("otters-2")["group"] == before.story("otters")["group"]
    assert "first time in forty years" in (tmp_path / "digest.md").read_text()
