"""What a calendar file means. The reader runs in this process here, for speed; the other tests use its child."""

import re
import signal
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from zoneinfo import ZoneInfo

import icalendar
import pytest
import recurring_ical_events

from activities.sources.ical import reader
from activities.sources.ical.lines import text_in
from drill.calendars import event, ics

pytestmark = pytest.mark.filterwarnings("ignore")

BERLIN = ZoneInfo("Europe/Berlin")
SPRING = (datetime(2027, 3, 1, tzinfo=BERLIN), datetime(2027, 4, 10, tzinfo=BERLIN))
SHIPPED = [
    path
    for package, folder in (("icalendar", "tests"), ("recurring_ical_events", "test"))
    for path in sorted(Path(find_spec(package).origin).parent.glob(f"{folder}/calendars/*.*"))
]
# The libraries give these files' whole days no length, a time of day, or one repeat too few.
MISREAD = ("example", "Germany_Holidays", "issue_201_", "issue_28_")
WEEKLY = ("DTSTART;TZID=America/New_York:20270308T090000", "DURATION:PT30M", "RRULE:FREQ=WEEKLY;COUNT=4")
GOOD = event("good", "Crèche, £20", "DTSTART:20270309T140000Z")


@pytest.fixture(autouse=True)
def restored_signal():
    yield
    signal.signal(signal.SIGVTALRM, signal.SIG_DFL)


def read(data, span=SPRING):
    icalendar.use_zoneinfo()  # forgets the zones of the last calendar, as a new process would
    text = text_in(data if isinstance(data, bytes) else data.encode())
    return reader.read(text, BERLIN, [tuple(moment.timestamp() for moment in span)])


def starts(*parts):
    return [
        f"{datetime.fromtimestamp(at, BERLIN):%d %b %H:%M}"
        for at in sorted(e[3] for e in read(ics(*parts))[1:])
    ]


def test_a_repeat_keeps_its_own_zone_through_both_clock_changes():
    assert starts(event("a", "Call", *WEEKLY)) == [
        "08 Mar 15:00",
        "15 Mar 14:00",
        "22 Mar 14:00",
        "29 Mar 15:00",
    ]


def test_exceptions_and_moved_and_cancelled_instances():
    instance = "RECURRENCE-ID;TZID=America/New_York:202703{}T090000".format
    assert starts(
        event("a", "Call", instance(22), "DTSTART:20270324T100000Z"),
        event("a", "Call", *WEEKLY, "EXDATE:20270315T130000Z"),
        event("a", "Call", instance(29), "STATUS:CANCELLED"),
    ) == ["08 Mar 15:00", "24 Mar 11:00"]


def test_only_what_the_owner_has_declined_is_left_out():
    guest = "ATTENDEE;PARTSTAT={};CN=Someone:mailto:{}@example.org".format
    second = ("RECURRENCE-ID;TZID=America/New_York:20270315T090000", "DTSTART:20270315T130000Z")
    assert starts(
        "X-WR-CALNAME:Me@example.org",
        event("a", "Call", *WEEKLY, guest("ACCEPTED", "me"), guest("DECLINED", "not-me")),
        event("a", "Call", *second, "STATUS:CONFIRMED", guest("DECLINED", "me")),
    ) == ["08 Mar 15:00", "22 Mar 14:00", "29 Mar 15:00"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["DTSTART;TZID=Pacific Standard Time:20270309T090000"], ["09 Mar 18:00"]),
        (['DTSTART;TZID="W. Europe Standard Time":20270330T090000'], ["30 Mar 09:00"]),
        (["DTSTART:20270327T090000", "RRULE:FREQ=DAILY;COUNT=2"], ["27 Mar 09:00", "28 Mar 09:00"]),
        (
            ["DTSTART:20270308T090000", "RRULE:FREQ=DAILY;COUNT=2;BYDAY=MO, FR"],
            ["08 Mar 09:00", "12 Mar 09:00"],
        ),
        (["DTSTART;VALUE=DATE:19800312", "RRULE:FREQ=YEARLY", "EXDATE;VALUE=DATE:"], ["12 Mar 00:00"]),
        (["DTSTART:20270309T090000Z", "STATUS:CANCELLED"], []),
        (["DTSTART:20290309T090000Z"], ["09 Mar 10:00"]),
        (["DTSTART:20270309T090000Z", "BEGIN:VALARM", "DURATION:x", "END:VALARM"], ["09 Mar 10:00"]),
    ],
)
def test_times_as_programs_write_them(lines, expected):
    assert starts("X-WR-TIMEZONE:Nowhere", event("a", "A", *lines)) == expected


def test_an_all_day_event_is_a_local_day_even_when_that_has_23_hours():
    _, (*_, start, end, all_day, _, _) = read(ics(event("a", "Trip", "DTSTART;VALUE=DATE:20270328")))
    assert (start, end - start, all_day) == (
        datetime(2027, 3, 28, tzinfo=BERLIN).timestamp(),
        23 * 3600,
        True,
    )


def test_an_unknown_zone_is_named():
    assert read(ics(event("a", "A", "DTSTART;TZID=Mars:20270309T090000")))[0]["unknown_zones"] == ["Mars"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["DTSTART:soon"], "DTSTART line is damaged"),
        ([], "no start"),
        (["DTSTART:20270309T090000Z", "RRULE:FREQ=WEEKLY;UNTL=2027"], "not valid"),
        (["DTSTART:20270309T090000Z", "RRULE:FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30;BYSETPOS=2"], "too long"),
    ],
)
def test_one_broken_series_costs_no_other_event(lines, cause, monkeypatch):
    monkeypatch.setattr(reader, "SERIES_CPU_SECONDS", 0.3)
    left_out, *entries = read(ics(event("bad", "Bad", *lines), GOOD))
    assert cause in left_out["broken"]["bad"]
    assert [entry[0] for entry in entries] == ["good"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\r\n", "\n").encode(),
        lambda text: text.replace("\r\n", "\r").encode(),
        lambda text: text.replace("\r\n", " \r\n\r\n").encode(),
        lambda text: text.encode().replace(b"\xc3\xa8", b"\xc3\r\n \xa8"),
        lambda text: f"```\n{text}```".encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    assert read(saved(ics(GOOD))) == read(ics(GOOD))
    assert read(ics(GOOD))[1][2] == "Crèche, £20"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "empty"),
        ("<!DOCTYPE html><form>", "login page"),
        (ics(GOOD)[:-20], "cut off"),
        ("a,b", "not an iCal"),
    ],
)
def test_what_is_no_whole_calendar_is_refused(data, cause):
    with pytest.raises(SystemExit, match=cause):
        read(data)


def test_each_calendar_that_the_libraries_ship_loads_as_they_read_it_or_is_refused_with_a_cause(monkeypatch):
    monkeypatch.setattr(reader, "SERIES_CPU_SECONDS", 1)
    compared = 0
    for path in SHIPPED:
        data = path.read_bytes()
        year = int(([*re.findall(rb"(?m)^DTSTART\S*:(20[012]\d)", data)] or [2020])[-1])
        span = (datetime(year, 1, 1, tzinfo=BERLIN), datetime(year + 1, 1, 1, tzinfo=BERLIN))
        try:
            left_out, *entries = read(data, span)
        except SystemExit as refusal:
            assert re.match(r"It is (not|cut off)|None of its events can be read\. .+: .+", str(refusal)), (
                path
            )
            continue
        if not left_out["broken"] and (theirs := _by_the_libraries(data, span)):
            ours = {entry[3:5] for entry in entries if entry[3] < span[1].timestamp()}
            assert ours == theirs or path.name.startswith(MISREAD), path
            compared += 1
    assert compared > 100


def _by_the_libraries(data, span):
    try:
        found = recurring_ical_events.of(icalendar.Calendar.from_ical(data)).between(*span)
    except Exception:  # they give up on a whole file for a fault that Strix reads past
        return None
    kept = (one for one in found if one.get("STATUS") != "CANCELLED")
    return {tuple(reader.instant(one[name].dt, BERLIN) for name in ("DTSTART", "DTEND")) for one in kept}
