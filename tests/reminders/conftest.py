import asyncio
import json
import time
from datetime import datetime

import pytest

from activities import finish, run_tool
from activities.context import opening
from activities.tools.base import Call
from bot import local
from core import clock
from core.payloads import Ending
from core.when import parse
from state import commands
from state.day import duties, matters, schedules, zone_changes
from state.intake import rescue
from state.jobs import jobs
from state.messaging import cards, messages, posts
from state.reminders import firing, reminders
from state.runs import conversation, runs, tool_calls
from state.tasks import deadlines
from state.trackers import refills


class Day:
    """A home whose clock the test moves. It does what the timers would, with no Temporal."""

    def __init__(self, home):
        self.home, self.seen = home, 0
        self.now = datetime.fromisoformat("2027-03-09T08:00Z").timestamp()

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
            timers = [reminders.earliest_wake(self.home), rescue.when_slow(self.home)]
            self.now = max(self.now, min(filter(None, [*timers, posts.compose(self.home), end])))
            said += [(time.strftime("%H:%M", time.gmtime(self.now)), text) for text in self._tick()]
            if self.now >= end:
                return said

    def live_with_day(self, until):
        """As `live`, with all that the Day workflow says too. Each time has its date."""
        end, said = self.instant(until), []
        while True:
            timers = [part.next_time(self.home) for part in (schedules, deadlines, refills, matters)]
            timers += [reminders.earliest_wake(self.home), posts.compose(self.home), end]
            self.now = max(self.now, min(filter(None, timers)))
            texts = self._tick()
            duties.do_due(self.home)
            said += [(clock.iso(self.now)[:16], text) for text in texts + self.said()]
            if self.now >= end:
                return said

    def said(self):
        messages = conversation.after(self.home, "local", self.seen)
        self.seen = messages[-1].id if messages else self.seen
        return [message.text for message in messages if message.author == "strix"]

    def give(self, line, by="command"):
        return commands.run(commands.Request(self.home, by=by), line)

    def type(self, text):
        """What code says back; nothing if it is left to the agent."""
        local.say(self.home, text)
        return self.said()

    def cards(self):
        """Those of the latest post."""
        post = next(m.post for m in reversed(messages.last(self.home, "local", 50)) if m.post)
        return cards.of_post(self.home, post)

    def press(self, label, subject=None):
        card = cards.get(self.home, subject) if subject else next(c for c in self.cards() if c.buttons)
        return self.give(next(button.line for button in card.buttons if button.label == label), "button")

    def agent_is_asked(self):
        return bool(runs.running(self.home, runs.CONVERSATION))

    def prompt(self):
        (run,) = runs.running(self.home, runs.CONVERSATION)
        return opening.build(self.home, run, [])

    def agent(self, *calls, meanwhile=None):
        """Plays the open turn as a model that makes these (tool, arguments) calls, and returns their results."""
        run = conversation.open_turn(self.home) or runs.running(self.home, runs.CONVERSATION)[0]
        conversation.claim(self.home, run)
        for message in conversation.of_run(self.home, run.id):
            messages.mark_shown(self.home, message.id, 0)
        if meanwhile:
            local.say(self.home, meanwhile)
        for position, (tool, arguments) in enumerate(calls):
            tool_calls.plan(self.home, run.id, 0, position, tool, json.dumps(arguments))
        results = [asyncio.run(run_tool.settle(Call(self.home, run.id, 0, n))) for n in range(len(calls))]
        finish._finish(self.home, Ending(run=run.id, status="completed"))
        return [result.preview for result in results]

    def _tick(self):
        zone_changes.follow_zone(self.home)
        rescue.when_slow(self.home)
        firing.ring_due(self.home)
        for job in jobs.listing(self.home):
            jobs.fire_if_due(self.home, job["name"])
        posts.compose(self.home)
        return self.said()


@pytest.fixture
def day(home):
    home.ledger.execute("PRAGMA synchronous = OFF")
    played = Day(home)
    with clock.using(lambda: played.now):
        yield played
