"""Which run of a folder a night goes on from."""

import json
import shutil
import struct
from pathlib import Path

import pytest
import zstandard
from digest_support import record_on

from beamsum.core.inputs import DataError
from beamsum.pipelines import main
from beamsum.transforms.digest._previous import EarlierRun, History, Night, history_of


def day(number):
    return f"2025-03-{number:02}T00:00:00Z" if number else None


def previous_of(output, runs, *, newest=None, until=None):
    """Each run is a name, its day, and the name of the run that it went on from."""
    numbers, found = {None: 0}, []
    for name, time, previous in runs:
        numbers[name] = numbers.get(previous, 1) + 1
        found.append(
            EarlierRun(f"/runs/{name}", Night(day(time), numbers[name], previous and f"/runs/{previous}"))
        )
    night = History(found, f"/runs/{output}", day(until)).tonight(day(newest) or "")
    return night.previous and night.previous.removeprefix("/runs/")


WEEK = [("mon", 3, None), ("tue", 4, "mon"), ("fri", 7, "tue")]


@pytest.mark.parametrize("clock", ["newest", "until"])
@pytest.mark.parametrize(("tonight", "expected"), [(2, None), (5, "tue"), (8, "fri")])
def test_the_latest_run_before_this_night_is_taken(clock, tonight, expected):
    assert previous_of("new", WEEK, **{clock: tonight}) == expected


def test_a_backfill_does_not_displace_a_later_night():
    assert previous_of("sat", [*WEEK, ("wed", 5, "tue"), ("thu", 6, "wed")], until=8) == "fri"


def test_another_run_of_the_same_night_is_not_before_it():
    assert previous_of("again", WEEK, until=7) == "tue"


def test_folders_may_be_reused_in_turn():
    assert previous_of("mon", WEEK[1:], until=10) == "fri"


@pytest.mark.parametrize("newest", [7, None])
def test_an_unchanged_or_empty_feed_goes_on_from_the_last_run(newest):
    assert previous_of("sat", WEEK, newest=newest) == "fri"


def test_an_undated_night_run_again_passes_over_those_that_followed_it():
    assert previous_of("b", [("d", None, None), ("c", None, "b"), ("a", None, "c")]) == "d"


def test_numbered_folders_keep_their_order_when_an_article_is_dated_in_the_future():
    runs = [("night-8", 3, None), ("night-9", 31, "night-8")]
    assert previous_of("night-10", runs, newest=5) == "night-9"
    assert previous_of("night-11", [*runs, ("night-10", 5, "night-9")], newest=6) == "night-10"
    assert previous_of("night-7", runs, newest=2) is None


def edit_manifest(folder, **changes):
    path = folder / "_manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def night_details(time, number=2, previous=None):
    return {"state_version": 1, "night": {"time": time, "number": number, "previous": previous}}


@pytest.fixture(scope="module")
def first_night(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    (folder / "in.jsonl").write_text(json.dumps(record_on("ferry", "boats")))
    paths = ["--input", str(folder / "in.jsonl"), "--output", str(folder / "out")]
    assert main(["digest", *paths, "--until", day(1), "--language", "en"]) == 0
    return folder / "out"


@pytest.fixture
def runs(first_night, tmp_path):
    """Two whole nights, named 1 and 2 after their days."""
    first, second = (shutil.copytree(first_night, tmp_path / "runs" / name) for name in "12")
    edit_manifest(second, details=night_details(day(2), previous=str(first)), options={"until": day(2)})
    return tmp_path / "runs"


def start_of(previous, since=None):
    start = history_of(str(previous), None, day(9), since).start("")
    return start.night.previous and Path(start.night.previous).name, start.warnings


def rewrite(table, change):
    def damage(folder):
        shard = next((folder / table).iterdir())
        shard.write_bytes(change(shard.read_bytes()))

    return damage


def with_other_rows(data):
    """A sound file of the same size: one row, and then a frame of padding that zstd skips."""
    row = zstandard.compress(b'{"ego": 1}\n')
    padding = len(data) - len(row) - 8
    return row + struct.pack("<II", 0x184D2A50, padding) + bytes(padding)


DAMAGE = {
    "a cut manifest": lambda folder: (folder / "_manifest.json").write_text('{"format_version": 1, "c'),
    "no manifest": lambda folder: (folder / "_manifest.json").unlink(),
    "no night": lambda folder: edit_manifest(folder, details={}),
    "a time that is none": lambda folder: edit_manifest(folder, details=night_details("soon")),
    "a number that is none": lambda folder: edit_manifest(folder, details=night_details(day(2), "two")),
    "no state": lambda folder: shutil.rmtree(folder / "state"),
    "cut state": rewrite("state", lambda data: data[:-9]),
    "zeroed state": rewrite("state", lambda data: bytes(len(data))),
    "other rows as state": rewrite("state", with_other_rows),
    "a changed byte of state": rewrite("state", lambda data: data[:-1] + bytes([data[-1] ^ 1])),
    "changed rows": rewrite("summaries", lambda data: data * 2),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_run_is_passed_over_with_a_warning_unless_it_is_named(runs, kind):
    assert start_of(runs) == ("2", [])
    DAMAGE[kind](runs / "2")
    previous, [warning] = start_of(runs)
    assert previous == "1" and f"damaged run {runs / '2'}" in warning
    with pytest.raises(DataError, match=str(runs / "2")):
        start_of(runs / "2")

    DAMAGE[kind](runs / "1")
    previous, warnings = start_of(runs)
    assert (previous, len(warnings)) == (None, 2)


def test_a_failed_night_and_other_folders_are_passed_over_in_silence(runs, save):
    for name in ("3/_beamsum_staging/a/b.jsonl", "notes/state/texas.txt", "index.html"):
        save(b"x", f"runs/{name}")
    assert start_of(runs) == ("2", [])


@pytest.mark.parametrize("change", [{"format_version": 2}, {"details": {"state_version": 99}}])
def test_a_newer_run_is_not_taken_for_a_damaged_one(runs, change):
    edit_manifest(runs / "2", **change)
    with pytest.raises(DataError, match=r"(?i)upgrade beamsum"):
        start_of(runs)


@pytest.mark.parametrize(
    ("until", "since", "warns"),
    [
        (day(2), None, False),
        (day(2), day(1), False),
        (day(2), day(2), False),
        (day(2), "2025-03-02T01:00:00Z", True),
        (None, day(3), False),  # the run's time is then only that of its newest article
        (None, day(4), True),
    ],
)
def test_a_gap_before_since_gives_a_warning(runs, until, since, warns):
    edit_manifest(runs / "2", options={"until": until})
    for previous in (runs, runs / "2"):
        assert [f"--since {day(2)}" in warning for warning in start_of(previous, since)[1]] == [True] * warns


def test_the_command_prints_and_records_the_warnings(beamsum, runs, first_night):
    DAMAGE["zeroed state"](runs / "2")
    paths = ["--input", first_night.parent / "in.jsonl", "--previous", runs, "--output", runs / "4"]
    result = beamsum("digest", *paths, "--since", day(3), "--until", day(4), "--language", "en")
    assert result.status == 0 and f"Went on from {runs / '1'}." in result.stderr
    manifest = json.loads((runs / "4" / "_manifest.json").read_text())
    assert manifest["counts"]["seen"] == 1
    for words in ("passed over the damaged run", "there is a gap"):
        [warning] = [warning for warning in manifest["warnings"] if warning.startswith(words)]
        assert f"Warning: {warning}" in result.stderr
    page = (runs / "4" / "digest.html").read_text()
    assert f"no night has read those from {day(1)} to {day(3)}" in page and "Nothing new." not in page
