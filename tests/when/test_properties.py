"""Seeded properties: across clock changes no occurrence is skipped or doubled, and nothing typed crashes."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr

from core.errors import BadInput
from core.when import When, parse, parse_days, parse_until
from core.when.capture import read_request

pytestmark = pytest.mark.offline

DAY = 86_400
# Changes at 02:00, at midnight, late in the evening, by half an hour, by two hours, and at odd offsets.
ZONES = [
    ZoneInfo(name)
    for name in (
        "America/New_York",
        "Europe/Berlin",
        "Europe/Dublin",
        "America/Santiago",
        "America/Havana",
        "America/Nuuk",
        "Africa/Cairo",
        "Australia/Lord_Howe",
        "Antarctica/Troll",
        "Pacific/Chatham",
        "America/St_Johns",
    )
]
NEW_YORK, BERLIN = ZONES[:2]
NOW = datetime(2027, 3, 10, 14, 20, tzinfo=NEW_YORK).timestamp()


def wall(instant, zone):
    return datetime.fromtimestamp(instant, zone).replace(tzinfo=None)


def clock_changes(zone):
    start = int(datetime(2027, 1, 1, tzinfo=UTC).timestamp())

    def changes_within(at, step):
        return wall(at + step, zone) - wall(at, zone) != timedelta(seconds=step)

    days = [at for at in range(start, start + 365 * DAY, DAY) if changes_within(at, DAY)]
    return [at + 900 for day in days for at in range(day, day + DAY, 900) if changes_within(at, 900)]


def by_watching_the_clock(zone, start, end, wanted):
    """The rule restated with no zone arithmetic: read the clock every five minutes."""
    found, latest, step = set(), wall(start, zone), timedelta(minutes=5)
    for instant in range(start + 300, end, 300):
        reading = wall(instant, zone)
        while latest < reading:
            latest += step
            if wanted(latest):
                skipped = reading - wall(instant - 300, zone) - step
                found.add(instant + (0 if latest == reading else (latest - reading + skipped).seconds))
    return sorted(found)


@pytest.mark.parametrize("zone", ZONES, ids=str)
def test_no_occurrence_is_skipped_or_doubled_across_a_clock_change(zone):
    dice = random.Random(zone.key)
    changes = clock_changes(zone)
    assert len(changes) == 2
    for change in changes * 10:
        start, end = change - dice.randrange(300, 3 * DAY, 300), change + 3 * DAY
        near = [wall(change - 300, zone) + timedelta(minutes=dice.randrange(-90, 150, 5)) for _ in range(3)]
        times = {at.time() for at in near}
        at = near[0].time()
        for expr, wanted in (
            ("daily at " + " and ".join(f"{time:%H:%M}" for time in sorted(times)), times),
            (f"{at.minute} {at.hour} * * *", {at}),
            (f"FREQ=DAILY;BYHOUR={at.hour};BYMINUTE={at.minute}", {at}),
        ):
            when = When.load(parse(expr, start, zone).dump())
            expected = by_watching_the_clock(zone, start, end, lambda at, wanted=wanted: at.time() in wanted)
            assert list(takewhile(lambda at, end=end: at < end, when.times(zone))) == expected, (expr, start)
            # After an outage the series carries on from any instant, not only from an occurrence.
            woke = dice.uniform(start, expected[-1])
            assert when.next_after(woke, zone) == min(at for at in expected if at > woke)


@pytest.mark.parametrize("zone", ZONES, ids=str)
@pytest.mark.parametrize("expr", ["every 15 minutes", "*/15 * * * *"])
def test_a_rule_that_runs_around_the_clock_keeps_its_step(zone, expr):
    for change in clock_changes(zone):
        times = list(islice(parse(expr, change - 4 * 3600, zone).times(zone), 40))
        assert times == [change - 4 * 3600 + 900 * n for n in range(1, 41)]


def test_an_interval_from_a_fractional_instant_never_returns_the_same_occurrence():
    dice = random.Random(1)
    for _ in range(50):
        times = list(islice(parse("every 7 minutes", NOW + dice.random(), BERLIN).times(BERLIN), 200))
        assert len(Counter(round(at) for at in times)) == 200


@pytest.mark.parametrize(
    "rule",
    [
        "FREQ=DAILY;INTERVAL=11",
        "FREQ=WEEKLY;INTERVAL=3;BYDAY=MO,SU",
        "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,SU;WKST=SU",
        "FREQ=WEEKLY;INTERVAL=2",
        "FREQ=MONTHLY;INTERVAL=5",
        "FREQ=MONTHLY;INTERVAL=2;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-2",
        "FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13",
        "FREQ=YEARLY;INTERVAL=3;BYMONTH=2,11;BYDAY=-1SU",
        "FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO",
        "FREQ=YEARLY",
        "FREQ=HOURLY;INTERVAL=6;BYDAY=SA;BYMONTH=5",
    ],
)
def test_skipping_ahead_in_an_old_rule_agrees_with_walking_it(rule):
    dice, utc = random.Random(rule), ZoneInfo("UTC")
    for _ in range(3):
        start = datetime(2027, 1, 1, 9, 30, tzinfo=UTC) + timedelta(days=dice.randrange(730))
        when = parse(f"DTSTART:{start:%Y%m%dT%H%M%S}\nRRULE:{rule}", start.timestamp() - DAY, utc)
        walked = rrulestr(rule, dtstart=start, cache=True)
        for _ in range(15):
            at = start + timedelta(days=dice.uniform(0, 90 * 365) * dice.random() ** 3)
            assert when.next_after(at.timestamp(), utc) == walked.after(at).timestamp(), (start, at)


def test_after_travel_a_repeat_follows_the_wall_clock_unless_it_named_a_zone():
    later = NOW + 30 * DAY
    assert wall(parse("daily at 8", NOW, NEW_YORK).next_after(later, BERLIN), BERLIN).hour == 8
    assert wall(parse("daily at 8 ET", NOW, NEW_YORK).next_after(later, BERLIN), NEW_YORK).hour == 8
    once = parse("tomorrow at 8", NOW, NEW_YORK)
    assert (once.next_after(NOW, BERLIN), once.next_after(once.first, BERLIN)) == (once.first, None)


def test_a_time_in_the_repeated_hour_can_be_its_second_reading():
    now = datetime.fromisoformat("2027-11-07T01:10:00-05:00").timestamp()
    assert parse("1:30am", now, NEW_YORK).first == now + 1200


WORDS = """every other day week month year hour minutes seconds 0 1 2 5 9 12 13 24 31 60 99 2027
9999 1.5 100000 9:30 25/12 1/2 5th 31st last first second next this monday fri mon-fri weekend
weekdays march feb tomorrow today tonight yesterday morning night noon midnight am pm at on in of
the and to from until starting for except times before after ago half past quarter between - : * */5
week 15h30 early mid eod christmas fridays through 2028
@ UTC+2 Europe/London twice a business :15 end now ٣ FREQ=DAILY ;BYDAY=1MO ;COUNT=3 ;INTERVAL=999
;UNTIL=99991231 ;BYSETPOS=2 DTSTART:20270230 0001-01-01T00:00"""


def test_any_jumble_of_time_words_is_read_or_refused():
    dice, read = random.Random(7), 0
    for _ in range(3_000):
        words = dice.choices(WORDS.split(), k=dice.randint(1, 5))
        expr = " ".join(["every"] * (dice.random() < 0.3) + words)
        try:
            when = parse(expr, NOW, NEW_YORK)
            times = list(islice(When.load(when.dump()).times(NEW_YORK), 3))
            read_request(f"remind me {expr} to go", NOW, NEW_YORK)
            read += 1
            assert times == sorted(set(times)) and times[0] >= NOW, expr
            parse_until(expr, NOW, NEW_YORK)
            parse_days(expr, NOW, NEW_YORK)
        except BadInput:
            continue
    assert read > 150
