"""All the features at once, over the real ledger. Commands and kinds are drawn from the registries, so a new one
is tried here without an edit. A feature adds only the rules and invariants that are particular to it."""

import asyncio
import re
import shutil
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from activities.sources import polling
from activities.sources.kinds import calendar as reading
from core import clock
from core.errors import BadInput
from drill.calendars import ics, timed
from state import commands, kinds
from state.calendars import calendars
from state.changes import record
from state.commands.running import execute
from state.day import duties, today, zone_changes
from state.health import clock_jumps
from state.home import Home
from state.messaging import attention, cards, items
from state.proposals import offering, proposals
from state.proposals.offering import Sender, Statement
from state.proposals.things import Facts
from state.runs import conversation, runs
from state.tasks import task_changes
from state.trackers import refills, stock, trackers
from state.transfer import backup, restore
from tests.reminders.conftest import Day

pytestmark = [pytest.mark.offline, pytest.mark.slow]

ENVIRON = {"STRIX_TIME_ZONE": "America/New_York", "STRIX_QUIET_HOURS": "22:00-08:00"}
ZONES = ["America/New_York", "Asia/Tokyo", "Europe/London"]
ANSWERED = ("done", "skipped", "dropped")
TIMES = [
    "in 2 hours",
    "tomorrow 3pm",
    "every day at 9am",
    "every day at 2:30am and 9pm",
    "20 hours after done",
]
DAYS = ["today", "tomorrow", "in 9 days"]
# What to give for an argument of that name. Any other gets a value of its type.
VALUES = {
    "when": [*TIMES, "30m before e1", "cue:home"],
    "until": ["2h", "for 2 days", "off"],
    "due": DAYS,
    "on": DAYS,
    "day": DAYS,
    "text": ["meds", "buy stamps", "ring the school"],
    "name": ["home", "morning", "brief"],
    "prompt": ["Brief me."],
    "url": ["https://shop.example/"],
    "every": ["1d", "every saturday", "2 days after done"],
    "after": ["t1", "t2", "none"],
    "chase": DAYS,
    "from": ["11pm", "tomorrow 10am"],
    "nag": ["2h"],
    **dict.fromkeys(["amount", "most", "dose", "stock", "add"], ("1", "1,5", "12")),
    "gap": ["6h", "off"],
    "start": ["now", "in 2 hours"],
    "refill": ["2d", "off"],
    "reminder": ["r1", "r2", "off"],
    "zone": [*ZONES, "off"],
    "at": ["7:35", "20 min ago", "yesterday 9pm"],
    "expires": ["2h"],
    "length": ["45m", "2d"],
    "leave_before": ["25m", "off"],
    "duration": ["25m"],
    "minutes": ["20"],
    "energy": ["low"],
    "leads": [[("leave", "20m before")]],
    "steps": [["find it", "post it"]],
    "entries": [[{"text": "file the tax"}, {"text": "bins", "on": "today"}]],
}
# These say when a thing was last handled or is next looked at, which an undo moves on purpose.
BOOKKEEPING = {"touched", "offered", "since", "wake_at", "offered_at"}
# The machine gives undo itself, and what only reads can break no invariant.
CHANGING = sorted(
    (c for c in commands.every() if not (c.reads or c.final or c.consents or c.name == "undo")),
    key=lambda command: (command.name, command.ids),
)
MAKING = [command for command in CHANGING if not command.ids]
PLANNING = [commands.find(name, "r1") for name in ("edit", "pause", "drop", "resume", "travel")]
TELLING = [commands.find(name, "r1") for name in ("done", "skip", "log", "track", "correct")]


def value_of(argument):
    if argument.name in VALUES:
        return st.sampled_from(VALUES[argument.name])
    if get_origin(argument.type) is Literal:
        return st.sampled_from(get_args(argument.type))
    types = get_args(argument.type) or (argument.type,)
    if bool in types:
        return st.booleans()
    return st.sampled_from([0, 1, 3]) if int in types or float in types else st.sampled_from(["one", "two"])


class Life(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.day = Day(None)
        self.exits = ExitStack()
        self.exits.enter_context(clock.using(lambda: self.day.now))
        self.exits.callback(shutil.rmtree, self.folder)
        self.open_home()
        self.archive = None
        self.identities = {}  # what each id stood for when it was first seen
        self.answered = set()  # the occurrences that had an answer before this step
        self.last_message = 0
        self.waiting_since = {}  # of each important thing that is due and has no answer
        self.recorded = []  # the record's rows before this step
        self.said_skip = False  # whether this step was the person's own word for it

    def teardown(self):
        self.home.ledger.close()
        self.exits.close()

    def open_home(self):
        self.home = self.day.home = Home.open(self.folder / "home", ENVIRON)
        self.home.ledger.execute("PRAGMA synchronous = OFF")

    def rows(self, sql, *arguments):
        return [dict(row) for row in self.home.ledger.all(sql, *arguments)]

    def ids_with(self, letters):
        tables = {kind.letter: kind.table for kind in kinds.every() if kind.letter and kind.table}
        tables |= {"o": "occurrences", "e": "events", "h": "(SELECT DISTINCT entry AS id FROM record)"}
        return [
            f"{letter}{row['id']}"
            for letter in letters
            if letter in tables
            for row in self.rows(f"SELECT id FROM {tables[letter]} ORDER BY id DESC LIMIT 4")
        ]

    def give(self, data, command):
        """Its reply, or None if it was refused in a sentence. Any other error fails the test."""
        self.day.now += 1
        arguments = {}
        options = [argument for argument in command.arguments if not argument.required]
        chosen = data.draw(st.lists(st.sampled_from(options), max_size=2)) if options else []
        for argument in [argument for argument in command.arguments if argument.required] + chosen:
            if argument.name != "id":
                arguments[argument.name] = data.draw(value_of(argument), argument.name)
            elif known := self.ids_with(command.ids or "rts"):
                arguments["id"] = data.draw(st.sampled_from(known), "id")
        self.said_skip |= command.name == "skip" or arguments.get("status") == "skipped"
        with suppress(BadInput):
            return execute(commands.Request(self.home), command, arguments)
        return None

    def snapshot(self):
        """All that is open, of every kind."""
        things = {
            (kind.name, row["id"]): {column: row[column] for column in row.keys() - BOOKKEEPING}
            for kind in kinds.every()
            if kind.table
            for row in self.rows(f"SELECT * FROM {kind.table} WHERE {kind.status} = 'open'")
        }
        quiet = attention.quiet_until(self.home), str(attention.daily_quiet(self.home))
        return things, quiet, sorted((entry.id, entry.text, entry.at) for entry in today.entries(self.home))

    def tick(self):
        """What the Day workflow would do."""
        task_changes.tidy(self.home)
        duties.do_due(self.home)
        refills.raise_due(self.home)

    @initialize()
    def begin(self):
        (self.home.workspace / "state/routines").mkdir(exist_ok=True)
        (self.home.workspace / "state/routines/morning.md").write_text("- Wash\n- Dress\n")
        self.move_the_appointment(30)
        for line in ("remind 9am meds", "task buy stamps"):
            self.day.give(line)
        commands.call(
            commands.Request(self.home), "remind", when="every day at 9am", text="pills", important=True
        )
        commands.call(
            commands.Request(self.home), "remind", when="in 1 hour", text="prescription", important=True
        )
        commands.call(commands.Request(self.home), "task", text="bill", due="tomorrow", important=True)
        commands.call(commands.Request(self.home), "remind", when="30m before e1", text="leave")
        commands.call(
            commands.Request(self.home), "track", name="morning", reminder="r2", gap="6h", stock="9"
        )

    @rule(data=st.data(), command=st.sampled_from(MAKING))
    def make(self, data, command):
        self.give(data, command)

    @rule(data=st.data(), command=st.sampled_from(CHANGING))
    def change(self, data, command):
        self.give(data, command)

    @rule(data=st.data(), command=st.sampled_from(CHANGING))
    def undo_restores_exactly(self, data, command):
        self.day.jump(clock.iso(self.day.now + 1)[:19])  # so that nothing comes due in between
        before = self.snapshot()
        self.day.now -= 1
        reply = self.give(data, command)
        if reply and reply.undo:
            self.day.give(f"undo {reply.undo}")
            assert self.snapshot() == before, reply.text

    @rule(data=st.data(), command=st.sampled_from(PLANNING))
    def a_change_of_plan_leaves_the_past(self, data, command):
        self.day.jump(clock.iso(self.day.now + 1)[:19])
        things = self.ids_with("rk")
        before = [entry for thing in things for entry in record.of(self.home, thing)]
        self.day.now -= 1
        self.give(data, command)
        assert [record.get(self.home, entry.entry) for entry in before] == before

    @rule(data=st.data(), command=st.sampled_from(TELLING))
    def tell(self, data, command):
        self.give(data, command)

    @rule()
    def ask_for_work(self):
        with suppress(BadInput):
            self.day.give("start-work compare desks")
        going = [run for run in runs.running(self.home) if run.kind == "work" and not run.stopped]
        assert 0 < len(going) == sum(entry.kind == "work" for entry in today.entries(self.home)) <= 3

    @rule(data=st.data())
    def press(self, data):
        """Any button, however old its message."""
        lines = [button.line for card in cards.changed_since(self.home, 0, 12) for button in card.buttons]
        if lines:
            self.day.now += 1
            line = data.draw(st.sampled_from(lines))
            self.said_skip |= line.startswith("skip")
            with suppress(BadInput):
                self.day.give(line, "button")

    @rule(data=st.data())
    def undo(self, data):
        with suppress(BadInput):
            self.day.give(f"undo {data.draw(st.sampled_from(['', '', *self.ids_with('rt')]))}")

    @rule(seconds=st.sampled_from([300, 12_000, 40_000]))
    def live(self, seconds):
        self.day.live_with_day(clock.iso(self.day.now + seconds)[:19])
        self.tick()

    @rule(days=st.sampled_from([1, 3]))
    def say_nothing_for_days(self, days):
        for _ in range(days):
            self.live(30 * 3600)  # so that each look falls at another hour, and not always at night
            self.nothing_important_goes_unmentioned_for_more_than_a_day()

    @rule(seconds=st.sampled_from([1, 4_000, 100_000]))
    def restart(self, seconds):
        self.home.ledger.close()
        self.open_home()
        self.day.jump(clock.iso(self.day.now + seconds)[:19])
        self.tick()

    @rule()
    def the_clock_jumps_a_year_and_back(self):
        now = self.day.now // 1 + 1
        plans = "SELECT id, status, next_at FROM reminders UNION ALL SELECT id, status, 0 FROM tasks"
        seen = []
        for at in (now, now + 365 * 86_400, now):
            self.day.now = at
            clock_jumps.look(self.home)
            self.day.jump(clock.iso(at)[:19])
            self.tick()
            seen.append(self.rows(plans))
        # One that is already due is waiting for its calendar to be read, and the jump ends that wait.
        assert all(
            was == row or 0 < (was["next_at"] or 0) <= now for was, row in zip(seen[0], seen[2], strict=True)
        )

    @rule(zone=st.sampled_from(ZONES))
    def travel(self, zone):
        with suppress(BadInput):
            zone_changes.travel(self.home, zone, "", self.day.now)

    @rule(hours=st.sampled_from([2, 30, None]))
    def move_the_appointment(self, hours):
        """With no hours, it is cancelled."""
        file, start = self.folder / "life.ics", self.day.now // 3600 * 3600
        file.write_text(ics(timed("dentist", "Dentist", start + hours * 3600)) if hours else ics())
        if known := calendars.find(self.home, "life"):
            asyncio.run(polling.poll(self.home, known.id))
        else:
            asyncio.run(reading.add(self.home, "life", calendars.Address.read(str(file))))

    @rule(hours=st.sampled_from([5, 50]), cancelled=st.booleans(), accept=st.booleans())
    def a_sender_writes(self, hours, cancelled, accept):
        """Until it is accepted, a mail changes nothing but the proposals."""
        self.day.now += 1
        start, sender = (
            self.day.now // 3600 * 3600 + hours * 3600,
            Sender("Vet", "vet@example.org", self.day.now),
        )
        facts = Facts("Vet", start, start + 3600, place="High St")
        before = self.rows("SELECT * FROM events"), self.rows("SELECT * FROM reminders")
        with self.home.ledger.transaction():
            made = offering.offer(
                self.home, sender, Statement("event", facts, "Vet", "vet", cancelled=cancelled)
            )
        assert (self.rows("SELECT * FROM events"), self.rows("SELECT * FROM reminders")) == before
        assert len(proposals.waiting(self.home)) <= 1
        if made and accept:
            self.day.give(f"accept {made.name}", "button")

    @rule()
    def back_up_or_restore(self):
        if self.archive is None:
            self.archive = self.folder / "backup.tar.gz"
            backup.backup(self.home, self.archive)
            self.backed_up = self.snapshot()[0].keys()
            return
        self.home.ledger.close()
        restore.restore(Home(self.folder / "home", ENVIRON), self.archive, force=True)
        self.open_home()
        assert self.snapshot()[0].keys() == self.backed_up
        self.archive, self.answered, self.last_message, self.day.seen = None, set(), 0, 0
        self.recorded = self.rows("SELECT * FROM record ORDER BY id")
        self.waiting_since = {}

    @invariant()
    def nothing_open_is_hidden_from_today(self):
        listed = [entry.id for entry in today.entries(self.home)]
        start, end = clock.day_around(self.day.now, self.home.zone())
        sql = """SELECT 'r' || reminder AS id FROM occurrences
                 WHERE status = 'open' OR (status = 'snoozed' AND ring_at < ?2)
                 UNION SELECT 'r' || id FROM reminders WHERE next_at < ?2
                 UNION SELECT 't' || id FROM tasks WHERE status = 'open' AND due >= ?1 AND due < ?2"""
        assert len(listed) == len(set(listed))
        assert {row["id"] for row in self.rows(sql, start, end)} <= set(listed)

    @invariant()
    def nothing_rings_after_it_was_answered(self):
        posted = [m for m in conversation.after(self.home, "local", self.last_message) if m.post]
        self.last_message = posted[-1].id if posted else self.last_message
        rang = {item.occurrence for message in posted for item in items.of_post(self.home, message.post)}
        answered = {row["id"] for row in self.rows(f"SELECT id FROM occurrences WHERE status IN {ANSWERED}")}
        assert not rang & answered & self.answered
        self.answered = answered

    @invariant()
    def a_reminder_follows_an_appointment_that_strix_made(self):
        sql = """SELECT cancelled, set_for, iif(side = 'before', start - seconds, "end" + seconds) AS due
                 FROM event_ties t JOIN events e ON e.id = t.event JOIN reminders r ON r.id = t.reminder
                 WHERE e.calendar = 0 AND r.status = 'open'"""
        assert [row for row in self.rows(sql) if row["cancelled"] or row["set_for"] != row["due"]] == []

    @invariant()
    def the_record_only_grows_and_skips_only_on_their_word(self):
        rows = self.rows("SELECT * FROM record ORDER BY id")
        assert rows[: len(self.recorded)] == self.recorded
        skipped_before = {row["due"] for row in self.recorded if row["status"] == "skipped"}
        skipped = {row["due"] for row in rows if row["status"] == "skipped"}
        assert self.said_skip or skipped <= skipped_before  # an undo or a new tracker may repeat one
        self.recorded, self.said_skip = rows, False

    @invariant()
    def stock_is_what_was_added_less_what_was_logged(self):
        for tracker in trackers.every(self.home):
            rows = self.rows("SELECT * FROM record WHERE thing = ? ORDER BY id", tracker.name)
            left = None
            for row in {row["entry"]: row for row in rows}.values():
                if row["status"] == "counted":
                    left = row["amount"]
                elif left is not None and row["status"] in ("added", "logged"):
                    left += row["amount"] if row["status"] == "added" else -row["amount"]
            held = stock.of(self.home, tracker)
            assert (held and held.left) == left

    @invariant()
    def every_item_has_its_list_and_stays_out_of_today(self):
        assert not self.rows("SELECT * FROM list_items WHERE list NOT IN (SELECT id FROM lists)")
        assert not [entry for entry in today.entries(self.home) if entry.id[0] in "il"]

    @invariant()
    def nothing_important_goes_unmentioned_for_more_than_a_day(self):
        """A day is one of their clock, so it can have 25 hours. Nobody is woken for this, or taken out of a focus."""
        now, state = self.day.now, attention.current(self.home)
        due = [entry.id for entry in today.entries(self.home) if entry.important and entry.waiting]
        self.waiting_since = {id: self.waiting_since.get(id, now) for id in due}
        if state.quiet_hours_end() or state.focus or clock.local(now, state.zone).hour < 9:
            return
        self.tick()
        sql = "SELECT text FROM messages WHERE author = 'strix' AND at >= ?"
        said = " ".join(row["text"] for row in self.rows(sql, now - 25 * 3600))
        overdue = [id for id, since in self.waiting_since.items() if now - since > 25 * 3600]
        assert [id for id in overdue if not re.search(rf"\({id}[,)]", said)] == []

    @invariant()
    def no_id_is_given_twice(self):
        for table in {"occurrences", "undos", *(kind.table for kind in kinds.every() if kind.table)}:
            for row in self.rows(f"SELECT * FROM {table}"):
                born = "name" if table == "sources" else "created"  # undo makes a dropped watch's row anew
                identity = [row.get(column) for column in (born, "started", "reminder", "made_by")]
                assert self.identities.setdefault((table, row["id"]), identity) == identity, table


TestLife = Life.TestCase
TestLife.settings = settings(
    max_examples=8,
    stateful_step_count=40,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
