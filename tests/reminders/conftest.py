import time
from datetime import datetime

import pytest

from core.when import parse
from state.messaging import conversation, posts
from state.schedule import firing, jobs, reminders


class Day:
    """A home whose clock the test moves. It does what the timers would, with no Temporal."""

    def __init__(self, home, monkeypatch):
        self.home, self.seen = home, 0
        self.now = datetime.fromisoformat("2027-03-09T08:00Z").timestamp()
        monkeypatch.setattr(time, "time", lambda: self.now)

    def instant(self, when):
        return datetime.fromisoformat(f"{when if 'T' in when else f'2027-03-09T{when}'}Z").timestamp()

    def remind(self, when, text="meds", **options):
        return f"r{reminders.add(self.home, text, parse(when, self.now, self.home.zone()), **options)}"

    def jump(self, when):
        """As after an outage: what is said on coming back at that time."""
        self.now = self.instant(when)
        return self._tick()

    def live(self, until):
        """With Strix up all the while: (time, text) of all that is said."""
        end, said = self.instant(until), []
        while True:
            timers = [self.home.ledger.value("SELECT min(wake_at) FROM reminders WHERE status = 'open'")]
            self.now = max(self.now, min(filter(None, [*timers, posts.compose(self.home), end])))
            said += [(time.strftime("%H:%M", time.gmtime(self.now)), text) for text in self._tick()]
            if self.now >= end:
                return said

    def said(self):
        messages = conversation.after(self.home, "local", self.seen)
        self.seen = messages[-1]["id"] if messages else self.seen
        return [message["text"] for message in messages if message["author"] == "strix"]

    def _tick(self):
        firing.ring_due(self.home)
        for job in jobs.listing(self.home):
            jobs.fire_if_due(self.home, job["name"])
        posts.compose(self.home)
        return self.said()


@pytest.fixture
def day(home, monkeypatch):
    return Day(home, monkeypatch)
