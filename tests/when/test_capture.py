"""Lines as a hurried person types them. It is Wednesday 10 March 2027, 14:20, unless a test says otherwise."""

import random
import re
from collections import Counter
from datetime import datetime

import pytest

from core.when import parse
from core.when.capture import read_capture, read_request
from tests.when.test_phrases import NOW, ZONE, rows, shown

pytestmark = pytest.mark.offline


def described(thing):
    time = shown(thing.when.first) if thing.when else ""
    mark = "due " if thing.kind == "task" else "from " if thing.when.repeats else ""
    return f"{mark}{time} / {thing.text}" if time else "task"


def readings(capture):
    return [" + ".join(map(described, reading)) for reading in capture.readings]


def at(hour, minute=0):
    return datetime(2027, 3, 10, hour, minute, tzinfo=ZONE).timestamp()


SET = """
03-10 19:00 / bins = bins at 7pm | bins tonight at 7 | 7pm bins | bins 7pm | bins @7 | bins@7pm | bins, 19:00
03-10 19:00 / bins = bins at 7 | at 7 bins | 7pm: bins | bins - 7pm | 7pm - bins | bins (7pm) | bins at 7 p.m.
03-10 19:00 / bins = bins at seven | bins 7.00pm | bins around 7 | bins at 7ish | bins 7pm sharp | bins at 7pm!
03-10 19:00 / bins = tonight bins at 7 | bins 7 o'clock | bins today 7pm | bins at 19h | bins 19h00
03-10 19:00 / bins = remind me about bins at 7pm | bins 7-8pm | bins from 7 to 8 | bins between 7 and 8pm
03-10 19:00 / bins = bins 7pm-8pm | bins 19:00–20:00 | bins 7pm to 8pm | bins this evening at 7
03-11 11:00 / workshop = workshop tomorrow 11-1pm | workshop thurs 11am | workshop tmrw at 11
03-11 09:00 / call Dr. Lee = call Dr. Lee tomorrow | tomorrow 9am: call Dr. Lee | call Dr. Lee in the morning
03-11 09:00 / call Dr. Lee = thursday call Dr. Lee | call Dr. Lee tomorrow morning | call Dr. Lee on the 11th
03-11 17:00 / ring the garage = tomorrow ring the garage at 5 | 5pm ring the garage tomorrow
03-10 16:00 / coffee with Ana = coffee at 4 with Ana | coffee 4pm with Ana | coffee with Ana at 4
03-12 13:00 / lunch with Priya = lunch with Priya friday at 1 | lunch friday 1pm with Priya
03-10 14:40 / bread out = bread out in 20 min | in 20 minutes bread out | bread out in 20m
03-10 14:50 / check the oven = check the oven in half an hour | check the oven 30 min from now
03-24 14:20 / chase the refund = chase the refund in 2 weeks | chase the refund in a fortnight
03-10 15:45 / leave = leave at quarter to 4 | leave 3:45 | leave at 3.45
03-25 10:00 / optician = optician 25 Mar 10am | optician march 25th at 10 | optician 25/3 10am
03-25 10:00 / optician = optician thu 25 march 10:00 | optician on the 25th at 10 | optician 2027-03-25 10:00
05-03 09:00 / Gran's birthday = Gran's birthday 3 May | Gran's birthday May 3rd | Gran's birthday 3rd of May
03-13 10:00 / swimming = swimming sat 10am | swimming on Sat at 10 | swimming this saturday at 10am
03-25 14:00 / optician = optician 25th at 2pm | optician the 25th at 2
03-14 09:00 / call Gran = call Gran sunday | sunday call Gran
03-10 15:00 / one on one = one on one at 3 | one on one 3 to 4pm
03-10 15:00 / ask about 4 tickets = ask about 4 tickets at 3pm
03-10 15:00 / meet at 12 Elm Road = meet at 12 Elm Road at 3pm
03-10 21:00 / take 1/4 tablet = take 1/4 tablet at 9pm | 9pm take 1/4 tablet
03-10 21:00 / 2.5 mg melatonin = 2.5 mg melatonin at 9pm | 9pm 2.5 mg melatonin | tonight 2.5 mg melatonin
03-10 21:00 / take 2 = take 2 at 9pm | take 2 9pm | take 2 tonight
03-11 09:00 / buy 3 lemons = buy 3 lemons tomorrow | tomorrow buy 3 lemons
03-11 09:00 / pay Jo £4.20 = pay Jo £4.20 tomorrow
03-11 09:00 / pay 9.30 for parking = pay 9.30 for parking tomorrow
03-10 17:00 / ring 020 7946 0123 = ring 020 7946 0123 at 5 | ring 020 7946 0123 5pm
03-10 17:00 / text +1 555-0199 = text +1 555-0199 at 5pm
03-11 10:00 / meeting in room 4 = meeting in room 4 tomorrow 10am | meeting tomorrow at 10 in room 4
03-11 08:10 / bus 12 = bus 12 tomorrow at 8:10 | bus 12 8:10am
03-12 18:00 / check in for BA 117 = check in for BA 117 friday 6pm
03-10 21:00 / read chapter 7 = read chapter 7 tonight
03-10 20:00 / read Luke 2:10 = read Luke 2:10 at 8pm
03-10 15:00 / ring Tom = ring Tom at 3 | ring Tom 3pm | 3pm ring Tom
03-10 15:00 / call José = call José at 3pm | call José 3pm
03-10 19:00 / don't forget the bins = don't forget the bins at 7pm
03-10 15:00 / text tom = text tom at 3pm
03-10 15:00 / email May = email May at 3pm | email May 3pm
03-11 09:00 / coffee with April = coffee with April tomorrow
03-10 15:00 / call Sun = call Sun at 3pm
03-10 17:00 / charge sat nav = charge sat nav at 5pm
03-11 09:00 / buy sun cream = buy sun cream tomorrow
03-11 07:30 / morning meds = morning meds at 7:30am | 7:30am morning meds | morning meds tomorrow at 7:30
03-10 22:00 / night cream = night cream at 10pm | 10pm night cream | night cream at 10
03-12 20:00 / movie night = movie night friday 8pm
03-10 17:00 / 20 min walk = 20 min walk at 5pm | at 5pm 20 min walk
03-10 17:00 / stretch for 10 minutes = stretch for 10 minutes at 5pm | stretch at 5pm for 10 minutes
03-11 09:00 / repeat prescription = tomorrow repeat prescription | repeat prescription tomorrow
03-10 18:00 / 2nd dose = 2nd dose at 6pm | 6pm 2nd dose
03-10 20:00 / pack for tomorrow = at 8pm pack for tomorrow
03-10 16:00 / call the school about friday = call the school at 4 about friday
03-11 09:00 / stop by the chemist = stop by the chemist tomorrow
03-11 09:00 / buy christmas cards = buy christmas cards tomorrow
03-10 16:00 / meet Lou in London = meet Lou at 4pm in London
03-10 18:00 / call Lou = call Lou 3pm PT | call Lou at 11pm London time
03-11 12:00 / post the form = post the form at noon | post the form tomorrow lunchtime
03-31 09:00 / read the meter = read the meter end of the month
from 03-11 08:00 / vitamins = vitamins every day at 8am | vitamins daily at 8 | every morning at 8 vitamins
from 03-11 08:00 / vitamins = every day vitamins at 8am | vitamins weekdays 8am
from 03-10 20:00 / drops = drops every day at 8am and 8pm | drops twice a day at 8am and 8pm
from 03-10 22:20 / antibiotics = antibiotics every 8 hours | antibiotics every 8 hours for 5 days
from 03-16 19:00 / choir = choir tuesdays at 7pm | choir every other tuesday 7pm | choir every tue 7-9pm
from 04-01 09:00 / rent = rent on the 1st of every month | rent monthly on the 1st
due 03-12 23:59 / send the form = send the form by friday | send the form due friday | send the form by 12 March
due 03-12 23:59 / send the form = by friday send the form | send the form, due by Fri
due 03-11 17:00 / report = report due tomorrow 5pm | report is due tomorrow at 5 | report by 5pm tomorrow
due 03-10 23:59 / library books = library books due today | library books by tonight
due 03-10 17:00 / invoice = invoice by 5 | invoice by 5pm
"""


@pytest.mark.parametrize(("line", "meaning"), rows(SET))
def test_a_line_with_one_reading_is_set(line, meaning):
    capture = read_capture(line, NOW, ZONE)
    assert (readings(capture), capture.doubt) == ([meaning], "")
    when = capture.readings[0][0].when
    assert not when.repeats or parse(when.phrase, NOW, ZONE) == when


TASKS = """
task = buy 2 pints of milk | idea: a shelf in the hall | may be nice to repaint | sun cream | read chapter 7
task = march on the town hall | ring Tom | email April | fix the sat nav | morning meds refill | order 1/2 cup
task = call 555-0199 | pay Jo £4.20 | stretch for 10 minutes | buy christmas presents | lunch ideas | 20 min walk
task = book a second opinion | finish the 1st draft | think about the next step | ask about the 5 mg tablets
task = renew passport | buy AA batteries x4 | look at flats | watch 12 Angry Men | get a night light
task = learn about every tree | bus 42 timetable | buy a new alarm clock | tidy up. Then rest | 🦉
task = book 2 nights in Rome | call 555 1230 | I sat on my glasses | plan Dad's 70th
task = buy dairy free milk | we won 3-1 | bp 120/80 | go to 12 March Lane | купить молоко
task = put 3 shirts in the wash | buy 2-3 onions | pay 12.50 | fix issue #12 | upgrade to 3.12.1
"""


@pytest.mark.parametrize("line", [line for line, _ in rows(TASKS)])
def test_a_plain_thought_is_a_task_with_all_its_words(line):
    capture = read_capture(line, NOW, ZONE)
    assert (readings(capture), capture.readings[0][0].text, capture.doubt) == (["task"], line, "")


ASKED = """
task = call mum later | dentist next week | call mum today | pills yesterday at 9am | gym today at 9am | tea 5 min
task = bins 7.30 | Zahnarzt morgen um 9 Uhr | cena a las 8 | 3時に電話 | pills after dinner | leave at half 7
task = renew in April | pills twice a day | water plants when I get home | call back in a bit | call mum evening
task = prep for tomorrow's meeting | pills at 25:00 | milk, remind me | dentist 1430 | pills before bed
03-12 15:00, 03-19 15:00, task = vet next friday at 3 | next friday vet at 3pm
04-05 09:00, 05-04 09:00, task = vet on 4/5 at 9am
03-12 07:00, 03-12 19:00, task = dinner friday at 7 | pub friday at 7
03-10 20:00, 03-11 08:00, task = breakfast at 8
03-11 09:00, 03-11 15:00, task = dentist tomorrow 3
03-10 15:00, task = ask if Sam is free at 3 | look at 3 flats | book a table for 3pm | don't remind me at 3
03-10 15:00, task = at 3pm | call Jo next week at 3pm | take 1/2 at 3pm
03-11 09:00, task = tomorrow is bin day | buy a cake for thursday | call Jo tomorrow after dinner
03-10 15:00, task = dentist tom 3pm | Arzt Freitag 15:00 | heating on 20 at 3pm | move it from 3 to 4pm
03-11 12:50, task = send Jo 12.50 tomorrow
04-20 17:00, task = give April 20 quid at 5pm
task = ligar às 9 | rdv 9h dentiste | 7.30 bins | dentist 25th
03-11 13:30, task = pills after lunch
03-10 15:16, task = Mark 3:16
03-14 09:00, task = buy sunday roast | brunch sun
07-24 09:00, task = find a chemist open 24/7
03-10 15:00, 03-11 15:00, task = dentist tomorrrow at 3pm | dentist thurday 3pm
03-11 10:00, 04-25 10:00, task = dentist 25 apirl 10am
03-11 08:00, 03-11 08:00, task = pills evry day at 8am
03-13 09:00, task = dentist satruday
03-10 16:20, task = pills in 2 huors
03-10 15:00, 03-11 05:20, task = call the bank 15h
03-10 17:38, 03-11 03:18, task = call the bank 3h18
03-11 09:00, task = no gym tomorrow | skip meds tomorrow | meeting cancelled tomorrow
03-10 15:00, task = don't call mum at 3pm | call at 3, no 4 | pills at 3 and 10 | increase dose by 3
03-10 15:00, task = tandarts dinsdag 15:00 | dentista 3 de marzo 15:00 | врач в пятницу 15:00 | dentist 25-3 3pm
03-10 15:00, task = pills at 3pm for 7 days | pills at 3pm all week | call Ana at 3pm her time | woke at 3
03-10 15:00, task = flowers valentines day 3pm | call at 3pm on payday
03-12 09:00, task = trip friday to sunday
05-05 09:00, task = call May 5
task = meds 8 | pills with breakfast | en 20 minutos pastilla | party in 99999 years | dentist 30 February
03-10 19:00 + 03-10 21:00, task = cat at 7pm and pills at 9pm | cat 7pm, pills 9pm | pills at 9pm or 7pm
"""


@pytest.mark.parametrize(("line", "meaning"), rows(ASKED))
def test_anything_else_is_asked_with_the_plain_task_last(line, meaning):
    capture = read_capture(line, NOW, ZONE)
    times = [" + ".join(shown(t.when.first) if t.when else "task" for t in one) for one in capture.readings]
    assert (", ".join(times), bool(capture.doubt)) == (meaning, True)
    assert capture.readings[-1][0].text == line


def test_two_errands_each_keep_their_own_words():
    capture = read_capture("pills at 9pm and cat at 7pm", NOW, ZONE)
    assert readings(capture)[0] == "03-10 19:00 / cat + 03-10 21:00 / pills"


def test_a_time_that_may_be_the_errands_stays_in_its_words():
    assert (
        readings(read_capture("book a table for 7pm", NOW, ZONE))[0] == "03-10 19:00 / book a table for 7pm"
    )


def test_tomorrow_in_the_small_hours_is_the_coming_morning_with_the_other_at_hand():
    capture = read_capture("bins tomorrow at 7", at(0, 30), ZONE)
    assert (readings(capture), capture.doubt) == (["03-10 07:00 / bins", "03-11 07:00 / bins"], "")


def test_a_small_hour_said_late_is_asked_unless_it_is_for_waking():
    capture = read_capture("pill at 2", at(22, 30), ZONE)
    assert capture.doubt and readings(capture) == ["03-11 02:00 / pill", "03-11 14:00 / pill", "task"]
    capture = read_request("wake me at 2", at(22, 30), ZONE)
    assert (readings(capture), capture.doubt) == (["03-11 02:00 / Wake up"], "")


REQUESTS = """
03-10 16:20 / call the vet = remind me in 2 hours to call the vet | Remind me to call the vet in 2 hours.
03-10 16:20 / call the vet = in two hours, remind me to call the vet | remind me 2h to call the vet
03-10 16:20 / call the vet = hey strix, can you remind me in 2h to call the vet please?
03-10 16:20 / call the vet = remind me in 2h: call the vet | set a reminder to call the vet in 2 hours
03-10 16:20 / call the vet = Hi! Remind me to call the vet in 2 hours. Thanks!
03-11 09:00 / call Dr. Lee = remind me to call Dr. Lee tomorrow at 9 | remind me tomorrow to call Dr. Lee
03-11 17:00 / call mum = remind me tomorrow to call mum at 5 | tomorrow remind me to call mum at 5pm
03-10 16:50 / leave = remind me at ten to five to leave
03-10 15:00 / leave for the dentist at 4 = remind me at 3 to leave for the dentist at 4
03-10 15:00 / say thanks = remind me at 3 to say thanks
03-10 15:00 / buy ham and eggs for friday = remind me at 3 to buy ham and eggs for friday
03-10 15:00 / see if the shop is open = remind me at 3 to see if the shop is open
from 03-11 08:00 / take 2 pills = remind me to take 2 pills every day at 8am | remind me daily at 8 to take 2 pills
03-12 09:00 / the rent = remind me about the rent on friday | remind me on friday about the rent
03-12 09:00 / pay the rent = remind me to pay the rent by friday
03-10 15:00 / check in = remind me to check in at 3 | set a reminder for 3pm to check in
03-11 09:00 / the passports = dont let me forget the passports tmrw morning
03-11 09:00 / the passports = tomorrow morning, don't let me forget the passports
03-10 17:00 / pay Sam = don't let me forget to pay Sam at 5 | nudge me at 5 to pay Sam
03-10 17:00 / pay Sam = I need a reminder to pay Sam at 5pm | don't forget to remind me to pay Sam at 5
03-10 17:00 / pay Sam = let me know at 5 to pay Sam | set a reminder for 5 to pay Sam
03-11 06:30 / Wake up = wake me at 6:30am | wake me tomorrow at 6:30
from 03-11 06:30 / Wake up = wake me every day at 6:30
03-10 15:00 / Wake up = wake me at 3 | wake me in 40 minutes
03-10 14:30 / Time is up = set a timer for 10 minutes | set a 10 minute timer
03-11 07:00 / Alarm = set an alarm for 7am | set my alarm for 7 tomorrow
"""


@pytest.mark.parametrize(("message", "meaning"), rows(REQUESTS))
def test_a_plain_request_is_set(message, meaning):
    capture = read_request(message, NOW, ZONE)
    assert (readings(capture), capture.doubt) == ([meaning], "")
    assert read_capture(message, NOW, ZONE) == capture


UNCLEAR = """
0 = remind me to call the vet | remind me when I get home to call the vet | remind me yesterday to call
0 = Long day. Could you remind me about the form later? | remind me at 3 to call. Also, how was my week?
0 = remind me to stretch for 10 minutes | remind me to take 2 | set a timer for 10
1 = set a daily reminder to stretch | remind me in 2 hours | remind me at 3 instead | remind me that the dentist is at 3
1 = remind me tomorrow to book a table at 7 | remind me at 3 to call and remind me at 4 to leave
2 = remind me 15h to call | remind me tomorrrow at 9 to call
2 = remind me at 9pm to bring the kit tomorrow
2 = remind me to call next friday at 3 | remind me to pay on 4/5 at 9 | wake me up at 6:30
"""


@pytest.mark.parametrize(("message", "count"), rows(UNCLEAR))
def test_an_unclear_request_is_a_doubt_and_never_a_plain_task(message, count):
    capture = read_request(message, NOW, ZONE)
    assert capture.doubt and len(capture.readings) == int(count)
    assert all(thing.kind == "reminder" for reading in capture.readings for thing in reading)


TALK = """
no = whenever I mention a birthday, set a reminder a week before | remind me whenever I mention a birthday
no = remind me what my locker code is | remind me, who is Priya? | remind me when my flight is
no = don't remind me about the gym | no need to remind me | stop, do not wake me | never remind me of that
no = thanks for the reminder | thanks for reminding me | did you remind me at 3? | why didn't you remind me
no = you remind me of my sister | that reminds me, I need milk | you were supposed to remind me | bins at 7pm
no = this song will remind me of you | tell me in 3 words what it says | tomorrow don't remind me
no = how do I set a reminder? | cancel the reminder for the bins | if it rains, remind me at 5
"""


@pytest.mark.parametrize("message", [message for message, _ in rows(TALK)])
def test_talk_about_reminders_is_no_request(message):
    assert read_request(message, NOW, ZONE) is None


@pytest.mark.parametrize(
    "text", ["at 1 " * 200_000, "remind me at 5. " * 50_000, "milk\n" * 99 + "bins 7pm"], ids=len
)
def test_a_long_text_is_asked_about(text):
    assert read_capture(text, NOW, ZONE).doubt


def test_any_text_is_read_and_keeps_every_word_that_is_no_time():
    """The kept words are made up, or are amounts, so that none can belong to a time or to the asking words."""
    chance = random.Random(22)
    kept = ["zorb", "Quill", "größe", "薬", "0.5mg", "£3.20", "555-0199", "Tom", "<b>", "🦉", "o'neil"]
    loose = [
        *re.findall(r"[^ ]+", SET + ASKED + REQUESTS),
        "\n",
        "\x00",
        "(",
        "@",
        "9999-12-31",
        "²",
        "٣pm",
        "ſat",
    ]
    for _ in range(600):
        words = [chance.choice(kept if chance.random() < 0.3 else loose) for _ in range(chance.randint(1, 8))]
        capture = read_capture(line := " ".join(words), NOW + chance.randrange(86_400), ZONE)
        assert capture.doubt or capture.readings, line
        wanted = Counter(word for word in words if word in kept)
        for reading in capture.readings:
            text = " ".join(thing.text for thing in reading)
            assert all(text.count(word) >= count for word, count in wanted.items()), line
            assert all(thing.when is None or thing.when.first > NOW - 1 for thing in reading), line


@pytest.mark.parametrize(
    "line",
    [
        "call at 4pm Tokyo",
        "dentist 20 at 3pm",
        "TGI Fridays",
        "text Tom about 7pm dinner",
        "renew it before March",
    ],
)
def test_a_place_a_number_or_a_topic_beside_a_time_is_asked_about(line):
    assert read_capture(line, NOW, ZONE).doubt
