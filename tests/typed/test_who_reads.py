"""Code acts on commands, and all other words are the agent's."""

import random
import re
from pathlib import Path

import pytest

from bot import intake, local
from core.messages import LOCAL, Incoming
from core.when.capture import read_request
from state import commands
from state.intake import answers, outage, rescue, shortcuts
from state.messaging import messages
from state.reminders import occurrences, open_reminders, reminders
from state.sessions import sessions
from state.tasks import tasks

pytestmark = pytest.mark.offline

MANUAL = (Path(__file__).parents[2] / "docs/reminders.md").read_text()
BARE, _, TABLE = MANUAL.partition("The bare answers are")[2].partition("Right after")[0].partition("| fixed")
PHRASES = [p for row in TABLE.splitlines()[2:] if row for p in re.findall("`(.+?)`", row.split("|")[1])]


def model_down(day):
    day.type("hello")
    rescue.begin_outage(day.home, "outage", "The model is down.")
    day.said()


def pills_ring(day):
    day.remind("every day at 9am", "pills", nudge=False)
    day.live("09:01")


def test_the_manual_lists_every_fixed_phrase_and_bare_answer():
    patterns = [command.words for command in commands.every() if command.words]
    takes = {p: [w for w in patterns if re.fullmatch(w, p, re.I)] for p in PHRASES if p != "cancel"}
    assert [phrase for phrase, found in takes.items() if not found] == []
    assert set(patterns) == {words for found in takes.values() for words in found}
    spellings = {word for words in answers.WORDS.values() for word in words} - {"☑", "✔"}
    assert set(re.findall("`(.+?)`", BARE)) == spellings | {"snooze"}


@pytest.mark.parametrize(("word", "status"), [("drop it", "dropped"), ("done", "done")])
def test_a_receipt_changes_the_subject(day, word, status):
    pills_ring(day)
    day.live("12:00")
    day.type("task: buy stamps")
    day.type(word)
    assert (tasks.get(day.home, 1).status, occurrences.get(day.home, 1).status) == (status, "open")


@pytest.mark.parametrize("between", ["tasks", "/status", "quiet for 2h", "pause r9 friday", "how are you?"])
def test_after_anything_else_a_bare_answer_is_the_agents(day, between):
    pills_ring(day)
    day.type(between)
    assert day.type("done") == [] and occurrences.get(day.home, 1).status == "open"


def test_words_on_another_channel_change_the_subject_too(day):
    pills_ring(day)
    intake.receive(day.home, Incoming("elsewhere", "discord:dm", "task: buy stamps", day.now))
    assert day.type("done") == [] and occurrences.get(day.home, 1).status == "open"


def test_a_reply_to_the_ring_answers_it_whatever_came_since(day):
    pills_ring(day)
    (ring,) = messages.last(day.home, LOCAL, 1)
    day.type("task: buy stamps")
    intake.receive(day.home, Incoming("reply", LOCAL, "done", day.now, refers_to=ring.post))
    assert (tasks.get(day.home, 1).status, occurrences.get(day.home, 1).status) == ("open", "done")


def test_done_after_a_snooze_is_about_the_same_ring(day):
    pills_ring(day)
    day.type("snooze until 11")
    assert occurrences.get(day.home, 1).ring_at == day.instant("11:00")
    assert day.type("done")[0].startswith("Done: pills")


@pytest.mark.parametrize("word", ["drop it", "done", "skip"])
def test_the_receipt_of_a_dose_does_not_stand_for_the_series(day, word):
    day.remind("every day at 9am and 11am", "pills", nudge=False)
    day.live("10:45")
    day.type("done")
    before = open_reminders.listing(day.home)
    assert day.type(word) == [] and open_reminders.listing(day.home) == before


def test_a_tick_on_a_receipt_closes_nothing(day):
    day.type("task: buy stamps")
    (receipt,) = messages.last(day.home, LOCAL, 1)
    intake.receive(day.home, Incoming("tick", LOCAL, "✅", day.now, "reaction", refers_to=receipt.post))
    assert tasks.get(day.home, 1).status == "open"


@pytest.mark.parametrize(
    "text", ["edit r1 to be later", "drop r1 and r2", "done b12", "took t1", "done r1\nand more"]
)
def test_what_only_looks_like_a_command_is_the_agents(day, text):
    pills_ring(day)
    assert day.type(text) == [] and day.agent_is_asked()


def test_a_task_keeps_its_words_and_says_that_a_time_in_them_will_not_ring(day):
    (said,) = day.type("task: call the bank at 4pm")
    assert tasks.get(day.home, 1).text == "call the bank at 4pm" and "will not ring" in said
    assert "will not ring" not in day.type("task: " + "word " * 80)[0]


def test_an_absurd_date_is_stored_and_refused_in_a_sentence(day):
    pills_ring(day)
    (said,) = day.type("pause r1 until 9999-12-31")
    assert said != intake.FAILED and reminders.get(day.home, 1).pauses == "[]"
    assert messages.last(day.home, LOCAL, 2)[0].text == "pause r1 until 9999-12-31"


def test_a_command_that_raises_costs_no_message_and_changes_nothing(day, monkeypatch):
    def broken(home, event, number):
        commands.run(commands.Request(home), "task half done")
        raise ZeroDivisionError

    monkeypatch.setattr(shortcuts, "act", broken)
    assert day.type("anything") == [intake.FAILED]
    assert (messages.get(day.home, 1).text, tasks.page(day.home)) == ("anything", [])


def test_every_message_that_must_wait_gets_the_same_notice(day):
    model_down(day)
    notices = []
    for text in ("my chest hurts really bad", "nice weather"):
        day.now += 60
        notices += day.type(text)
    assert notices == [f"The model is down. {outage.UNREAD}"] * 2


def test_messages_that_waited_together_share_one_notice(day):
    model_down(day)
    day.now += 3600
    for number in range(5):
        intake.receive(day.home, Incoming(f"late:{number}", LOCAL, "hello?", day.now - 600 + number))
    assert len(day.said()) == 1


def test_a_model_that_hangs_is_owned_up_to_after_a_minute(day):
    day.type("I accidentally doubled my tablets")
    ((at, said),) = day.live("09:00")
    assert (at, outage.UNREAD in said) == ("08:01", True)


@pytest.mark.parametrize(
    "text",
    [
        "whenever I mention a birthday, set a reminder a week before",
        "remind me a week before whenever I mention a birthday",
    ],
)
def test_a_standing_instruction_raises_no_false_alarm(day, text):
    day.type(text)
    day.agent(("create_memory", {"label": "birthdays", "value": text}), ("send_message", {"text": "Will do"}))
    assert day.said() + day.live("12:00") == ["Will do"]


def test_a_note_and_a_promise_are_no_reminder(day):
    day.type("remind me at 5pm to call the vet")
    day.agent(("write", {"path": "state/vet.md", "content": "at 5"}), ("send_message", {"text": "Will do"}))
    assert [item["text"] for item in open_reminders.listing(day.home)] == ["call the vet"]


def test_when_the_model_asks_back_and_nobody_answers_it_rings(day):
    day.type("remind me at 5pm to call the vet")
    day.agent(("send_message", {"text": "I'll remind you at five, okay?"}))
    assert open_reminders.listing(day.home) == []
    assert [at for at, _ in day.live("17:01")][-2:] == ["08:15", "17:00"]


def test_when_the_answer_leads_to_a_reminder_code_adds_none(day):
    day.type("remind me at 5pm to call the vet")
    day.agent(("send_message", {"text": "Today or tomorrow?"}))
    day.type("tomorrow")
    day.agent(("set_reminder", {"text": "Call the vet", "when": "tomorrow 5pm"}))
    day.said()
    assert day.live("18:00") == [] and len(open_reminders.listing(day.home)) == 1


WORDS = """done drop it skip snooze stop undo next today now not the my meds pills took task: focus routine quiet until
for remind me at in to 5 8pm 20m tomorrow r1 t1 o1 s1 r7 morning home I'm chest hurts mum died Müll 薬 ✅ / ? 9999-12-31
edit pause cue what help finished break back"""
STATES = {
    "focus": (lambda day: day.type("focus 25m essay"), {"s1"}),
    "routine": (lambda day: day.type("morning routine"), {"s1"}),
    "ringing": (lambda day: day.live("09:01"), {"r1"}),
    "quiet": (lambda day: day.type("quiet for 3h"), set()),
    "model down": (model_down, set()),
}
LISTED = re.compile(
    r"/.*|[a-z]+ [rotsawcu]\d+( .*)?|(task|todo):.*|snooze( .*)?|quiet (for|until) .*|focus 20m.*"
    r"|(morning )?routine( .*)?|what now.*|now.*|stop( focus| routine)?|undo( it)?|next|today( 5)?|break|back",
    re.I,
)


def things(home):
    rows = {"r": "reminders", "t": "tasks", "s": "day_sessions"}
    found = {
        f"{c}{r['id']}": [tuple(r)]
        for c, table in rows.items()
        for r in home.ledger.all(f"SELECT * FROM {table}")
    }
    for row in home.ledger.all("SELECT * FROM occurrences"):
        found[f"r{row['reminder']}"].append(tuple(row))
    return found


def arbitrary(chance):
    if chance.random() < 0.15:
        return "x" + "".join(
            chr(chance.choice([chance.randrange(1, 128), chance.randrange(0xD7FF)])) for _ in range(20)
        )
    return " ".join(chance.choices(WORDS.split(), k=chance.choice([1, 1, 2, 2, 3, 4, 7])))


@pytest.mark.parametrize("state", STATES)
def test_any_text_is_stored_is_a_listed_command_or_the_agents_and_changes_only_what_it_names(day, state):
    home, chance, (enter, subject) = day.home, random.Random(state), STATES[state]
    (home.workspace / "state/routines").mkdir()
    (home.workspace / "state/routines/morning.md").write_text("- Shower\n- Dress\n")
    day.remind("every day at 9am", "pills")
    day.remind("5pm", "vet")
    day.give("task buy stamps")
    enter(day)
    before, by_code = things(home), 0
    for text in [arbitrary(chance) for _ in range(400)]:
        home.ledger.execute("BEGIN")  # rolled back, so that each text meets the same state
        message, words = messages.get(home, local.say(home, text)), answers.tidied(text)
        after = things(home)
        changed = {id for id in before if after.get(id) != before[id]}
        assert message.text == text and intake.FAILED not in day.said()
        if message.waiting or message.run:
            assert changed == set(), text
            assert after.keys() == before.keys() or (
                state == "model down" and read_request(text, day.now, home.zone())
            )
        else:
            by_code += 1
            assert LISTED.fullmatch(words) or text.startswith("/") or answers.read(text), text
            named = {id.replace("o", "r") for id in re.findall(r"\b[rots]\d\b", text)}
            last_change = {"t1", "s1"} if "undo" in text else set()
            assert changed <= named | subject | last_change, text
        home.ledger.execute("ROLLBACK")
        day.seen = messages.last_id(home)
    assert by_code > 10 and sessions.lookup(home, 2) is None
