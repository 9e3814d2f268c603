"""Requests for a reminder, captured thoughts and stretches of days. It is Wednesday 10 March, 14:20."""

import pytest

from core.errors import BadInput
from core.when import parse_days
from core.when.capture import read_capture, read_request
from tests.when.test_phrases import NOW, ZONE, rows, shown, sure

pytestmark = pytest.mark.offline

ASKS = """
yes = remind me to call the vet | dont let me forget the passports | Don’t let me forget to pay Sam
yes = wake me at 7 | can you set an alarm for 6:30 | ping me in an hour | I need a reminder for the bins
yes = Long day. Could you remind me about the form later? | remind me when I get home to feed the cat
yes = don't forget to remind me at 5 | thanks! and remind me tomorrow | set a daily reminder to stretch
yes = I'm not home, remind me at 6 | remind me whatever happens at 6 to leave
no = remind me what my locker code is | remind me, who is Priya? | remind me when my flight is
no = don't remind me about the gym | no need to remind me | stop, do not wake me | never remind me of that
no = thanks for the reminder | thanks for reminding me | did you remind me at 3? | why didn't you remind me
no = you remind me of my sister | that reminds me, I need milk | you were supposed to remind me | I forgot
yes = tell me at 5 to leave | set a 10 minute timer
no = this song will remind me of you | it doesn't bug me at all | tell me in 3 words what it says
no = how do I set a reminder? | cancel the reminder for the bins
"""


@pytest.mark.parametrize(("text", "meaning"), rows(ASKS))
def test_a_request_is_told_from_talk_about_reminders(text, meaning):
    assert bool(read_request(text, NOW, ZONE)) == (meaning == "yes")


WORDINGS = """
03-11 09:00 / the passports = dont let me forget the passports tmrw morning
03-11 09:00 / the passports = tomorrow morning, don't let me forget the passports
03-10 17:00 / pay Sam = don't let me forget to pay Sam at 5 | nudge me at 5 to pay Sam
03-10 17:00 / pay Sam = I need a reminder to pay Sam at 5pm | don't forget to remind me to pay Sam at 5
03-10 17:00 / pay Sam = let me know at 5 to pay Sam
03-11 06:30 / Wake up = wake me up at 6:30am | wake me at 6:30am | wake me tomorrow at 6:30
03-10 15:00 / Wake up = wake me at 3 | wake me in 40 minutes
03-10 14:30 / Time is up = set a timer for 10 minutes
03-11 07:00 / Alarm = set an alarm for 7am
"""


@pytest.mark.parametrize(("message", "meaning"), rows(WORDINGS))
def test_other_wordings_of_a_request_are_read(message, meaning):
    assert sure(read_request(message, NOW, ZONE)) == meaning


CAPTURES = """
03-10 19:00 / bins = bins at 7pm | bins tonight at 7 | 7pm bins | remind me about bins at 7pm
03-11 09:00 / call Dr. Lee = call Dr. Lee tomorrow | tomorrow 9am: call Dr. Lee
03-11 13:00 / eat lunch = eat lunch tomorrow at 1
03-10 14:40 / bread out = bread out in 20 min
none = buy 2 pints of milk | idea: a shelf in the hall | ask if Sam is free at 3 | tomorrow at 9 | may be nice
none = sun cream | read chapter 7 | march on the town hall | call next friday | tomorrow is bin day
"""


@pytest.mark.parametrize(("text", "meaning"), rows(CAPTURES))
def test_a_capture_has_a_time_only_if_it_is_clear(text, meaning):
    assert sure(read_capture(text, NOW, ZONE)) == meaning


SPANS = """
03-15 00:00 / 03-20 00:00 = from 15 to 19 March | 15-19 mar | March 15 to 19 | between 15 March and 19 March
03-15 00:00 / 03-20 00:00 = monday to friday | from the 15th until the 19th | from monday for 5 days
03-30 00:00 / 04-03 00:00 = from March 30 to 2 | 30 March - 2 April
03-10 14:20 / 03-13 00:00 = from 8 to 12 March | until friday | through 12 March | from today to friday
03-10 14:20 / 03-15 00:00 = this week | for the rest of the week | till sunday
03-15 00:00 / 03-22 00:00 = next week
03-13 00:00 / 03-15 00:00 = this weekend | over the weekend
03-10 14:20 / 03-13 14:20 = for 3 days | 3 days | for the next three days
03-11 00:00 / 03-12 00:00 = tomorrow
03-10 14:20 / 03-11 00:00 = today | for the rest of the day
03-10 14:20 / 03-12 09:00 = until friday 9am
04-01 00:00 / 05-01 00:00 = next month | in April
"""


@pytest.mark.parametrize(("phrase", "meaning"), rows(SPANS))
def test_a_stretch_of_days_includes_its_last(phrase, meaning):
    assert " / ".join(map(shown, parse_days(phrase, NOW, ZONE))) == meaning


@pytest.mark.parametrize("phrase", ["", "soon", "from monday", "19 to 15 March", "yesterday", "every monday"])
def test_an_unclear_stretch_is_refused(phrase):
    with pytest.raises(BadInput):
        parse_days(phrase, NOW, ZONE)
