"""Dates that cannot be right. All are written as `iso_date` gives them."""

from datetime import datetime, timedelta

SLACK = 2  # days by which a date may be ahead, as with a wrong time zone or tomorrow's edition
LONGEST_GAP = 180  # days by which a date may follow all others, where there is no clock to go by
_FIRST_NEWSPAPER = "1605"
# Where the clocks of SQL Server, spreadsheets, NTP, QuickTime and Unix start, in any time zone.
# Seconds that were taken for milliseconds end up later in January 1970.
_ZEROS = (
    *("1752-12-31", "1753-01-01", "1899-12-3", "1900-01-01", "1903-12-31", "1904-01-01"),
    *("1969-12-31", "1970-01"),
)
_FIRST_WEB_PAGE = "1991"


def is_clock_zero(date: str, night: str) -> bool:
    """Whether a date stands for a missing one. Where the `night` is itself of a past age, it may be true."""
    return night >= _FIRST_WEB_PAGE and (date < _FIRST_NEWSPAPER or date.startswith(_ZEROS))


def is_misdated(date: str, night: str, now: str) -> bool:
    """Whether a date is still to come, or stands for a missing one.

    The clock, `now`, judges that, since an old night's archive has later dates that are true. Only a `night`
    that is itself still to come judges by its own time.
    """
    if _is_after(night, now, SLACK):
        return _is_after(date, night, LONGEST_GAP) or is_clock_zero(date, night)
    return _is_after(date, now, SLACK) or is_clock_zero(date, night)


def _is_after(date: str, other: str, days: int) -> bool:
    return date > other and datetime.fromisoformat(date) - datetime.fromisoformat(other) > timedelta(days)
