"""An answer closes what it meant, nothing open is hidden, and every change can be taken back."""

import pytest

from core.errors import BadInput
from state import commands
from state.day import today
from state.intake import rescue
from state.jobs import jobs
from state.messaging import cards
from state.reminders import occurrences, open_reminders, reminders

pytestmark = pytest.mark.offline


@pytest.fixture
def settings():
    return {"ANTHROPIC_API_KEY": "sk-ant-for-tests"}


def status(day, number):
    return occurrences.get(day.home, number).status


def two_doses(day, first_is_done):
    """They wrote last night and this morning, and the model reads both only now."""
    day.remind("every day at 9am")
    day.live("09:04")
    if first_is_done:
        day.press("Done")
    day.live("23:30")
    day.type("did i take my meds today?")
    day.live("2027-03-10T09:10")
    day.type("took my meds")


def test_a_call_without_ids_closes_the_one_dose_that_it_can_mean(day):
    two_doses(day, first_is_done=True)
    (said,) = day.agent(("update_reminder", {"id": "r1", "action": "done"}))
    assert said.startswith("Done") and (status(day, 1), status(day, 2)) == ("done", "done")
    assert occurrences.get(day.home, 2).answered_at == day.instant("2027-03-10T09:10")


def test_a_call_that_could_mean_two_doses_is_refused_until_it_names_one(day):
    two_doses(day, first_is_done=False)
    assert "o2 due Wed 10 Mar 2027 09:00" in day.prompt()
    refused, named = day.agent(*(("update_reminder", {"id": id, "action": "done"}) for id in ("r1", "o2")))
    assert "Pass `message`" in refused and named.startswith("Done")
    assert (status(day, 1), status(day, 2)) == ("unanswered", "done")


def test_a_length_of_time_is_not_counted_from_a_guessed_message(day):
    day.type("the pasta is on")
    day.live("08:30")
    day.type("and the oven")
    asking = {"text": "check", "when": "in 45 min"}
    refused, named = day.agent(("set_reminder", asking), ("set_reminder", asking | {"message": 1}))
    assert "Pass `message`" in refused and "today (Tue) at 08:45" in named


def ring_two(day):
    day.remind("9:00", "meds")
    day.remind("9:05", "bins")
    day.live("09:06")


def test_a_bare_word_after_two_rings_goes_to_the_agent(day):
    ring_two(day)
    assert day.type("took them") == [] and day.agent_is_asked()
    assert (status(day, 1), status(day, 2)) == ("open", "open")


@pytest.mark.parametrize("down_before", [True, False])
def test_with_no_model_buttons_ask_which(day, down_before):
    ring_two(day)
    if down_before:
        day.type("hello")
        rescue.begin_outage(day.home, "outage", "The model is down.")
    said = day.type("took them")
    rescue.begin_outage(day.home, "outage", "The model is down.")
    assert sum("Which one?" in text for text in said + day.said()) == 1
    assert {card.label for card in day.cards()} == {"meds", "bins"}
    day.press("Done", "o1")
    assert (status(day, 1), status(day, 2)) == ("done", "open")


def test_a_second_done_says_when_it_was_marked(day):
    day.remind("every day at 9am")
    day.live("09:04")
    assert day.press("Done").shown and day.said() == []
    assert day.cards()[0].note == "Done, Tue 09:04."
    day.live("09:30")
    again = day.give("done o1", "button")
    assert "You marked this at 09:04" in again.text and not again.shown
    assert "You marked this at 09:04" in day.give("done r1").text


def test_today_puts_the_important_first_and_pages_through_all(day):
    day.remind("8:01", "pay the invoice", important=True)
    day.remind("every day at 8:02", "meds")
    for number in range(28):
        day.remind(f"in {10 + 30 * number} minutes", f"thing {number}")
    day.remind("tomorrow", "not today")
    day.live("15:00")
    (first,) = day.type("/today")
    assert first.startswith("r1 pay the invoice") and first.endswith("…and 10 more: `/today 2`")
    lines = first.splitlines()[:-1] + day.press("More").text.splitlines()
    assert sorted(int(line.split()[0][1:]) for line in lines) == list(range(1, 31))
    assert "…and 11 more" in day.give("reminders").text
    day.type("hello")
    assert "pay the invoice" in day.prompt() and "more: find_reminders" in day.prompt()


def test_an_unanswered_dose_is_listed_once_as_its_own_day(day):
    day.remind("every day at 9am")
    day.live("20:00")
    day.type("hi")
    assert day.give("reminders").text == "r1 meds (today at 09:00, every day at 9am, waits for an answer)"
    assert day.prompt().count("r1 meds") == 1 and "o1 due Tue 9 Mar 2027 09:00" in day.prompt()


def test_drop_on_a_repeat_asks_first_and_can_be_undone(day):
    day.remind("every day at 9am", nudge=False)
    day.live("09:01")
    day.press("Drop")
    assert [button.label for button in day.cards()[0].buttons] == ["Not today", "End the series", "Keep it"]
    assert reminders.get(day.home, 1).status == "open"
    day.press("End the series")
    assert open_reminders.listing(day.home) == [] and day.said() == []
    day.type("I did not mean that")
    assert "They pressed a button: Dropped: meds (r1)" in day.prompt()
    day.agent(("update_reminder", {"action": "undo"}))
    assert day.said() == ["Undone: Dropped: meds (r1)"] and status(day, 1) == "open"
    assert [at for at, _ in day.live("2027-03-10T12:00")] == ["09:00"]


@pytest.mark.parametrize(
    "line",
    [
        "done r1",
        "snooze r1 2h",
        "skip r1",
        "drop r1",
        "pause r1 friday",
        "edit r1 new words",
        "done r2",
        "skip r2",
    ],
)
def test_undo_leaves_all_as_it_was(day, line):
    day.remind("every day at 9am")
    commands.call(
        commands.Request(day.home), "remind", when="3pm", text="vet", leads=[("leave", "30m before")]
    )
    day.live("09:01")
    before = open_reminders.listing(day.home), cards.get(day.home, "o1")
    day.give(line)
    assert open_reminders.listing(day.home) != before[0]
    assert day.type("oops undo that")[0].startswith("Undone")
    assert (open_reminders.listing(day.home), cards.get(day.home, "o1")) == before
    assert [at[:4] for at, _ in day.live("15:10")] == ["09:3", "14:3", "15:0"]


def test_undo_of_a_skip_after_the_next_one_has_rung_rings_nothing_twice(day):
    day.remind("every day at 9am", nudge=False)
    day.give("skip r1")
    assert len(day.live("2027-03-10T10:00")) == 1
    day.give("undo")
    assert [at for at, _ in day.live("2027-03-11T10:00")] == ["09:00"]


def test_undo_is_refused_after_a_later_change_and_acts_once(day):
    day.give("remind 3pm vet")
    first = day.give("edit r1 the vet").undo
    day.give("edit r1 call the vet")
    with pytest.raises(BadInput, match="changed since"):
        day.give(f"undo {first}")
    for _ in range(2):
        commands.run(commands.Request(day.home, key="tap"), "undo")
    assert reminders.get(day.home, 1).text == "the vet"


def test_a_typed_undo_after_a_word_with_the_agent_is_the_agents(day):
    day.give("remind 3pm vet")
    day.live("08:05")
    day.type("note that I like figs")
    day.agent(("send_message", {"text": "Noted."}))
    day.said()
    assert day.type("undo that") == [] and reminders.get(day.home, 1).status == "open"


def test_a_job_is_undone_from_its_receipt(day):
    day.type("no more news, and brief me daily")
    day.agent(("schedule_job", {"name": "brief", "prompt": "Write it.", "when": "every day at 7"}))
    day.give("unschedule brief")
    day.give("undo brief")
    assert [job.name for job in jobs.open_jobs(day.home)] == ["brief"]
    day.press("Undo")
    assert jobs.open_jobs(day.home) == [] and day.cards()[0].note == "Undone."


def test_the_last_answer_of_a_repeat_is_in_the_prompt(day):
    day.remind("every day at 9am")
    day.live("09:04")
    day.press("Done")
    day.live("2027-03-10T08:30")
    day.type("did I take it?")
    assert "last: o1 due Tue 9 Mar 2027 09:00, done at Tue 9 Mar 2027 09:04" in day.prompt()


def test_a_reworded_lead_goes_on_following_and_shows_the_time_as_it_is_now(day):
    leads = [{"text": "wrap up", "when": "1h before"}, {"text": "leave", "when": "30m before"}]
    day.type("dentist at 3")
    day.agent(
        ("set_reminder", {"text": "Dentist", "when": "3pm", "leads": leads, "nudge": False}),
        ("update_reminder", {"id": "r1", "action": "move", "when": "thursday 10:30"}),
        ("update_reminder", {"id": "r3", "action": "edit", "text": "cycle over", "when": "20m before"}),
        ("update_reminder", {"id": "r1", "action": "edit", "when": "thursday 11:00", "important": True}),
    )
    day.said()
    assert day.live("2027-03-11T10:50") == [
        ("10:00", "⏰ wrap up · Dentist, today at 11:00 (r2)"),
        ("10:40", "⏰ cycle over · Dentist, today at 11:00 (r3)"),
    ]
    assert all(entry.important for entry in today.entries(day.home))


@pytest.mark.parametrize(
    ("said", "calls", "expected"),
    [
        (
            ["remind me in 20 minutes to take the bread out"],
            [("send_message", {"text": "Sure thing!"})],
            "set",
        ),
        (["remind me in 20 minutes to take the bread out"], [], "set"),
        (
            ["remind me in 20 min to stir"],
            [("send_message", {"text": "I'll remind you. Anything else?"})],
            "set",
        ),
        (["remind me in 20 min to stir"], [("set_reminder", {"text": "stir", "when": "whenever"})], "set"),
        (["remind me when it feels right"], [("send_message", {"text": "Will do."})], "told"),
        (["remind me at 5pm to call", "actually never mind"], [("react", {"emoji": "👍"})], "told"),
        (["remind me to call mum"], [("send_message", {"text": "When?"})], "nothing"),
        (["remind me what I said about figs"], [("send_message", {"text": "You like them."})], "nothing"),
        (
            ["remind me at 10 to call", "no, remind me at 11"],
            [("set_reminder", {"text": "call", "when": "11"})],
            "set",
        ),
    ],
)
def test_a_request_is_not_lost_to_a_weak_model(day, said, calls, expected):
    for text in said:
        day.type(text)
    day.agent(*calls)
    told = sum("No reminder is set" in text for text in day.said() + [text for _, text in day.live("08:10")])
    assert (len(open_reminders.listing(day.home)), told) == {
        "set": (1, 0),
        "told": (0, 1),
        "nothing": (0, 0),
    }[expected]


def test_of_two_requests_the_one_that_the_model_forgot_is_set(day):
    day.type("remind me at 5pm to call the vet")
    day.type("remind me at 6pm to feed the cat")
    day.agent(("set_reminder", {"text": "Feed the cat", "when": "6pm"}))
    assert [item["text"] for item in open_reminders.listing(day.home)] == ["call the vet", "Feed the cat"]


def test_a_slow_model_has_a_minute_and_then_does_not_double_it(day):
    day.type("remind me in 2 hours to call the vet")
    assert [at for at, _ in day.live("08:10")] == ["08:01"]
    (result,) = day.agent(("set_reminder", {"text": "Ring the vet", "when": "in 2 hours"}))
    assert (
        result.startswith("Already set") and len(open_reminders.listing(day.home)) == 1 and day.said() == []
    )


def test_a_request_after_the_outage_notice_is_still_answered(day):
    day.type("hello")
    rescue.begin_outage(day.home, "outage", "The model is down.")
    day.said()
    assert "Reminder r1 set for tomorrow" in day.type("dont let me forget the passports tmrw morning")[0]
    assert "No reminder is set yet" in day.type("remind me about the thing at some point")[-1]


def test_not_today_skips_a_repeat_and_leaves_a_one_off_to_the_agent(day):
    day.remind("every day at 9am")
    day.remind("11am", "vet")
    day.live("09:01")
    assert day.type("not today")[0].startswith("Skipped once, today (Tue) at 09:00")
    day.live("11:01")
    assert day.type("not today") == [] and status(day, 2) == "open"


@pytest.mark.parametrize("typed", ["/remind in 20 min tea", "/remind 20m tea", "/remind tea in 20 min"])
def test_remind_can_be_typed_as_a_slash_command(day, typed):
    assert day.type(typed)[0].startswith("Reminder r1 set for today (Tue) at 08:20 (in 20 min): tea\n")


def test_moving_a_daily_one_to_a_later_day_is_not_guessed(day):
    day.remind("every weekday at 3pm")
    with pytest.raises(BadInput, match="unclear which"):
        commands.call(commands.Request(day.home), "edit", id="r1", when="friday 4pm")


def test_a_snooze_after_done_says_that_it_was_done(day):
    day.remind("every day at 9am")
    day.live("09:05")
    day.give("done r1")
    assert "You marked this at 09:05." in day.give("snooze r1 20m").text


def test_a_second_done_of_one_that_repeats_from_done_changes_nothing(day):
    commands.call(commands.Request(day.home), "remind", when="5 days after done", text="plants")
    day.give("done r1")
    day.now += 60
    assert "You marked this at 08:00" in day.give("done r1").text


def test_closing_something_else_does_not_count_as_setting_a_request(day):
    day.remind("9am")
    day.type("remind me in 20 minutes to take the bread out")
    day.agent(
        ("update_reminder", {"id": "r1", "action": "done"}),
        ("send_message", {"text": "Will do! Anything else?"}),
    )
    assert [item["text"] for item in open_reminders.listing(day.home)] == ["take the bread out"]


def test_done_in_a_session_is_not_taken_for_the_dose_that_rang_meanwhile(day):
    day.remind("8:05", important=True)
    day.give("focus 25m the essay")
    day.live("08:06")
    assert day.type("done") == [] and status(day, 1) == "open"


@pytest.mark.parametrize(
    "text",
    [
        "meds taken",
        "skip meds today",
        "this is too hard",
        "I need help",
        "todo: milk\nbank",
    ],
)
def test_what_is_more_than_a_thought_or_a_command_reaches_the_agent(day, text):
    day.give("focus 25m the essay")
    day.said()
    assert day.type(text) == [] and day.agent_is_asked()


def test_undo_after_another_command_does_not_reach_back_past_it(day):
    day.remind("9am")
    day.live("09:05")
    day.type("done")
    day.live("14:00")
    day.type("quiet for 2h")
    assert day.type("undo")[0].startswith("Undone: Quiet") and status(day, 1) == "done"


def test_a_late_undo_neither_rings_twice_nor_records_what_was_never_due(day):
    day.remind("9am", nudge=False)
    day.remind("every day at 11am", nudge=False)
    day.give("snooze r1 at 10am")
    day.give("drop r2")
    day.live("2027-03-12T16:00")
    day.give("undo r1")
    day.give("undo r2")
    assert [text.split("\n")[0] for text in day.said()] == ["👋 Welcome back."]
    assert day.live("2027-03-13T10:00") == [] and occurrences.latest(day.home, 2) == []


@pytest.mark.parametrize("when", ["tomorrow 3pm", "every day at 3pm until friday"])
def test_ending_a_pause_brings_back_what_it_had_put_off(day, when):
    day.remind(when)
    before = open_reminders.listing(day.home)
    day.give("pause r1 until monday")
    day.give("pause r1 off")
    assert open_reminders.listing(day.home) == before


@pytest.mark.parametrize("id", ["r1@" + "9" * 30, "r1@²", "o" + "9" * 30])
def test_an_odd_id_is_an_error_with_words(day, id):
    day.remind("9am")
    assert len(day.type(f"/done {id}")) == 1 and reminders.get(day.home, 1).status == "open"


def test_undoing_an_edit_says_how_the_thing_stands_now(day):
    def undone(**edit):
        commands.call(commands.Request(day.home), "edit", **edit)
        return day.give("undo").text.splitlines()[-1]

    day.remind("friday 3pm", "vet")
    day.give("task stamps")
    assert undone(id="r1", when="saturday 9am", text="dentist") == "It is now: vet (r1), Fri 12 Mar at 15:00"
    assert undone(id="t1", text="envelopes") == "It is now: stamps (t1)"
    assert "It is now" not in day.give("undo").text
