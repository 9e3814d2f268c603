"""Ninety days of two medicines. The test keeps its own list of what happened, and the CSV must equal it."""

import csv
import io
import random
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from state.trackers import refills
from tests.reminders.test_record import do

pytestmark = pytest.mark.offline

HOME, AWAY = ZoneInfo("Europe/Berlin"), ZoneInfo("America/New_York")
FIRST = date(2027, 3, 10)  # the clocks go forward on the 28th
TRIP, OUTAGE, PAUSE, NEW_HOUR = range(40, 47), range(60, 63), range(75, 78), 25


class Diary:
    def __init__(self, day):
        self.day, self.chance = day, random.Random(90)
        self.rows = {"morning": {}, "evening": {}}  # by when each was due: when it happened, what, how many
        self.added = dict.fromkeys(self.rows, 30)

    def wait(self, until, off=False):
        (self.day.jump if off else self.day.live)(until.astimezone(UTC).isoformat()[:19])

    def dose(self, name, id, due):
        day, rows, minutes = self.day, self.rows[name], timedelta(minutes=self.chance.randint(1, 50))
        way = self.chance.choice(["button", "button", "twice", "early", "late", "skip", "nothing", "undone"])
        if way == "early":
            self.wait(due - minutes)
            do(day, "log", name=name)
            rows[due] = (due - minutes, "logged", "1")
            return
        self.wait(due + minutes)
        rows[due] = (due + minutes, "logged", "1")
        if way == "late":
            self.wait(due + timedelta(hours=2))
            do(day, "done", id=id, at=f"{due + minutes:%H:%M}")
        elif way == "skip":
            day.give(f"skip {id}")
            rows[due] = (due, "skipped", "")
        elif way != "nothing":
            day.give(f"done {id}@{due.timestamp():.0f}", "button")
        if way == "twice":
            day.give(f"done {id}")
        if way == "undone":
            day.give("undo")
        if way in ("nothing", "undone"):
            rows[due] = (due, "unanswered", "")

    def correct(self, name):
        """One from some days ago was taken after all, or was two."""
        due = self.chance.choice(sorted(self.rows[name])[:-2])
        entry = next(row for row in self.csv(name) if row["due"] == due.isoformat())
        at = due + timedelta(minutes=7)
        do(self.day, "correct", id=entry["id"], at=at.isoformat(), amount="2")
        self.rows[name][due] = (at, "logged", "2")

    def csv(self, name):
        return list(csv.DictReader(io.StringIO(do(self.day, "record", name=name, csv=True))))

    def refill(self):
        refills.raise_due(self.day.home)
        for tracker, held in refills.all_open(self.day.home):
            assert held.left > 0, "the refill came too late"
            do(self.day, "track", name=tracker.text, add="30")
            self.added[tracker.text] += 30

    def live(self, number):
        zone, today = AWAY if number in TRIP else HOME, FIRST + timedelta(days=number)
        morning, evening = (datetime.combine(today, time(h), zone) for h in (8 + (number > NEW_HOUR), 20))
        if number in OUTAGE:
            self.rows["morning"][morning] = (morning, "missed", "")
            self.rows["evening"][evening] = (evening, "missed", "")
            return
        if number == OUTAGE.stop:  # the last of each rings late, and gets no answer
            self.wait(morning - timedelta(hours=1), off=True)
            for rows in self.rows.values():
                rows[max(rows)] = (max(rows), "unanswered", "")
        self.dose("morning", "r1", morning)
        if number == NEW_HOUR:
            do(self.day, "edit", id="r1", when="every day at 9am")
        if number not in PAUSE:
            self.dose("evening", "r2", evening)
        self.wait(evening + timedelta(hours=2, minutes=30))
        if number == PAUSE.start - 1:
            self.day.give("pause r2 for 3 days")
        if number == TRIP.start - 3:
            start, last = FIRST + timedelta(days=TRIP.start), FIRST + timedelta(days=TRIP[-1])
            do(self.day, "travel", zone=AWAY.key, start=f"{start} 02:00", until=str(last))
        if number in (TRIP.start - 1, TRIP[-1]):  # the zone changes in the night
            self.wait(evening + timedelta(hours=6 if zone is HOME else 4, minutes=1))
        if number % 9 == 8:
            self.correct(self.chance.choice(list(self.rows)))
        self.refill()


@pytest.mark.slow
def test_the_csv_equals_what_happened(day):
    diary = Diary(day)
    do(day, "travel", zone=HOME.key)
    diary.wait(datetime.combine(FIRST, time(6), HOME))
    for number, (name, rule) in enumerate(
        {"morning": "every day at 8am", "evening": "every day at 8pm"}.items(), 1
    ):
        do(day, "remind", when=rule, text=f"The {name} tablet", important=True)
        do(day, "track", name=name, reminder=f"r{number}", gap="12h", stock="30")
    for number in range(90):
        diary.live(number)
    diary.wait(
        datetime.combine(FIRST + timedelta(days=90), time(21), HOME)
    )  # so that no ring of day 90 waits
    for listed, (name, rows) in zip(day.give("trackers").data, diary.rows.items(), strict=True):
        expected = [(at.isoformat(), status, amount) for at, status, amount in sorted(rows.values())]
        assert [(row["at"], row["status"], row["amount"]) for row in diary.csv(name)] == expected
        assert listed["stock"] == diary.added[name] - sum(int(amount or 0) for *_, amount in rows.values())
        assert {status for _, status, _ in expected} == {"logged", "skipped", "unanswered", "missed"}
