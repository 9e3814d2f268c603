"""Random rings, presses, words, edits, undos, outages and clock changes, checked against what the person saw."""

import random
from contextlib import suppress

import pytest

from core import clock
from core.clock import iso
from core.errors import BadInput
from state import commands
from state.day import today, zone_changes
from state.messaging import items
from state.reminders import occurrences, reminders
from state.runs import conversation, runs

pytestmark = pytest.mark.offline

ANSWERED = ("done", "skipped", "dropped")
KINDS = [
    {"when": "every day at 9am", "important": True},
    {"when": "every day at 2:30am and 9pm"},
    {"when": "every 5 hours", "expires": "2h"},
    {"when": "in 3 hours", "nag": "2h"},
    {"when": "tomorrow 3pm", "leads": [("leave", "40m before")]},
    {"when": "every day at 3pm", "leads": [("leave", "20m before")]},
    {"when": "20 hours after done"},
]


@pytest.fixture
def settings():
    return {
        "ANTHROPIC_API_KEY": "sk-ant-for-tests",
        "STRIX_TIME_ZONE": "America/New_York",
        "STRIX_QUIET_HOURS": "22:00-08:00",
    }


class Person:
    def __init__(self, day, seed):
        self.day, self.home, self.random = day, day.home, random.Random(seed)
        self.seen = 0

    def states(self):
        return dict(map(tuple, self.home.ledger.all("SELECT id, status FROM occurrences")))

    def shown(self):
        """What has lately rung for them and still waits."""
        return [o for o in occurrences.rung_since(self.home, self.day.now - 86_400) if o.status == "open"]

    def any_open(self):
        return self.random.choice(reminders.open_names(self.home) or ["r1"])

    def only_closes(self, meant, act):
        before = self.states()
        act()
        closed = {
            id for id, status in self.states().items() if status in ANSWERED and status != before.get(id)
        }
        assert closed <= {meant}

    def wait(self):
        self.day.live(self.stamp(self.random.choice([300, 3_000, 12_000, 40_000])))

    def outage(self):
        self.day.jump(self.stamp(self.random.choice([4_000, 100_000])))

    def stamp(self, seconds):
        return iso(self.day.now + seconds)[:19]

    def add(self):
        commands.call(commands.Request(self.home), "remind", text="a thing", **self.random.choice(KINDS))

    def press(self):
        """Any button of any message, however old."""
        if rung := [id for id in self.states() if occurrences.get(self.home, id).sent_at]:
            meant, action = (
                self.random.choice(rung[-6:]),
                self.random.choice(["done", "done", "skip", "snooze"]),
            )
            self.only_closes(meant, lambda: self.day.give(f"{action} o{meant}", "button"))

    def word(self):
        """They mean any one of those in front of them, and do not say which."""
        if waiting := self.shown():
            word = self.random.choice(["done", "took them", "not today"])
            self.only_closes(self.random.choice(waiting).id, lambda: self.day.type(word))
            for run in runs.running(self.home):
                runs.end(self.home, run.id, "completed")

    def edit(self):
        when = self.random.choice(["in 2 hours", "every day at 11am", "tomorrow 8pm", ""])
        self.only_closes(
            None,
            lambda: commands.call(
                commands.Request(self.home), "edit", id=self.any_open(), text="new", when=when
            ),
        )

    def pause_or_drop(self):
        self.day.give(self.random.choice(["pause {} for 2 days", "drop {}"]).format(self.any_open()))

    def undo(self):
        self.day.give(self.random.choice(["undo", "undo", f"undo {self.any_open()}"]))

    def travel(self):
        zone = self.random.choice(["America/New_York", "Asia/Tokyo", "Europe/London"])
        zone_changes.travel(self.home, zone, "", self.day.now)

    def check(self, before):
        posted = [m for m in conversation.after(self.home, "local", self.seen) if m.post]
        self.seen = posted[-1].id if posted else self.seen
        for item in (item for message in posted for item in items.of_post(self.home, message.post)):
            assert (
                before.get(item.occurrence) not in ANSWERED or self.states()[item.occurrence] not in ANSWERED
            )
        listed, end = (
            [entry.id for entry in today.entries(self.home)],
            clock.day_around(clock.now(), self.home.zone())[1],
        )
        assert len(listed) == len(set(listed))
        sql = """SELECT reminder FROM occurrences WHERE status = 'open' OR (status = 'snoozed' AND ring_at < ?1)
                 UNION SELECT id FROM reminders WHERE next_at < ?1"""
        assert {f"r{id}" for (id,) in self.home.ledger.all(sql, end)} == set(listed)


@pytest.mark.parametrize("seed", range(6))
def test_nothing_is_closed_by_mistake_hidden_or_rung_after_its_answer(day, seed):
    person = Person(day, seed)
    acts = [person.wait] * 5 + [person.press, person.word, person.undo] * 2
    acts += [person.add, person.edit, person.pause_or_drop, person.outage, person.travel]
    for _ in range(3):
        person.add()
    for _ in range(120):
        before = person.states()
        with suppress(BadInput):
            person.random.choice(acts)()
        person.check(before)
    assert len(person.states()) > 10 and set(ANSWERED) & set(person.states().values())
