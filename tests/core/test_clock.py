import time

import pytest

from secondbrain.core import clock


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("2026-12-25", "2026-12-25T00:00:00"),
        ("2026/1/2 9:30", "2026-01-02T09:30:00"),
        ("2026-12-25t09:30:01.123z", "2026-12-25T09:30:01Z"),
        ("2026-12-25T00:30:00+05:30", "2026-12-24T19:00:00Z"),
        ("2026-12-25 09:30:00 -0800", "2026-12-25T17:30:00Z"),
        ("2026-12-25 09:30 -5", "2026-12-25T14:30:00Z"),
        ("2026-12-25 9:30 PM", "2026-12-25T21:30:00"),
        ("2026.12.25 12:05am", "2026-12-25T00:05:00"),
        *((text, None) for text in ("", "soon", "01/02/2026", "2026-02-30", "0001-01-01T00:00+01:00")),
    ],
)
def test_only_a_real_date_spelt_year_first_is_a_time(text, read):
    assert clock.read_time(text) == read


@pytest.mark.parametrize(("seconds", "year"), [(-5, "1970"), (1e9, "2001"), (1e18, "2999")])
def test_any_file_time_is_a_time_that_can_be_read(seconds, year):
    assert clock.read_time(clock.from_epoch(seconds)).startswith(year)


@pytest.mark.parametrize(("text", "passed"), [("0001-01-01T00:00:00", True), ("9999-12-31T23:59:59", False)])
def test_the_ends_of_the_calendar_can_be_compared_and_reported(text, passed):
    assert [clock.local(time) < clock.local(clock.now()) for time in (text, text + "Z")] == [passed, passed]
    assert clock.with_offset(text).startswith(text[:4])


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs POSIX time zones")
def test_a_reading_of_the_local_clock_takes_the_local_offset():
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", "IST-5:30")
            time.tzset()
            assert clock.with_offset("2026-12-25T09:30:00") == "2026-12-25T09:30:00+05:30"
            assert clock.local("2026-12-25T09:30:00Z").hour == 15
    finally:
        time.tzset()
