"""Calendars as producers really write them: shared UIDs, cancelled titles, whole days and stated offsets."""

import signal
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from aiohttp import web

from activities.sources.ical import reader
from activities.sources.ical.lines import only_used, text_in
from activities.sources.kinds import calendar as reading
from drill.calendars import event, ics, timed
from state.calendars import calendars

pytestmark = pytest.mark.filterwarnings("ignore")
YEAR = (datetime(2027, 1, 1, tzinfo=UTC).timestamp(), datetime(2028, 1, 1, tzinfo=UTC).timestamp())


def read(*parts, zone="Europe/Berlin", names=()):
    """Each entry as its title, its local start, its length in hours, and whether it is all day."""
    text = only_used(text_in(ics(*parts).encode()), {}, names)
    left_out, *entries = reader.read(text, ZoneInfo(zone), [YEAR])
    signal.signal(signal.SIGVTALRM, signal.SIG_DFL)
    assert left_out == {"broken": {}, "unknown_zones": []}
    assert len({entry[:2] for entry in entries}) == len(entries)
    return [
        (title, f"{datetime.fromtimestamp(start, ZoneInfo(zone)):%m-%d %H:%M}", (end - start) / 3600, all_day)
        for _, _, title, start, end, all_day, *_ in sorted(entries, key=lambda entry: entry[3])
    ]


def on(day, uid, title, *lines):
    return event(uid, title, f"DTSTART:202703{day}T090000", *lines)


def days(*parts, **more):
    return [(title, start[3:5]) for title, start, *_ in read(*parts, **more)]


@pytest.mark.parametrize("uid", ["same", "None", "", "null@example.org"])
@pytest.mark.parametrize("titles", ["ABC", "AAA"])
def test_events_that_share_a_uid_are_all_there(uid, titles):
    expected = list(zip(titles, ("10", "11", "12"), strict=True))
    assert days(*(on(day, uid, title) for title, day in expected)) == expected


def test_a_higher_sequence_still_replaces():
    assert days(on(11, "u", "B", "SEQUENCE:1"), on(10, "u", "A")) == [("B", "11")]
    shared = on(10, "u", "A"), on(11, "u", "B"), on(13, "u", "B", "SEQUENCE:2")
    assert days(*shared) == [("A", "10"), ("B", "13")]


def test_a_series_that_shares_its_uid_keeps_its_exceptions():
    moved = on(15, "u", "A", "RECURRENCE-ID:20270311T090000")
    assert days(on(10, "u", "A", "RRULE:FREQ=DAILY;COUNT=2"), on(12, "u", "B"), moved) == [
        ("A", "10"),
        ("B", "12"),
        ("A", "15"),
    ]


@pytest.mark.parametrize("uids", [("None",) * 3, ("same",) * 3, ("a{}", "b{}", "c{}")])
async def test_reminders_follow_events_whose_uids_say_nothing(life, uids):
    async def export(number, *starts):
        listed = zip(uids, ("Vet", "Dentist", "Haircut"), starts, strict=True)
        await life.calendar(
            *(timed(uid.format(number), title, life.at(at)) for uid, title, at in listed if at)
        )
        return [(e.id, e.title) for e in life.events()]

    first = await export(1, "10 10:00", "11 10:00", "30 10:00")
    vet, dentist = life.remind("1h before e1", "cat"), life.remind("1h before e2", "brush")
    assert await export(2, "10 10:00", "18 12:00", "30 10:00") == first
    assert life.reminder(dentist).next_at == life.at("18 11:00")
    assert await export(3, None, "18 12:00", "30 10:00") == first[1:]
    assert life.reminder(vet).status == "dropped" and len(life.sent()) == 2


@pytest.mark.parametrize(
    ("title", "lines", "stays"),
    [
        ("Canceled: Review", ["TRANSP:TRANSPARENT"], False),
        ("Abgesagt: Review", ["TRANSP:OPAQUE", "X-MICROSOFT-CDO-BUSYSTATUS:FREE"], False),
        ("Annulé : Review", ["TRANSP:TRANSPARENT"], False),
        ("CANCELLED Review", ["TRANSP:TRANSPARENT"], False),
        ("FW: Canceled: Review", ["TRANSP:TRANSPARENT"], False),
        ("[CANCELLED] Review", [], False),
        ("Review (cancelled)", [], False),
        ("Canceled: Review", ["TRANSP:OPAQUE"], True),
        ("Cancelled flights: claim", ["TRANSP:TRANSPARENT"], True),
        ("Cancel the gym", ["TRANSP:TRANSPARENT"], True),
        ("Check that it was cancelled", [], True),
    ],
)
def test_a_title_can_cancel(title, lines, stays):
    assert bool(read(on(10, "u", title, "STATUS:CONFIRMED", *lines))) == stays


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/New_York"])
@pytest.mark.parametrize(
    "until",
    ["11T150000Z", "12T145959Z", "12T050000Z", "13T045959Z", "11T183000Z", "12T235959Z", "12T000000Z", "12"],
)
def test_a_series_of_whole_days_ends_on_its_last_day(zone, until):
    series = event("u", "A", "DTSTART;VALUE=DATE:20270310", f"RRULE:FREQ=DAILY;UNTIL=202703{until}")
    assert [day for _, day in days(series, zone=zone)] == ["10", "11", "12"]


@pytest.mark.parametrize(
    "lines",
    [
        ["DTSTART;VALUE=DATE:20270310", "DTEND;VALUE=DATE:20270310"],
        ["DTSTART:20270310", "DURATION:PT0S"],
        ["DTSTART;VALUE=DATE:20270310", "DTEND:20270310T235959"],
        ["DTSTART;VALUE=DATE:20270310T000000"],
        ["DTSTART;VALUE=DATE:2027-03-10"],
        ["DTSTART;TZID=Asia/Tokyo;VALUE=DATE:20270310"],
        ["DTSTART:20270310T000000", "DTEND:20270310T235900"],
        ["DTSTART:20270310T000000", "DURATION:P1D"],
        ["DTSTART;TZID=Europe/Berlin:20270310T000000", "DTEND;TZID=Europe/Berlin:20270311T000000"],
        ["DTSTART:20270309T230000Z", "DTEND:20270310T230000Z"],
        ["DTSTART:20270309T150000Z", "DTEND:20270310T150000Z", "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"],
    ],
)
def test_a_whole_day_however_it_is_written(lines):
    assert read(event("u", "A", *lines)) == [("A", "03-10 00:00", 24, True)]


def test_exceptions_to_whole_days_may_be_written_as_times():
    series = event(
        "u", "A", "DTSTART;VALUE=DATE:20270310", "RRULE:FREQ=DAILY;COUNT=3", "EXDATE:20270310T150000Z"
    )
    moved = event("u", "A", "RECURRENCE-ID;TZID=Asia/Tokyo:20270312T000000", "DTSTART;VALUE=DATE:20270320")
    assert days(series, moved, zone="Asia/Tokyo") == [("A", "10"), ("A", "20")]


def test_a_day_long_shift_is_not_a_whole_day():
    assert read(event("u", "A", "DTSTART:20270310T070000Z", "DURATION:P1D")) == [
        ("A", "03-10 08:00", 24, False)
    ]


@pytest.mark.parametrize(
    ("name", "utc"),
    [
        ("(UTC+09:00) Osaka, Sapporo, Tokyo", "03:00"),
        ('"(UTC+09:00) Osaka, Sapporo, Tokyo"', "03:00"),
        ("(GMT +09:00)", "03:00"),
        ("GMT+9", "03:00"),
        ("UTC+0530", "06:30"),
        ("UTC+5.5", "06:30"),
        ("UTC+5.30", "06:30"),
        ("UTC+5.75", "06:15"),
        ('"-03:30"', "15:30"),
        ("Z", "12:00"),
        ("(UTC) Coordinated Universal Time", "12:00"),
        ("Etc/GMT+9", "21:00"),
        ("(UTC+01:00) Amsterdam, Berlin, Bern, Rome", "10:00"),
        ("(UTC-05:00) Eastern Time (US & Canada)", "16:00"),
    ],
)
def test_a_zone_that_states_its_offset(name, utc):
    one = event("u", "A", f"DTSTART;TZID={name}:20270710T120000", f"DTEND;TZID={name}:20270710T130000")
    assert read(one, zone="Atlantic/Reykjavik") == [("A", f"07-10 {utc}", 1, False)]


@pytest.mark.parametrize("names", [["sam@example.org"], ["sam"]])
def test_only_the_persons_own_refusals_are_left_out(names):
    guest = "ATTENDEE;PARTSTAT={}:mailto:{}".format
    mine = on(10, "a", "A", guest("DECLINED", "Sam@example.org"))
    theirs = on(11, "b", "B", guest("ACCEPTED", "sam@example.org"), guest("DECLINED", "sam@other.example"))
    assert days(mine, theirs, names=names) == [("B", "11")]


async def test_a_host_that_serves_only_browsers_and_an_address_given_by_hand(life, site):
    declined = "ATTENDEE;PARTSTAT=DECLINED:mailto:me@example.org"

    async def feed(request):
        body = ics(on(10, "a", "A"), on(11, "b", "B", declined))
        return web.Response(text=body, status=200 if "Chrome/" in request.headers["User-Agent"] else 500)

    site.pages["/feed"] = feed
    added = await reading.add(life.home, "life", calendars.Address.read(site.url("/feed")))
    assert len(life.events()) == 2 and calendars.UNKNOWN_REFUSALS in added.known
    await reading.add(life.home, "life", calendars.Address.read(site.url("/feed"), me="Me@example.org"))
    assert [e.title for e in life.events()] == ["A"]
    assert calendars.address_of(life.home, added).own_names == ["me@example.org"]
