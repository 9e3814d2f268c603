"""The zone that a person means."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from core.errors import BadInput
from core.when.places import zone_meant

WINTER = datetime(2027, 1, 10, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("typed", "near", "meant"),
    [
        ("GMT+2", "UTC", "Etc/GMT-2"),
        ("utc + 2", "Europe/Athens", "Europe/Athens"),
        ("-03:00", "UTC", "Etc/GMT+3"),
        ("UTC+5:30", "UTC", "Asia/Kolkata"),
        ("Etc/GMT+2", "UTC", "Etc/GMT+2"),
        ("EST", "UTC", "America/New_York"),
        ("EST", "America/Toronto", "America/Toronto"),
        ("IST", "Asia/Kolkata", "Asia/Kolkata"),
        ("GMT", "Europe/London", "Europe/London"),
        ("UTC", "Europe/London", "UTC"),
        ("Boston", "UTC", "America/New_York"),
        ("new delhi", "UTC", "Asia/Kolkata"),
        ("São Paulo", "UTC", "America/Sao_Paulo"),
        ("America/New York", "UTC", "America/New_York"),
        ("Kenya", "UTC", "Africa/Nairobi"),
    ],
)
def test_a_zone_is_read_as_people_mean_it(typed, near, meant):
    assert zone_meant(typed, WINTER, ZoneInfo(near)).key == meant


@pytest.mark.parametrize("typed", ["IST", "Australia", "UTC+2:10", "UTC+30", "Atlantis", "", "東京"])
def test_what_could_be_several_zones_or_none_is_refused(typed):
    with pytest.raises(BadInput):
        zone_meant(typed, WINTER, ZoneInfo("UTC"))
