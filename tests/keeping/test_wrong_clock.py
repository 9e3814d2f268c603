"""After a jump ahead and back, what it used up is set again."""

import pytest

from core.when import When, parse
from state import commands
from state.changes import record
from state.commands import Request
from state.day import schedules, zone_changes
from state.health import clock_jumps
from state.jobs import jobs
from state.messaging import attention
from state.reminders import firing, occurrences, reminders
from state.runs import runs
from state.sessions import sessions
from state.tasks import deadlines, task_changes, tasks
from tests.keeping.conftest import DAY, notices

HOUR = 3600


@pytest.fixture
def home(wall, make_home):
    return make_home(STRIX_TIME_ZONE="UTC", STRIX_QUIET_HOURS="off")


@pytest.fixture
def go(wall, home):
    """Sets the clock, and does what the worker then would. Returns what was said."""

    def going(to, *, looks=True):
        before, wall.now = len(notices(home)), to
        if looks:
            clock_jumps.look(home)
        firing.ring_due(home)
        task_changes.tidy(home)
        deadlines.raise_due(home)
        schedules.start_due(home)
        for job in jobs.open_jobs(home):
            jobs.fire_if_due(home, job.name)
        for run in runs.running(home):
            runs.end(home, run.id, "completed")
        return "\n".join(notices(home)[before:])

    return going


def do(home, name, **arguments):
    return commands.call(Request(home), name, **arguments)


def daily(home, wall, text="pills"):
    return reminders.add(home, text, parse("every day at 8am", wall.now, home.zone()), important=True)


@pytest.mark.parametrize(
    ("ahead", "looks"), [(365 * DAY, True), (365 * DAY, False), (DAY, True), (40 * DAY, True)]
)
def test_the_next_dose_is_tomorrows_and_all_else_is_set_again(wall, home, go, ahead, looks):
    noon, pills = wall.now, daily(home, wall)
    eight = noon + 20 * HOUR
    dentist = reminders.add(home, "dentist", When.at(eight + HOUR))
    jobs.schedule(home, "brief", "Sum up.", parse("every day at 8am", noon, home.zone()))
    jobs.schedule(home, "once", "Look.", When.at(eight))
    schedules.put(home, "plan", "", "every day at 8am", noon)
    for text, due in (("taxes", "in 10 days"), ("shelf", ""), ("novel", "")):
        do(home, "task", text=text, due=due)
    tasks.update(home, tasks.get(home, 3), status="someday")
    timers = tasks.get(home, 1).raise_at
    assert "pills" in go(noon + ahead, looks=looks)
    assert "is right again" in go(noon + 5) and go(noon + 10) == ""
    assert [reminders.get(home, number).next_at for number in (pills, dentist)] == [eight, eight + HOUR]
    assert [job.next_at for job in jobs.open_jobs(home)] == [eight, eight] == [schedules.next_time(home)] * 2
    assert [tasks.get(home, n).status for n in (1, 2, 3)] == ["open", "open", "someday"]
    assert tasks.get(home, 1).raise_at == timers and record.of(home, f"r{pills}") == []
    assert task_changes.next_tidy(home) <= wall.now + DAY
    assert "⏰ pills" in go(eight) and len(runs.latest(home, since=eight)) == 2


def test_what_was_waiting_or_snoozed_is_so_again(wall, home, go):
    pills, tea = daily(home, wall), reminders.add(home, "tea", When.at(wall.now + 20 * HOUR))
    go(eight := wall.now + 20 * HOUR)
    do(home, "snooze", id=f"r{tea}", when="2h")
    go(eight + 365 * DAY)
    go(eight + 5)
    assert [(o.status, o.due) for o in occurrences.live(home, pills)] == [("open", eight)]
    assert record.of(home, f"r{pills}") == [] and "tea" not in go(eight + HOUR)
    assert "tea" in go(eight + 2 * HOUR)


def test_a_done_given_meanwhile_counts_as_given_now(wall, home, go):
    noon, pills = wall.now, daily(home, wall)
    go(noon + 365 * DAY)
    do(home, "done", id=f"r{pills}")
    assert "check their times" in go(noon + 5)
    assert [(entry.status, entry.at) for entry in record.of(home, f"r{pills}")] == [("done", noon + 5)]
    assert "⏰ pills" in go(noon + 20 * HOUR)


def test_a_dose_that_came_due_while_it_was_wrong_rings_late(wall, home, go):
    noon, _ = wall.now, daily(home, wall)
    go(noon + 365 * DAY)
    assert "pills" in go(noon + 21 * HOUR)


def test_a_real_absence_stands_and_delays_only_the_pruning(wall, home, go):
    noon, pills = wall.now, daily(home, wall)
    assert "pills" in go(noon + 30 * DAY) and clock_jumps.is_doubtful(home)
    assert "clock" not in go(wall.now + 2 * HOUR) and not clock_jumps.is_doubtful(home)
    assert [entry.status for entry in record.of(home, f"r{pills}")] == ["missed"] * 29


def test_a_clock_that_is_behind_takes_nothing_back(wall, home, go):
    noon, pills = wall.now, daily(home, wall)
    go(noon + 20 * HOUR)
    do(home, "done", id=f"r{pills}")
    known = record.of(home, f"r{pills}")
    assert go(noon - 3650 * DAY) == "" and record.of(home, f"r{pills}") == known
    assert "pills" not in go(noon + 21 * HOUR)


def test_a_clock_that_falls_back_into_last_night_asks_for_no_second_dose(wall, home, go):
    noon, pills = wall.now, daily(home, wall)
    go(noon + 20 * HOUR)
    do(home, "done", id=f"r{pills}")
    known = record.of(home, f"r{pills}")
    assert "pills" not in go(noon + 15 * HOUR).partition("These were")[0] + go(noon + 21 * HOUR)
    assert record.of(home, f"r{pills}") == known


def test_what_was_set_while_it_was_wrong_counts_from_the_real_time(wall, home, go):
    noon, waiting = wall.now, reminders.add(home, "form", When.at(wall.now))
    do(home, "task", text="bill")
    do(home, "task", text="plants", every="5 days after done")
    go(noon)
    go(noon + 365 * DAY)
    do(home, "remind", when="in 20 minutes", text="oven")
    do(home, "remind", when="every day at 8am", text="pills")
    do(home, "snooze", id=f"r{waiting}", when="1h")
    do(home, "snooze", id="t1", when="3h")
    do(home, "done", id="t2")
    do(home, "quiet", until="10m")
    do(home, "focus", duration="15m", text="essay")
    go(noon)
    assert attention.quiet_until(home) == noon + 600 and sessions.current(home).ends_at == noon + 900
    assert (tasks.get(home, 1).hidden_until, tasks.get(home, 2).round_at) == (
        noon + 3 * HOUR,
        noon + 4.5 * DAY,
    )
    assert "⏰ oven" in go(noon + 1200) and "form" in go(noon + HOUR) and "⏰ pills" in go(noon + 20 * HOUR)


def test_a_quiet_that_was_asked_for_before_the_jump_keeps_its_end(wall, home, go):
    noon = wall.now
    do(home, "quiet", until="3 days")
    go(noon)
    go(noon + DAY)
    go(noon + 5)
    assert attention.quiet_until(home) == noon + 3 * DAY


@pytest.mark.parametrize(("start", "zone"), [("in 2 days", "UTC"), ("", "Asia/Tokyo")])
def test_a_trip_that_the_jump_used_up_is_planned_again(wall, home, go, start, zone):
    noon, pills = wall.now, daily(home, wall)
    do(home, "travel", zone="Asia/Tokyo", start=start, until="in 9 days")
    before = zone_changes.describe(home), reminders.get(home, pills).next_at
    go(noon)
    go(noon + 365 * DAY)
    zone_changes.follow_zone(home)
    assert not zone_changes.describe(home)
    go(noon + 5)
    assert (zone_changes.describe(home), reminders.get(home, pills).next_at) == before
    assert home.zone().key == zone


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/Los_Angeles"])
@pytest.mark.parametrize("when", ["8am", "8pm", "8am and 8pm"])
@pytest.mark.parametrize("days", [1, 365])
def test_a_jump_into_a_trip_or_past_it_costs_no_dose(wall, home, go, zone, when, days):
    noon = wall.now
    do(home, "remind", when=f"every day at {when}", text="pills")
    do(home, "travel", zone=zone, start="in 3 hours", until="in 2 days")
    before = reminders.get(home, 1).next_at
    go(noon)
    go(noon + days * DAY)
    go(noon + 5)
    assert (reminders.get(home, 1).next_at, occurrences.latest(home, 1)) == (before, [])


@pytest.mark.parametrize("when", ["every day at 11pm", "in 3 hours", "20 hours after done"])
def test_one_that_was_snoozed_before_it_rang_keeps_the_time_they_chose(wall, home, go, when):
    now = wall.now
    go(now)
    do(home, "remind", when=when, text="pills")
    do(home, "snooze", id="r1", when="20m")
    before = reminders.get(home, 1)
    go(now + 365 * DAY)
    go(now + 5)
    assert reminders.get(home, 1) == before
    assert [entry for entry in record.of(home, "r1") if entry.status != "removed"] == []
