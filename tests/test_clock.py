"""Which date a night takes for its time."""

import pytest

from beamsum.core.news import newest_credible

NOW = "2026-06-10T00:00:00Z"


@pytest.mark.parametrize(
    ("days", "expected"),
    [
        ({"2026-06-08": 1, "2026-06-11": 1}, "2026-06-11"),  # tomorrow's edition
        ({"2026-06-08": 1, "2026-10-06": 1}, "2026-06-08"),  # day and month swapped
        ({"2019-03-01": 4, "2019-03-02": 5, "2020-03-02": 1}, "2019-03-02"),  # a wrong year in an old feed
        ({"1969-12-31": 1, "2019-03-01": 4, "2020-03-02": 1}, "2019-03-01"),  # a clock's zero spans nothing
        ({"2019-03-01": 4, "2020-03-02": 3}, "2020-03-02"),  # too many to be mistakes
        ({"2015-03-01": 1, "2019-03-01": 1, "2020-03-02": 1}, "2020-03-02"),  # a feed that seldom posts
        ({"2040-01-01": 1, "2040-01-02": 1}, "2040-01-02"),  # all ahead, so it is the clock that is wrong
        ({"2040-01-01": 1}, None),
        ({}, None),
    ],
)
def test_the_newest_date_that_can_be_right(days, expected):
    dated = [(f"{day}T00:00:00Z", count) for day, count in days.items()]
    assert newest_credible(dated, NOW) == (expected and f"{expected}T00:00:00Z")
