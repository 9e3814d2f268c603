"""One line becomes what has exactly one reading. All else is asked about, and nothing is lost meanwhile."""

import json

import pytest
from click.testing import CliRunner

from cli.main import strix
from core.errors import BadInput
from state.home import Home
from state.intake.capture import open_questions
from state.messaging import cards, messages
from state.reminders import open_reminders, reminders
from state.tasks import tasks

pytestmark = pytest.mark.offline


@pytest.fixture
def settings():
    return {}


def with_model(day):
    (day.home.root / ".env").write_text("ANTHROPIC_API_KEY=sk-ant-for-tests\n")


def stored(day):
    rings = [(item["text"], item["at"][5:16]) for item in open_reminders.listing(day.home)]
    return rings + [task.text for task in tasks.page(day.home)]


def labels(subject, day):
    return [button.label for button in cards.get(day.home, subject).buttons]


def test_a_clear_line_is_set_and_has_one_undo(day):
    reply = day.give("capture ring the school at 2pm about the trip")
    assert stored(day) == [("ring the school about the trip", "03-09T14:00")] and reply.cards == (reply.undo,)
    day.press("Undo", reply.undo)
    assert stored(day) == []


def test_with_two_readings_the_earlier_rings_if_nobody_answers(day):
    day.now = day.instant("23:00")
    day.give("capture pill at 2")
    assert labels("ask-r1", day)[:2] == ["Wed 10 Mar 02:00", "Wed 10 Mar 14:00"]
    assert next(at for at, _ in day.live("2027-03-10T15:00")) == "02:00"


def test_the_other_reading_is_one_tap_away_and_the_first_answer_stands(day):
    day.give("capture optician next friday at 3pm")
    first, second = (button.line for button in cards.get(day.home, "ask-r1").buttons[:2])
    day.give(second, "button")
    with pytest.raises(BadInput, match="has been answered"):
        day.give(first, "button")
    assert stored(day) == [("optician next friday at 3pm", "03-19T15:00")] and open_questions(day.home) == []


def test_a_time_that_cannot_be_read_is_never_dropped_in_silence(day):
    reply = day.give("capture call the garage next week")
    assert "will not ring" in reply.text and stored(day) == ["call the garage next week"]
    day.press("In 1 hour", "ask-t1")
    assert stored(day) == [("call the garage next week", "03-09T09:00")]
    day.give("undo")
    assert stored(day) == ["call the garage next week"]


def test_with_a_model_a_doubt_goes_to_the_agent_and_code_stands_behind_it(day):
    with_model(day)
    day.give("capture optician next friday at 3pm")
    assert stored(day) == [] and messages.get(day.home, 1).run
    day.agent(("send_message", {"text": "Noted!"}))
    assert stored(day) == [("optician next friday at 3pm", "03-12T15:00")]


def test_in_chat_the_question_can_be_answered_by_its_label(day):
    day.now = day.instant("00:30") + 86_400
    (said,) = day.type("/remind tomorrow at 7 get up")
    assert stored(day) == [("get up", "03-10T07:00")] and "Thu 11 Mar 07:00" in said
    day.type("thu 11 mar 07:00")
    assert stored(day) == [("get up", "03-11T07:00")]


def test_the_agents_tomorrow_in_the_small_hours_is_the_coming_morning(day):
    with_model(day)
    day.now = day.instant("00:30") + 86_400
    day.type("I must be up tomorrow at 7")
    day.agent(("set_reminder", {"text": "Get up", "when": "tomorrow at 7", "important": True}))
    assert stored(day) == [("Get up", "03-10T07:00")]
    day.press("Thu 11 Mar 07:00", "ask-r1")
    assert stored(day) == [("Get up", "03-11T07:00")] and reminders.get(day.home, 1).important


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("vet 3 Feb 4pm", {"kind": "reminder", "text": "vet", "at": "2027-02-03T16:00:00+00:00"}),
        (
            "send the form by monday",
            {"kind": "task", "text": "send the form", "at": "2027-01-18T23:59:00+00:00"},
        ),
        ("buy 6 eggs", {"kind": "task", "text": "buy 6 eggs", "at": None}),
        ("see Jo next week", {"kind": "question", "text": "see Jo next week", "at": None}),
    ],
)
def test_a_dry_run_prints_the_reading_and_stores_nothing(tmp_path, monkeypatch, line, row):
    monkeypatch.setenv("STRIX_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("STRIX_TIME_ZONE", "UTC")
    done = CliRunner().invoke(strix, ["capture", line, "--dry-run", "--now", "2027-01-12T13:05", "--json"])
    assert json.loads(done.output) == [row]
    assert open_reminders.listing(Home.open()) == tasks.page(Home.open()) == []
