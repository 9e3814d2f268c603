"""A person's day with no Temporal: the clock is moved by hand, and the workflows' own steps are called."""

from datetime import UTC, datetime
from itertools import count

import pytest

from activities import day as steps
from activities import runtime
from bot import intake
from core import clock
from core.messages import LOCAL, Incoming
from core.payloads import Subject
from state import commands
from state.messaging import cards, messages, posts
from state.reminders import firing, reminders
from state.runs import conversation
from state.sessions import sessions

MONDAY = datetime(2027, 3, 8, 7, 30, tzinfo=UTC).timestamp()


class Person:
    def __init__(self, home):
        self.home, self.now, self._ids = home, MONDAY, count()

    def do(self, name, /, **arguments):
        return commands.call(commands.Request(self.home), name, **arguments)

    def type(self, text):
        """Returns what code said back, or None if it was left to the agent."""
        number = intake.receive(self.home, Incoming(f"test:{next(self._ids)}", LOCAL, text, self.now))
        message = messages.get(self.home, number)
        return None if message.waiting or message.run else "\n".join(self.heard(number))

    def press(self, subject, label):
        (line,) = [button.line for button in self.card(subject).buttons if button.label == label]
        return commands.run(commands.Request(self.home, by="button"), line)

    def card(self, subject):
        return cards.get(self.home, subject)

    def labels(self, subject):
        return [button.label for button in self.card(subject).buttons]

    def heard(self, after=0):
        return [m.text for m in conversation.after(self.home, LOCAL, after) if m.author == "strix"]

    def wait(self, minutes=0, days=0):
        """Lets time pass with every timer firing. Returns the messages that came."""
        end, last = self.now + minutes * 60 + days * 86_400, messages.last_id(self.home)
        while True:
            times = filter(None, [*self._act(), posts.compose(self.home), reminders.earliest_wake(self.home)])
            if self.now >= end:
                return self.heard(last)
            self.now = min([end, *(at for at in times if at > self.now)])

    def _act(self):
        firing.ring_due(self.home)
        while True:
            on = sessions.current(self.home)
            looks = [(steps.check_day, Subject(key=""))] + [
                (steps.check_session, Subject(key=s.name)) for s in [on] if s
            ]
            states = [(check(subject), subject) for check, subject in looks]
            due = [(state.due, subject) for state, subject in states if state.due]
            if not due:
                return [state.at for state, _ in states]
            getattr(steps, due[0][0])(due[0][1])

    def appointment(self, title, minutes):
        start = self.now + minutes * 60
        columns = {"calendar": 1, "uid": title, "instance": "", "all_day": 0, "place": "", "busy": 1}
        self.home.ledger.insert("events", title=title, start=start, end=start + 1800, **columns)

    def write_routine(self, text, name="morning"):
        path = self.home.workspace / f"state/routines/{name}.md"
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)


@pytest.fixture
def me(home, monkeypatch):
    person = Person(home)
    monkeypatch.setattr(runtime, "home", lambda: home)
    with clock.using(lambda: person.now):
        yield person


@pytest.fixture
def settings():
    """These tests let days go by without a word, and are not about the lapse."""
    return {"STRIX_LAPSE_DAYS": "0"}
