"""Which run of a folder a night goes on from."""

import pytest

from beamsum.transforms.digest._previous import EarlierRun, History, Night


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
