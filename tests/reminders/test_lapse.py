"""Silent weeks and the way back, played on the real ledger."""

import re
from collections import Counter

import pytest

from activities import triggers
from bot.discord import controls
from state import commands
from state.day import today
from state.messaging import cards, outbox, presence
from state.reminders import occurrences, reminders
from state.runs import runs
from state.tasks import tasks

pytestmark = pytest.mark.offline

SHAMING = re.compile(r"(?i)\b(still|overdue|missed|ignored|behind|\d+ (reminders|things|tasks))\b")


@pytest.fixture
def settings():
    return {"ANTHROPIC_API_KEY": "sk-ant-for-tests", "STRIX_QUIET_HOURS": "22:00-07:00"}


def do(day, command, /, **arguments):
    return commands.call(commands.Request(day.home), command, **arguments)


def labels(day):
    return [button.label for card in day.cards() for button in card.buttons if button.style != "more"]


def listed(day):
    return [entry.text for entry in today.entries(day.home) if entry.waiting or entry.kind == "task"]


@pytest.fixture
def life(day):
    """Set up on Tuesday 9 March, at 08:00."""
    (day.home.workspace / "state/routines").mkdir(exist_ok=True)
    (day.home.workspace / "state/routines/morning.md").write_text("- Wash\n- Dress\n")
    do(day, "remind", when="every day at 8:30am", text="Take your tablets", important=True)
    do(day, "remind", when="every day at 1pm", text="Eat lunch")
    do(day, "remind", when="weekdays at 3pm", text="School pick-up")
    do(day, "remind", when="tomorrow 10am", text="Pick up the prescription", important=True)
    do(day, "remind", when="tomorrow 11am", text="Call the vet")
    do(day, "remind", when="in 40 days", text="Renew the passport")
    do(day, "task", text="Pay the gas bill", due="friday")
    do(day, "task", text="Tidy the shed", on="today")
    do(day, "track", name="tablets", reminder="r1", stock="12")
    do(day, "routine", name="morning", when="every day at 7:30am")
    do(day, "plan", when="every day at 8am")
    return day


def test_three_silent_weeks_and_a_return(life):
    life.live_with_day("2027-03-13T00:00")
    for date in range(13, 31):
        said = [text for _, text in life.live_with_day(f"2027-03-{date}T23:59")]
        rings = [re.match(r"⏰ (.+) \(r\d\)$", text) for text in said]
        weekday = [] if date % 7 in (6, 0) else ["School pick-up"]
        assert [ring[1] for ring in rings if ring] == ["Take your tablets", "Eat lunch", *weekday]
        (more,) = [text for text, ring in zip(said, rings, strict=True) if not ring]
        assert all(thing in more for thing in ("prescription", "gas bill", "Take your tablets"))
        assert date < 18 or "Refill tablets" in more  # they may have been taking them all along
        assert "vet" not in more and not SHAMING.search(more)

    life.type("hi")
    life.agent(("welcome_back", {}), ("send_message", {"text": "Hi!"}))
    (welcome,) = life.said()
    assert "Welcome back" in welcome and "prescription" in welcome and not SHAMING.search(welcome)
    assert labels(life) == ["Start fresh"]

    before = listed(life)
    life.press("Start fresh")
    assert listed(life) == ["Refill tablets", "Pick up the prescription", "Take your tablets"]
    assert [reminders.get(life.home, n).status for n in range(1, 7)] == [*["open"] * 4, "passed", "open"]
    assert [task.text for task in tasks.page(life.home)] == ["Pay the gas bill", "Tidy the shed"]
    life.press("Undo")
    assert (listed(life), labels(life)) == (before, ["Start fresh"])

    life.type("thanks")
    life.agent(("send_message", {"text": "Any time."}))
    assert life.said() == ["Any time."]
    morning = " ".join(text for _, text in life.live_with_day("2027-03-31T08:50"))
    assert "🧭" in morning and "🌅" in morning and "🔔" in morning


def test_nothing_of_codes_sits_under_an_urgent_answer(life):
    life.live_with_day("2027-03-20T12:00")
    life.type("I took my tablets three times")
    assert "`welcome_back`" in life.prompt()
    life.agent(
        ("send_message", {"text": "Ring poison control now."}), ("log", {"name": "tablets", "amount": 3})
    )
    said = " ".join(life.said())
    assert "poison control" in said and "Welcome" not in said and "Start fresh" not in labels(life)
    assert "Welcome back" in life.type("task: stamps")[0] and "Start fresh" in labels(life)
    life.type("hi")
    assert "`welcome_back`" not in life.prompt()


def test_a_turn_with_only_a_receipt_brings_the_welcome(life):
    life.live_with_day("2027-03-20T12:00")
    life.type("I need stamps")
    life.agent(("add_tasks", {"tasks": [{"text": "stamps"}], "done": True}))
    assert "Welcome back" in life.said()[0] and "Start fresh" in labels(life)


def test_the_days_message_is_the_way_back_too(life):
    life.live_with_day("2027-03-16T09:30")
    assert "Drop" not in labels(life)
    life.press("Start fresh", life.cards()[-1].subject)
    assert not presence.is_lapsed(life.home) and "Call the vet" not in listed(life)
    assert life.said() == []


def test_the_agent_starts_over_in_one_call_with_one_undo(life):
    life.live_with_day("2027-03-20T12:00")
    before = listed(life)
    life.type("can we start over?")
    life.agent(("fresh_start", {"done": True}))
    (said,) = life.said()
    assert "A fresh start" in said and "prescription" in said and labels(life) == ["Undo"]
    assert "Call the vet" not in listed(life)
    life.press("Undo")
    assert listed(life) == before


def test_a_press_is_welcomed_once_and_without_what_it_answered(life):
    life.live_with_day("2027-03-20T12:00")
    life.give("done r4", "button")
    (welcome,) = life.said()
    assert "Welcome back" in welcome and "prescription" not in welcome
    life.give("done r1", "button")
    assert life.said() == []
    life.live_with_day("2027-03-21T09:30")
    assert not cards.get(life.home, life.home.ledger.get("fresh_start_card")).buttons


def test_only_the_person_ends_a_lapse(life):
    life.live_with_day("2027-03-13T12:00")
    life.give("today")
    life.give("task from another agent", "agent")
    assert presence.is_lapsed(life.home)
    life.type("today")
    assert not presence.is_lapsed(life.home)


def test_someone_who_was_only_quiet_gets_no_welcome(day):
    do(day, "remind", when="in 30 days", text="Passport")
    assert day.live_with_day("2027-03-20T12:00") == []
    assert "Welcome" not in day.type("task: stamps")[0]


def test_a_tick_calls_no_model_in_a_lapse(life):
    (life.home.workspace / "state/backlog.md").write_text("- [ ] owls\n")
    for name, when, works in (("away", "2027-03-13T12:00", False), ("back", "2027-03-13T14:00", True)):
        life.jump(when)
        runs.create(life.home, name, "perch", "Perch tick", asked=False)
        triggers._decide(life.home, name)
        assert bool(runs.get(life.home, name).prompt) == works
        life.give("done r1")


def test_a_nag_rings_three_times_in_a_lapse(day):
    do(day, "remind", when="every day at 7:30am", text="pill", nag="5m")
    do(day, "remind", when="2027-03-15 14:00", text="inject", nag="5m")
    day.live_with_day("2027-03-13T00:00")
    said = day.live_with_day("2027-03-18T23:00")
    assert max(Counter(at[:10] for at, text in said if "pill" in text).values()) <= 3
    assert sum("inject" in text for _, text in said) == 3


def test_a_nudge_that_was_held_does_not_come_once_they_have_lapsed(day):
    day.jump("23:00")
    do(day, "remind", when="2027-03-12 21:45", text="bins")
    assert [text for _, text in day.live_with_day("2027-03-14T12:00")] == ["⏰ bins (r1)"]


def test_notices_wait_for_the_days_message_but_a_watch_does_not(life):
    life.live_with_day("2027-03-13T16:00")
    outbox.notice(life.home, "calendar", "The dentist has moved.")
    outbox.notice(life.home, "watch", "Tickets are on sale.", wanted=True)
    assert life.said() == ["Tickets are on sale."]
    ((at, text),) = [said for said in life.live_with_day("2027-03-14T12:00") if "dentist" in said[1]]
    assert at.endswith("09:00") and "prescription" in text


@pytest.mark.parametrize("settings", [{"STRIX_LAPSE_DAYS": "0"}])
def test_on_ordinary_days_only_what_would_go_silent_is_mentioned(day):
    do(day, "remind", when="every day at 8:30am", text="tablets", important=True)
    do(day, "remind", when="today 2pm", text="prescription", important=True)
    do(day, "task", text="bill", due="today 5pm", important=True)
    day.live_with_day("2027-03-10T00:00")
    said = [(at, text) for at, text in day.live_with_day("2027-03-20T00:00") if "📌" in text]
    assert [at for at, _ in said] == [f"2027-03-{date}T09:00" for date in range(10, 20)]
    assert {(t.count("prescription"), t.count("bill"), t.count("tablets")) for _, t in said} == {(1, 1, 0)}
    day.give("done r2")
    day.give("done t1")
    assert not any("📌" in text for _, text in day.live_with_day("2027-03-23T00:00"))


@pytest.mark.parametrize("settings", [{"STRIX_LAPSE_DAYS": "0"}, {}])
def test_what_counts_from_done_stays_and_comes_back_gently(day):
    do(day, "remind", when="5 days after done", text="Water the plants")
    day.live_with_day("2027-03-15T00:00")
    said = day.live_with_day("2027-03-26T00:00")
    assert [at for at, text in said if "plants" in text] == ["2027-03-19T09:00", "2027-03-24T09:00"]
    day.give("fresh-start")
    assert listed(day) == ["Water the plants"]


def test_a_ring_the_plan_and_a_deadline_are_one_message_with_named_buttons(day):
    do(day, "remind", when="2027-03-11 9:00", text="Take your tablets")
    do(day, "task", text="Send the form", due="friday")
    do(day, "plan", when="every day at 9am")
    day.live_with_day("2027-03-11T08:00")
    ((_, text),) = day.live_with_day("2027-03-11T09:10")
    assert text.startswith("⏰ Take your tablets (r1)\n\n🌅") and text.count("Send the form") == 1
    rows = [row["components"] for row in controls.draw(day.cards()).to_components()]
    assert [[item.get("label") for item in row][:2] for row in rows[:2]] == [
        ["Take your tablets", "Done"],
        ["Send the form", "Start"],
    ]


def test_a_fault_in_the_days_message_costs_no_ring(day, monkeypatch):
    do(day, "remind", when="9am", text="tablets")
    do(day, "plan", when="every day at 9am")
    monkeypatch.setattr("state.day.briefings.plan", lambda *given, **options: 1 / 0)
    assert day.live("09:10") == [("09:00", "⏰ tablets (r1)")]


@pytest.mark.parametrize("settings", [{"STRIX_LAPSE_DAYS": "0"}])
def test_the_offer_leaves_out_what_is_important_and_names_its_buttons(day):
    do(day, "remind", when="every day at 9am", text="Take your tablets", important=True)
    do(day, "remind", when="every day at 3pm", text="School pick-up")
    day.live("2027-03-14T09:05")
    assert occurrences.ignored_in_a_row(day.home, 1, 3) == 3
    day.type("my chest hurts")
    day.agent(("send_message", {"text": "Call an ambulance."}))
    assert day.said() == ["Call an ambulance."]
    (said,) = day.type("task: stamps")
    assert "School pick-up" in said and "tablets" not in said
    rows = [
        [item["label"] for item in row["components"]] for row in controls.draw(day.cards()).to_components()
    ]
    assert ["School pick-up", "Keep", "Pause a week", "Drop"] in rows


def test_after_a_lapse_the_stock_is_in_doubt_until_it_is_counted(life):
    life.live_with_day("2027-03-30T12:00")
    life.type("task: stamps")
    assert "12 left by the count, but it may have run out" in life.give("trackers").text
    do(life, "track", name="tablets", stock="12")
    assert "12 left, runs out" in life.give("trackers").text
