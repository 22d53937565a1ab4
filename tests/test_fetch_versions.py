"""A fetch folder of any version goes on serving `fetch` and `digest`."""

import json
import shutil
from pathlib import Path

import pytest
from fetch_support import FERRY, LOCK

from beamsum.pipelines.fetching import read_feed_list


@pytest.mark.parametrize("version", [1, 2])
def test_its_entries_are_known_and_its_failure_is_told(site, desk, version):
    stored = Path(__file__).with_name(f"fetch-{version}")
    shutil.copytree(stored / "feeds", desk.folder)
    state = desk.folder / "_fetch-state.json"
    assert json.loads(state.read_text())["version"] == version
    page = (desk.digest("night").folder / "digest.md").read_text()
    assert FERRY.text in page and "has failed since" in page and "k7f3q9x2" not in page

    # A feed is known by a hash of its address, and the test's site has another port.
    arguments = desk.arguments(site.feed("/rss", "Harbour Post", [LOCK, FERRY]))
    old, new = (read_feed_list(str(path))[0].key for path in (stored / "list.txt", arguments[2]))
    state.write_text(state.read_text().replace(old, new))
    assert desk.fetch(site.address + "/rss").status == 0
    assert desk.texts == [FERRY.text, LOCK.text]
