"""The spellings that people type, and what each means. Now is Wednesday 10 March 2027, 14:20 in New York."""

import re
from datetime import datetime
from itertools import islice
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from core.errors import BadInput
from core.when import When, parse, parse_duration, parse_until
from core.when.capture import read_request

pytestmark = pytest.mark.offline

ZONE = ZoneInfo("America/New_York")
NOW = datetime(2027, 3, 10, 14, 20, tzinfo=ZONE).timestamp()


def rows(table):
    """Each line is `meaning = spelling | spelling`."""
    lines = (line.strip().split(" = ", 1) for line in table.strip().splitlines())
    return [(spelling, meaning) for meaning, spellings in lines for spelling in spellings.split(" | ")]


def shown(instant, zone=ZONE):
    text = datetime.fromtimestamp(instant, zone).strftime("%Y-%m-%d %H:%M:%S")
    return text.removeprefix("2027-").removesuffix(":00")


ONE_OFFS = """
03-10 14:20 = now | right now
03-10 14:20:30 = in 30 seconds | 30s | in thirty secs | in half a minute | PT30S
03-10 14:20:01 = in a second | in one second | 1 second from now
03-10 14:22 = in a couple of minutes | in a couple mins | two minutes
03-10 14:35 = in a quarter of an hour | in quarter of an hour | in a quarter hour | in ¼ hour
03-10 14:45 = in 25 minutes | 25m | 25min | 25 mins | +25m | in twenty-five minutes | in twenty five min
03-10 14:45 = after 25 min
03-10 14:45 = 25 minutes from now | 25 min later | in about 25 minutes | in ~25 min | IN 25 MINUTES!
03-10 14:45 = in 25 minutes' time
03-10 14:50 = in half an hour | half hour | in a half hour | in 1/2 hour | in 0.5h | in .5 hours
03-10 14:50 = in a half-hour
03-10 15:05 = in three quarters of an hour | in 3/4 hour | in ４５ minutes
03-10 15:20 = in an hour | in 1 hr | 1h | in one hour's time | “in an hour” | in an hour please
03-10 15:50 = 1h30 | 1h 30m | in 1.5 hours | in 1,5 h | in 1½ hours | in an hour and a half
03-10 15:50 = in one and a half hours
03-10 15:50 = in 1 hour and 30 minutes | in 1 hour, 30 minutes | 90 minutes | PT1H30M | in 1 1/2 hours
03-12 14:20 = in 2 days | 2d | P2D | in two business days | in 48 hours
03-15 14:20 = in 3 working days | in 5 days
03-17 14:20 = in a week | 1w | in 1 wk | a week from now
03-24 14:20 = in a fortnight | in 2 weeks
04-10 14:20 = in a month | 1mo
2028-03-10 14:20 = in a year | in 12 months
03-12 09:00 = in 2 days at 9am | at 9 in two days | day after tomorrow | the day after tomorrow at 9
03-12 09:00 = friday
03-10 15:00 = 3 | at 3 | 3pm | 3 PM | 3p | 3 p.m. | 3:00pm | 3.00pm | 15:00 | 15.00 | 1500 | at 15 | at 15h
03-10 15:00 = @3
03-10 15:00 = 3 o'clock | three o’clock | at three | around 3 | 3ish | by 3pm | 3pm sharp | today at 3
03-10 15:00 = this afternoon
03-10 15:00 = 3 in the afternoon | at 1500 hours | 3pm today | later today at 3 | 15:00:00 | 3pm my time
03-10 15:30 = 3:30 | 330pm | half past 3 | half past three | three thirty | 3 30 pm | at 15h30
03-10 15:30 = 30 minutes before 4pm
03-10 15:45 = quarter to 4 | a quarter to four | three forty-five | 15 to 4 | 15 minutes to 4
03-10 15:45 = quarter till 4
03-10 15:05 = five past three | three oh five | 5 minutes past 3pm
03-10 21:00 = tonight | tonight at 9 | 9 tonight | 9 at night | 9 in the evening | this evening at 9
03-10 21:00 = tonite 9pm
03-11 00:00 = midnight | at midnight tonight | 12am | tonight at 12 | 12 midnight | 24:00 | 00:00
03-11 00:00 = wednesday at midnight
03-11 01:00 = tonight at 1 | 1am tonight | 1am | 01:00 | 1 in the morning | wed night at 1
03-11 03:30 = 03:30 | 0330 | 3:30am | tomorrow morning at 3:30
03-10 21:00 = 9 | at 9 | today at 9
03-11 09:00 = 9a | 9 A.M. | tomorrow | tomorrow morning | in the morning | tmrw 9am
03-11 09:00 = tommorow at nine
03-11 09:00 = 9am tomorrow | Tomorrow, 9:00 | thurs 9am | this thursday | on Thu. at 9 | 2morrow @ 9
03-11 09:00 = tomorrow - 9am
03-11 09:00 = tomorrow (thursday) at 9 | 9am on thursday the 11th | thursday, march 11th at 9 | the 11th
03-11 12:00 = noon | midday | 12 | 12pm | 12 noon | tomorrow lunchtime | noon tomorrow
03-11 17:00 = tomorrow 17 | tom 5 p | 2027-03-11T5:00pm | tomorrow 22:00Z
03-10 16:00 = in a hundred minutes | in like 100 min | in 100 minutes or so
03-11 18:00 = tomorrow evening | thursday evening
03-13 09:00 = this weekend | on the weekend | saturday | this coming saturday
03-15 09:00 = next monday | monday next week | next week on monday | mon | coming monday
03-17 09:00 = wednesday | next wednesday | wed 9am | a week today | a week from today
03-18 09:00 = a week tomorrow | a week from tomorrow | thursday next week | a week on thursday
03-26 15:00 = 2 weeks from friday at 3 | in 2 weeks on friday at 3 | last friday of the month at 3
03-20 09:00 = 20 March | March 20 | mar 20th 9am | the 20th of March at 9 | March the twentieth | 20mar 9am
03-20 09:00 = 20. March
03-20 09:00 = 20/3 9am | 3/20 at 9 | 3/20/2027 9:00 | 20/03/27 9am | 20.03.2027 09:00 | 20.3. 9am
03-20 09:00 = 20-03-2027 | 20-Mar-2027
03-20 09:00 = 2027-03-20 | 2027/03/20 9am | 2027-03-20 09:00 | 20270320T090000 | 2027-03-20t13:00:00.000z
03-20 09:00 = <t:1805547600:R>
03-20 09:00 = Sat, 20 Mar 2027 13:00:00 +0000 | 2027-03-20T14:00+01:00 | 2027-03-20 13:00 UTC | 9am March 20
03-20 09:00 = on the 20th
03-18 09:00 = 2 days before march 20 | third thursday of the month
03-21 09:00 = the twenty-first | march twenty first
03-22 09:00 = the twenty-second | march twenty second
03-31 09:00 = end of the month | last day of the month | the last day of march | end of this month
03-31 09:00 = the 31st
04-01 09:00 = the first of next month | start of next month | on the 1st | april first
04-02 09:00 = the second of april | april second
04-05 09:00 = first monday of next month | first monday in april
05-05 09:00 = 5/5 | may 5
2028-01-05 09:00 = jan 5 | january 5th next year
2028-02-29 09:00 = feb 29
03-11 10:00 = tomorrow 3pm London time | tomorrow 3pm in london | tomorrow 15:00 (Europe/London)
03-11 10:00 = tomorrow 3pm GMT
03-11 10:00 = tomorrow 7am PST | tomorrow 7am pacific time | tomorrow 10am ET | tomorrow 5pm UTC+2
03-11 10:00 = tomorrow 9am cst
03-11 10:00 = tomorrow 20:30 +05:30 | 2027-03-11T15:00 europe/london
03-26 09:00 = 3 fridays from now | in three fridays | friday in week 12
03-10 15:30 = 15h30 | today 15h30 | 3-30pm | three-thirty | 3:30 p m | for half past 3pm | 3:30 in afternoon
03-10 16:50 = 2h30 | ten till five | 10 before 5 | in 2 and an half hours | in 150' | in 150 more minutes
03-11 05:20 = in 15h | 15 hours hence
03-11 09:00 = tomorrow 9h | next business day | on the 11 | 20270311
03-10 17:00 = end of day | by EOD | close of business | late this afternoon
03-12 17:00 = end of the week | friday eod
03-11 10:30 = mid-morning | tomorrow midmorning
03-11 07:00 = first thing tomorrow | early tomorrow morning | thursday early in the morning
03-10 15:00 = next hour | at the top of the hour
03-11 14:20 = this time tomorrow | a day from right now
03-19 09:00 = friday week | the day before march 20
03-12 09:00 = friday the 12th | by 12 March
10-02 09:00 = oct/2 | 2/oct | 2-Oct-27 | Oct. 2, '27 | 2027 October 2 | first saturday of october 2027
04-20 09:00 = 20 of next month | the 20th of the following month | the 110th day of the year
04-15 09:00 = mid april | middle of next month
03-20 13:00 = Sat Mar 20 13:00:00 2027 | on 3-20 at 1pm
12-24 18:00 = christmas eve at 6pm
12-31 09:00 = end of the year | new year's eve | last day of 2027
"""

REPEATS = """
03-11 08:00, 03-12 08:00 = every day at 8 | daily 8am | everyday at 08:00 | each day at eight | 8am daily
03-11 08:00, 03-12 08:00 = every morning at 8
03-11 08:00, 03-12 08:00 = once a day at 8 | mornings at 8 | 0 8 * * * | RRULE:FREQ=DAILY;BYHOUR=8
03-11 08:00, 03-12 08:00 = cron: 0 8 ? * *
03-10 21:00, 03-11 21:00 = every night | nightly at 9 | every evening at 9 | every day at 9pm from now on
03-11 00:00, 03-12 00:00 = every day at midnight | @daily | every night at 12
03-10 20:00, 03-11 08:00, 03-11 20:00 = twice a day at 8am and 8pm | daily at 8am, 8pm
03-10 20:00, 03-11 08:00, 03-11 20:00 = every morning and evening at 8 and 8
03-10 20:00, 03-11 08:00, 03-11 20:00 = every day at 8 in the morning and 8 at night | 0 8,20 * * *
03-10 17:30, 03-11 09:00, 03-11 17:30 = daily at 9 & 5:30
03-11 09:00, 03-12 09:00, 03-15 09:00 = weekdays at 9 | every weekday | mon-fri 9am | Monday to Friday at 9
03-11 09:00, 03-12 09:00, 03-15 09:00 = every workday at 9
03-11 09:00, 03-12 09:00, 03-15 09:00 = every day except weekends at 9 | daily at 9 but not on sat or sun
03-11 09:00, 03-12 09:00, 03-15 09:00 = 0 9 * * MON-FRI
03-11 09:00, 03-12 09:00, 03-15 09:00 = every business day at 9 | monday through friday at 9am
03-11 09:00, 03-12 09:00, 03-15 09:00 = on weekday mornings
03-11 09:00, 03-12 09:00, 03-15 09:00 = 9 am M-F
03-12 07:00, 03-15 07:00, 03-17 07:00 = MWF 7am | every M/W/F at 7
03-10 20:00, 03-11 08:00 = daily 8am/8pm
03-13 10:00, 03-14 10:00, 03-20 10:00 = weekends at 10 | every sat and sun at 10 | every sat/sun 10am
03-13 10:00, 03-14 10:00, 03-20 10:00 = 0 10 * * sat-sun
03-12 07:00, 03-15 07:00, 03-17 07:00 = every mon, wed, fri at 7 | mondays, wednesdays and fridays at 7am
03-12 07:00, 03-15 07:00, 03-17 07:00 = every Mon/Wed/Fri 7am
03-15 09:00, 03-22 09:00 = every monday | mondays at 9 | weekly on monday | every week on mondays at 9am
03-15 09:00, 03-22 09:00 = every monday morning
03-17 09:00, 03-24 09:00 = every week | weekly at 9am
03-16 19:00, 03-30 19:00 = every other tuesday at 7pm | every 2 weeks on tuesday at 7pm
03-16 19:00, 03-30 19:00 = fortnightly on tuesdays at 19:00
03-16 19:00, 03-30 19:00 = alternate tuesdays at 7pm
03-24 09:00, 04-07 09:00 = every 2 weeks | every other week | every fortnight
03-11 09:00, 03-13 09:00 = every other day at 9 | every 2 days at 9am | every second day at 9
03-11 09:00, 03-13 09:00 = every other morning
03-10 14:50, 03-10 15:20 = every 30 minutes | every half hour | every 30m | every half an hour
03-10 14:50, 03-10 15:20 = FREQ=MINUTELY;INTERVAL=30
03-10 15:20, 03-10 16:20 = hourly | every hour | once an hour | @every 1h
03-10 15:50, 03-10 17:20 = every 1h30m | every hour and a half | every 1.5 hours
03-10 15:50, 03-10 17:20 = every 1 hour and 30 minutes
03-10 15:00, 03-10 16:00 = every hour on the hour | @hourly | 0 * * * *
03-10 15:15, 03-10 16:15 = every hour at :15 | hourly at quarter past | every hour at 15 minutes past
03-10 18:00, 03-11 02:00 = every 8 hours starting at 6pm | every 8h from 6pm
03-10 15:00, 03-10 17:00, 03-11 09:00 = every 2 hours from 9 to 5 | every 2 hours between 9am and 5pm
03-10 15:00, 03-10 17:00, 03-11 09:00 = every 2h 9am-5pm
03-10 15:00, 03-10 17:00, 03-11 09:00 = weekdays every 2 hours from 9 until 5
03-10 15:00, 03-10 17:00, 03-11 09:00 = FREQ=HOURLY;INTERVAL=2;BYHOUR=9,11,13,15,17
03-15 09:00, 04-15 09:00 = monthly on the 15th | every 15th | the 15th of every month
03-15 09:00, 04-15 09:00 = every month on the fifteenth at 9
03-15 09:00, 04-01 09:00, 04-15 09:00 = 1st and 15th of every month | twice a month on the 1st and 15th
03-15 09:00, 04-01 09:00, 04-15 09:00 = 0 9 1,15 * *
03-31 09:00, 04-30 09:00 = last day of each month | end of every month | every month on the 31st | 0 9 L * *
03-31 09:00, 04-30 09:00 = monthly on the last day | FREQ=MONTHLY;BYMONTHDAY=-1;BYHOUR=9
03-30 09:00, 04-29 09:00 = second to last day of every month
04-01 09:00, 05-01 09:00 = first day of every month | every first of the month | start of every month
04-10 09:00, 05-10 09:00 = monthly | every month at 9am
03-26 09:00, 04-30 09:00 = last friday of every month | every last friday | monthly on the last fri
03-26 09:00, 04-30 09:00 = 0 9 * * 5L
04-13 09:00, 05-11 09:00 = every second tuesday of the month | 2nd tuesday of each month
04-13 09:00, 05-11 09:00 = FREQ=MONTHLY;BYDAY=2TU;BYHOUR=9
03-15 09:00, 04-05 09:00, 04-19 09:00 = first and third monday of every month
03-15 09:00, 04-05 09:00, 04-19 09:00 = every 1st & 3rd monday of the month
04-01 09:00, 05-03 09:00 = first weekday of every month | first business day of each month
04-01 09:00, 07-01 09:00 = every 3 months on the 1st | quarterly on the first
07-04 09:00, 2028-07-04 09:00 = every year on july 4 | every 4th of july | annually on 4 July at 9am
07-04 09:00, 2028-07-04 09:00 = every july 4th
11-25 09:00, 2028-11-23 09:00 = every year on the fourth thursday of november
2028-02-29 09:00, 2029-02-28 09:00 = every feb 29
03-15 09:00, 03-16 09:00 = every day at 9 starting monday | starting monday, every day at 9
03-15 09:00, 03-16 09:00 = daily from march 15 at 9am
03-15 09:00, 03-16 09:00 = daily starting next week | DTSTART:20270315T090000 RRULE:FREQ=DAILY
03-23 09:00, 04-06 09:00 = every 2 weeks starting march 23 | every other tuesday from 23 march
03-11 09:00, 03-12 09:00, end = daily at 9 until friday | every day until march 12 at 9
03-11 09:00, 03-12 09:00, end = every day at 9 for 2 days
03-11 09:00, 03-12 09:00, end = every day at 9, 2 times | FREQ=DAILY;BYHOUR=9;COUNT=2
03-11 09:00, 03-12 09:00, end = FREQ=DAILY;BYHOUR=9;UNTIL=20270312
03-15 09:00, 03-16 09:00, end = every day at 9 from march 15 to march 16
03-15 09:00, 03-16 09:00, end = daily at 9 starting monday until tuesday
03-10 15:20, 03-10 16:20, end = every hour until 5pm | every hour for 2 hours | hourly x2
03-13 09:00, 03-14 09:00, 03-15 09:00, 03-16 09:00, 03-20 09:00 = saturdays through tuesdays
03-15 09:00, 03-29 09:00 = every 2 mondays
03-17 09:00, 03-24 09:00, 03-31 09:00, end = every wed until april | wednesdays for 3 occurrences
03-17 09:00, 03-24 09:00, 03-31 09:00, end = every wed through march | every wed this month
04-07 09:00, 04-14 09:00 = every wed starting in april | every wed except in march
03-11 09:00, 03-14 09:00 = daily except march 12 and 13 | daily except from 12 to 13 march
03-11 09:00, 03-14 09:00 = daily except sat and the 12th | daily except on 12 march and 13 march at 9
03-10 22:20, 03-12 06:20 = every 8 hours except tomorrow
03-19 09:00, 04-02 09:00 = every friday except the last friday of the month starting 19 march
03-12 09:00, 03-26 09:00, 04-09 09:00 = 2nd and last fridays of each month
03-19 09:00, 04-23 09:00 = 2nd to the last friday of each month | next to last friday of every month
03-15 09:00, 04-01 09:00 = every month on 1 and 15 | on day 1 and 15 of every month
08-20 09:00, 08-30 09:00, 2028-08-20 09:00 = every aug 20 and 30 | every 20th and 30th of aug
07-01 09:00, 2028-01-01 09:00 = every jan and jul on the 1st
04-04 09:00, 05-04 09:00 = starting next tuesday on the 4th of each month
03-15 09:00, 03-22 09:00 = every monday from 9am to 10am
03-11 08:00, 03-12 08:00 = 7 days a week at 8 | every day at 8h00
03-11 09:00, 03-11 13:00, 03-11 17:00, end = every 4 hours tomorrow from 9 to 5
03-13 09:00, 03-14 09:00, end = weekends for the rest of the week
2028-01-03 09:00, 2029-01-01 09:00 = first monday of every year
03-11 04:00, 03-12 04:00, 03-13 04:00, 03-14 05:00 = daily at 9am Europe/London
03-11 04:00, 03-12 04:00, 03-13 04:00, 03-14 05:00 = CRON_TZ=Europe/London 0 9 * * *
03-11 04:00, 03-12 04:00, 03-13 04:00, 03-14 05:00 = DTSTART;TZID=Europe/London:20200101T090000;FREQ=DAILY
"""

REFUSALS = """
in the past = yesterday | today at 9am | today at 2 | this morning | 2 hours ago | last friday
in the past = 1 jan 2020 | last night | march 10 9am
in the past = 2027-03-10T14:00 | this wednesday at 9 | monday this week
no such date = 31 april | feb 29 2027 | 13/13 | 2027-02-30 | 2027-02-30T09:00 | the 32nd | march 0
no such time = 25:00 | 9:75 | 13am | at 99 | 0pm
March 4 or 3 April = 3/4 | 03/04/2028 9am | 3-4-28 | 3.4.2028
Friday 12 March 2027 or Friday 19 March 2027 = next friday | next fri at 3
not a Friday = friday the 13th | friday 20 march | tomorrow friday
not in the = 9am tonight | tomorrow morning at 3pm
more than one time = tomorrow at 9 and 5 | mon and thu at 7 | today tomorrow | march 20 march 21
which day = next week | next month at 9
no day = in april | march 9am
when today = today
no unit = in 20 | every 30
breaks off = tomorrow at | every day at
different days = mondays at 9 and fridays at 5 | every mon morning and thu evening
alone is unclear = 20 | 2028 | friday 19
both a wait = in 2 hours at 9 | tomorrow in 20 minutes
not a time = soon | later | after work | in a few minutes | at | 9 or 10 | -5m | in -5 minutes | 9-5 | 🦉
not a time = half 7 | 2-15 | 9-10am | every day except holidays
a wait or a time of day = 8h30 | 15h | 3h18
whole days = every 8 hours except tomorrow at 8am
unclear which days = every march | monthly on friday | every year on the 20th
two weeks = every other friday through monday
No time was given = "" | ` `
100 years = in 500 years | in 99999999999999999999 days | 9999-01-01 | every 200 years
fixed length = in 1.5 months
a minute apart = every 30 seconds | every 0 minutes | FREQ=SECONDLY | FREQ=MINUTELY;BYSECOND=0,30
could mean = every 5th friday | biweekly | bi-monthly on the 1st | every second tuesday | every 3rd friday at 9
when each is = twice a day | 3 times a week at 9
same time twice = daily at 8 and 8
how often = every
never fires = 0 9 31 4 * | FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30 | FREQ=DAILY;UNTIL=20200101
never fires = daily at 9 until yesterday
never fires = FREQ=DAILY;INTERVAL=7;BYDAY=MO | FREQ=MONTHLY;BYDAY=9MO
ambiguous = 0 0 9 * * ? | 0 0 9 * * * 2027
five fields = 0 9 * * | 61 9 * * * | */0 * * * * | @reboot
RFC 5545 = FREQ=SOMETIMES | FREQ=DAILY;INTERVAL=0 | FREQ=DAILY;BYHOUR=24 | FREQ=WEEKLY;BYDAY=XX
several zones = 9am IST
Did you mean Europe/London = 9am Europe/Londn
"""


@pytest.mark.parametrize(("phrase", "meaning"), rows(ONE_OFFS))
def test_one_offs(phrase, meaning):
    when = parse(phrase, NOW, ZONE)
    assert (shown(when.first), when.repeats) == (meaning, False)


@pytest.mark.parametrize(("phrase", "meaning"), rows(REPEATS))
def test_repeats_mean_the_same_after_being_stored(phrase, meaning):
    wanted = meaning.split(", ")
    when = When.load(parse(phrase, NOW, ZONE).dump())
    assert [*map(shown, islice(when.times(ZONE), len(wanted))), "end"][: len(wanted)] == wanted


@pytest.mark.parametrize(("phrase", "cause"), rows(REFUSALS))
def test_refusals_name_their_cause(phrase, cause):
    with pytest.raises(BadInput, match=cause):
        parse(phrase, NOW, ZONE)


def test_a_long_text_is_refused_unread():
    with pytest.raises(BadInput, match="at most 300 characters"):
        parse("1 hour " * 1_000_000, NOW, ZONE)


def test_after_midnight_tonight_is_the_night_under_way():
    now = datetime(2027, 3, 10, 0, 30, tzinfo=ZONE).timestamp()
    assert shown(parse("tonight at 2", now, ZONE).first) == "03-10 02:00"
    assert shown(parse("tonight at 9", now, ZONE).first) == "03-10 21:00"


@pytest.mark.parametrize(
    ("text", "seconds"), [("20m", 1200), ("10h30", 37_800), ("for 1h30", 5400), ("another day", 86_400)]
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "20", "3pm", "a while"])
def test_other_texts_are_no_durations(text):
    with pytest.raises(BadInput, match="not a length of time"):
        parse_duration(text)


PAUSES = """
03-10 16:00 = 4 | until 4 | till four | 4pm | 'til 16:00
03-10 21:00 = until 9 | tonight
03-11 02:00 = until 2
03-10 16:20 = 2h | for 2 hours | for a couple of hours
03-11 09:00 = tomorrow | until tomorrow morning | until 9am
03-11 00:00 = today | for the rest of the day
"""


@pytest.mark.parametrize(("text", "meaning"), rows(PAUSES))
def test_a_pause_ends_at_the_nearest_reading(text, meaning):
    assert shown(parse_until(text, NOW, ZONE)) == meaning


REQUESTS = """
03-10 16:20 / call the vet = remind me in 2 hours to call the vet | Remind me to call the vet in 2 hours.
03-10 16:20 / call the vet = in two hours, remind me to call the vet
03-10 16:20 / call the vet = hey strix, can you remind me in 2h to call the vet please?
03-10 16:20 / call the vet = remind me in 2h: call the vet | set a reminder to call the vet in 2 hours
03-10 16:20 / call the vet = remind me 2h to call the vet
03-11 09:00 / call Dr. Lee = remind me to call Dr. Lee tomorrow at 9 | remind me tomorrow to call Dr. Lee
03-10 16:50 / leave = remind me at ten to five to leave
03-10 15:00 / leave for the dentist at 4 = remind me at 3 to leave for the dentist at 4
03-11 08:00 / take 2 pills = remind me to take 2 pills every day at 8am
03-11 08:00 / take 2 pills = remind me daily at 8 to take 2 pills
03-12 09:00 / the rent = remind me about the rent on friday | remind me on friday about the rent
03-10 15:00 / check in = remind me to check in at 3
"""


def sure(found):
    """The time and words of the one reminder that code would set without asking, or "none"."""
    things = found.readings[0] if found and not found.doubt else ()
    is_one = len(things) == 1 and things[0].kind == "reminder"
    return f"{shown(things[0].when.first)} / {things[0].text}" if is_one else "none"


@pytest.mark.parametrize(("message", "meaning"), rows(REQUESTS))
def test_plain_requests_are_found(message, meaning):
    assert sure(read_request(message, NOW, ZONE)) == meaning


@pytest.mark.parametrize(
    "message",
    [
        "remind me to call the vet",
        "remind me in 2 hours",
        "remind me at 3 instead",
        "remind me what I said at 3",
        "don't remind me to call the vet at 3",
        "did you remind me to call the vet at 3?",
        "remind me when I get home to call the vet",
        "remind me to stretch for 10 minutes",
        "remind me to take 2",
        "remind me to call next friday at 3",
        "remind me to pay on 4/5 at 9",
        "remind me tomorrow to book a table at 7",
        "remind me to ask if Sam is free at 3",
        "remind me that the dentist is at 3",
        "remind me yesterday to call",
        "remind me at 3 to call and remind me at 4 to leave",
        "remind me at 3 to call the vet. Also, how was my week?",
    ],
)
def test_anything_less_than_clear_is_left_for_the_model(message):
    assert sure(read_request(message, NOW, ZONE)) == "none"


def test_the_manuals_examples_are_read_or_refused_as_it_says():
    manual = (Path(__file__).parents[2] / "docs" / "time.md").read_text()

    def examples(heading):
        table = [line for line in manual.split(heading)[1].split("##")[0].splitlines() if line[:1] == "|"]
        return re.findall(r"`(.+?)`", "\n".join(table))

    assert len([parse(example, NOW, ZONE) for example in examples("What you can write")]) > 30
    for example in examples("What is refused"):
        with pytest.raises(BadInput):
            parse(example, NOW, ZONE)
