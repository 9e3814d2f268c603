"""The prompt shows what is true, once, and the person's own words are not crowded out of it."""

import pytest

from state.memory import recall
from state.messaging import outbox
from tests.support.memory import put

HELLO = ("send_message", {"text": "Hello there."})


def seen(day, words="hi"):
    day.type(words)
    return day.prompt()


@pytest.mark.parametrize("settings", [{"STRIX_QUIET_HOURS": "22:00-07:00"}])
def test_quiet_hours_are_shown(day):
    assert "Quiet hours are 22:00-07:00" in seen(day)


def test_a_later_turn_sees_how_a_time_was_read_after_many_rings_and_that_undo_was_pressed(day):
    day.remind("every hour", "water", nudge=False)
    day.type("nudge me about the vet on friday afternoon")
    day.agent(("set_reminder", {"text": "Ring the vet", "when": "friday 3pm", "done": True}))
    receipt = day.said()[0].splitlines()[0]
    assert "Fri 12 Mar at 15:00" in receipt
    day.live("20:00")
    assert seen(day).count(receipt) == 1
    day.agent(HELLO)
    day.give("undo r2", "button")
    assert f"Taken back with Undo: {receipt[:40]}" in seen(day)


def test_cards_are_codes_and_do_not_crowd_out_what_they_said(day):
    day.type("my sister arrives on the 20th")
    day.agent(HELLO)
    for number in range(40):
        outbox.send(day.home, f"plan/{number}", "local", "asked", f"Plan {number}: " + "tidy up, " * 50)
        day.type("today")
    chat = seen(day).partition("# Recent chat")[2]
    assert "They: my sister arrives on the 20th" in chat
    assert "You: Plan" not in chat and "Code: Plan 39" in chat and len(chat) < 3_000


def test_the_journal_does_not_repeat_the_chat_but_keeps_an_intention(day):
    put(day.home, "state/notes.md", "\n".join(f"- filler number{n}" for n in range(200)))
    day.now += 0.5  # the journal keeps whole seconds, so its entry is then older than the message
    day.type("the boiler man was rude")
    day.agent(HELLO)
    day.type("we move in May")
    day.agent(
        ("journal", {"topics": ["home"], "user_stated": "we move in May", "my_intent": "Ask about boxes"})
    )
    prompt = seen(day, "is the boiler fixed?")
    once = ("boiler man", "we move in May", "Hello there.", "Ask about boxes")
    assert [prompt.count(words) for words in once] == [1] * 4


def test_a_routines_steps_are_shown_as_done_or_skipped(day):
    put(day.home, "state/routines/morning.md", "- Shower\n- Breakfast\n- Pack the bag\n")
    for line in ("routine morning", "next s1", "skip s1", "skip s1"):
        day.give(line, "button")
    prompt = seen(day)
    assert all(s in prompt for s in ("1 done: Shower", "2 skipped: Breakfast", "3 skipped: Pack the bag"))


def test_unasked_recall_offers_neither_a_file_for_programs_nor_what_was_dropped(day):
    put(day.home, "state/notes.md", "\n".join(f"- filler number{n}" for n in range(200)))
    put(day.home, "state/drafts/visit.ics", "BEGIN:VEVENT\nSUMMARY:Quillfeather\nEND:VEVENT\n")
    put(day.home, "state/health.md", "Quillfeather prefers mornings.\n")
    day.give(f"drop {day.remind('in 2 hours', 'Ring Quillfeather')}")
    assert len(recall.search(day.home, "Quillfeather")) == 3
    offered = recall.related(day.home, "what about Quillfeather?", day.now + 1)
    assert [hit.source for hit in offered] == ["state/health.md"]


def test_no_emojis_reaches_codes_messages_and_leaves_their_own_words_whole(day):
    day.remind("in 1 hour", "take 💊 with food")
    day.type("no emojis, please")
    day.agent(("set_emojis", {"wanted": False, "done": True}))
    day.said()
    (_, ring), (_, nudge) = day.live("10:00")
    assert ring == "take 💊 with food (r1)" and nudge[0].isalpha()
    day.give("focus 25 taxes")
    assert "They want no emojis" in seen(day, "buy stamps")
    day.agent(("add_tasks", {"tasks": [{"text": "buy stamps"}], "done": True}))
    assert day.said() == ["Noted."]
    day.give("stop s1")
    day.give("undo emojis")
    day.remind("in 5 minutes", "tea")
    assert any(text.startswith("⏰ tea") for _, text in day.live("10:06"))


def test_a_lists_item_is_shown_in_its_exact_words_only_when_it_is_mentioned(day):
    day.type("start a list")
    day.agent(("update_list", {"name": "Shopping", "add": ["Second-class stamps", "Oat milk"], "done": True}))
    assert "Shopping: 2 left, such as: Second-class stamps\n" in seen(day, "got the stamps")
