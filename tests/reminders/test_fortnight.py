"""A fortnight of a working parent's reminders, played on the clock seam, counting what reaches their phone."""

from collections import Counter

import pytest

from state.day import today
from state.reminders import open_reminders
from state.runs import runs

pytestmark = pytest.mark.offline


@pytest.fixture
def settings():
    return {"ANTHROPIC_API_KEY": "sk-ant-for-tests", "STRIX_QUIET_HOURS": "22:00-07:00"}


def counted(said):
    kinds = Counter(
        "nudge" if text.startswith("🔔") else "ring" if text.startswith("⏰") else text for _, text in said
    )
    return dict(kinds)


def test_five_days_here_and_nine_away(day):
    day.type("meds at 9, lunch at 1, and the weekday pick-up at 3:15")
    leads = [{"text": "wrap up", "when": "2:30pm"}, {"text": "leave", "when": "20m before"}]
    day.agent(
        ("set_reminder", {"text": "meds", "when": "every day at 9am", "important": True}),
        ("set_reminder", {"text": "eat lunch", "when": "every day at 1pm", "expires": "2h"}),
        ("set_reminder", {"text": "pick-up", "when": "weekdays at 3:15pm", "leads": leads, "expires": "1h"}),
        ("send_message", {"text": "All three are set."}),
    )
    assert len(day.said()) == 1

    here = []
    for date in range(9, 14):  # Tuesday to Saturday, answering each within minutes
        for time in ("09:04", "13:10", "15:20"):
            rung = day.live(f"2027-03-{date:02}T{time}")
            if rung:
                day.press("Done")
            here += rung + [(time, text) for text in day.said()]
        assert day.type("/today") == ["Nothing is set for today."]
    assert counted(here) == {"ring": 5 + 5 + 4 * 3}
    assert len(runs.latest(day.home)) == 1  # no press, and no "today", woke the agent

    away = day.live("2027-03-22T18:00")  # nine days, six of them weekdays
    # Each nudges for three days, meds twice. Then it is a lapse, and they only ring.
    assert counted(away) == {"ring": 9 + 9 + 6 * 3, "nudge": 3 * 2 + 3 + 1}
    assert [entry.text for entry in today.entries(day.home)] == ["meds"]

    day.type("hi")
    chat = day.prompt().partition("# Recent chat")[2]
    assert "Before this they were away for 9 days." in chat
    assert "All three are set." in chat and "🔔" not in chat and chat.count("⏰") <= 6
    day.agent(
        ("welcome_back", {}), ("send_message", {"text": "Hi. Today's meds are the one thing that matters."})
    )
    (welcome,) = day.said()
    assert "Welcome back" in welcome and "let go" not in welcome
    day.give("drop r2")
    day.type("thanks")
    day.agent(("send_message", {"text": "Any time."}))
    assert day.said() == ["Any time."]
    assert [item["text"] for item in open_reminders.listing(day.home)] == [
        "meds",
        "wrap up",
        "leave",
        "pick-up",
    ]

    day.give("done r1")
    assert counted(day.live("2027-03-23T12:00")) == {"ring": 1, "nudge": 2}  # an answer ends the backing off
