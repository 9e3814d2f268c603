"""From what a mail states to the day, on the real ledger."""

import pytest

from activities.mail import shut_in
from activities.tools.base import Call, NeedsApproval
from bot import alerts
from core.errors import BadInput
from core.messages import Post
from drill.calendars import event, ics, timed
from drill.fakes.anthropic import FakeModel
from state import commands
from state.day import duties, zone_changes
from state.mail import mails, telling
from state.memory import forget
from state.memory.sentences import Phrase
from state.messaging import cards, items
from state.messaging.channels import Route
from state.runs import runs, spend
from state.sources import store
from state.tasks import tasks
from tests.support.hands import Turn, configure
from tests.support.mail import forwarded, invitation, letter

TRIP = "The trip to the zoo is on Friday at 9, and the £5 is due by Wednesday."


@pytest.fixture
def with_model(life):
    configure(life.home, ANTHROPIC_API_KEY=FakeModel().key)


async def model_reads(life, mail, *suggestions):
    """Plays the shut-in turn for this mail."""
    life.receive(mail)
    (run,) = runs.running(life.home)
    try:
        await shut_in.propose.run(Call(life.home, run.id, 0, 0), {"proposals": list(suggestions)})
    finally:
        runs.end(life.home, run.id, "completed", "silent")


def zoo(**changes):
    return {"kind": "event", "text": "Zoo", "when": "friday 9am", "quote": TRIP} | changes


def test_accepting_moving_cancelling_and_undoing(life):
    life.receive(invitation(life.at("12 15:00")))
    assert not life.events()
    with pytest.raises(BadInput, match="Only the owner"):
        commands.call(commands.Request(life.home, by="agent"), "accept", id="p1")
    assert "reminder to leave" in life.give("accept", id="p1").text
    assert "already" in life.give("accept", id="p1").text
    life.give("edit", id="e1", text="Teeth")
    life.receive(invitation(life.at("13 10:00"), sequence=2), invitation(life.at("12 16:00"), sequence=1))
    assert life.proposed() == [("change", "Teeth", life.at("13 10:00"))]
    assert life.reminder(1).next_at == life.at("12 14:30")
    life.give("accept", id="p2")
    assert [(e.title, e.start) for e in life.events()] == [("Teeth", life.at("13 10:00"))]
    assert life.reminder(1).next_at == life.at("13 09:30")
    life.receive(invitation(life.at("13 10:00"), sequence=3, method="CANCEL", sender="x@elsewhere.example"))
    assert "another sender" in life.give("proposals").text
    life.give("accept", id="p3")
    assert not life.events() and life.reminder(1).status == "dropped"
    life.give("undo")
    assert len(life.events()) == len(life.proposed()) == 1 and cards.get(life.home, "p3").buttons


def test_a_move_keeps_what_was_edited_while_it_waited(life):
    life.receive(invitation(life.at("12 15:00")))
    life.give("accept", id="p1")
    life.receive(invitation(life.at("12 16:00"), sequence=1))
    life.give("edit", id="e1", text="Teeth, fast first", place="Ward 7", length="2h")
    life.give("accept", id="p2")
    (moved,) = life.events()
    assert (moved.title, moved.place) == ("Teeth, fast first", "Ward 7")
    assert (moved.start, moved.end) == (life.at("12 16:00"), life.at("12 18:00"))


def test_a_cancellation_does_not_drop_what_has_been_booked_anew(life):
    life.receive(invitation(life.at("12 15:00")))
    life.give("accept", id="p1")
    life.receive(invitation(life.at("12 15:00"), sequence=1, method="CANCEL"))
    life.give("edit", id="e1", when="20 march 3pm")
    with pytest.raises(BadInput, match="another time now"):
        life.give("accept", id="p2")
    assert len(life.events()) == 1


def test_a_cancellation_says_so_if_the_appointment_was_moved_before_it_came(life):
    life.receive(invitation(life.at("12 15:00")))
    life.give("accept", id="p1")
    life.give("edit", id="e1", when="20 march 3pm")
    life.receive(invitation(life.at("12 15:00"), sequence=1, method="CANCEL"))
    assert "may be about the old one" in life.give("proposals").text


@pytest.mark.parametrize("method", ["CANCEL", "REQUEST"])
def test_what_was_refused_cannot_be_accepted_after_a_later_mail(life, method):
    life.receive(invitation(life.at("12 15:00")))
    life.give("drop", id="p1")
    life.receive(invitation(life.at("12 16:00"), sequence=1, method=method))
    with pytest.raises(BadInput, match="later mail"):
        life.give("accept", id="p1")


def test_changes_to_a_proposal_go_over_to_the_next_version(life):
    life.receive(invitation(life.at("12 15:00")))
    life.give("edit", id="p1", text="Teeth", leave_before="1h")
    life.receive(invitation(life.at("12 16:00"), sequence=1))
    assert life.proposed() == [("add", "Teeth", life.at("12 16:00"))]
    life.give("accept", id="p2")
    assert life.reminder(1).next_at == life.at("12 15:00")


@pytest.mark.parametrize("before", [{"place": "Zoom", "leave_before": "off"}, {"length": "all day"}])
def test_a_change_that_calls_for_a_reminder_to_leave_brings_one(life, before):
    life.receive(invitation(life.at("12 15:00")))
    life.give("edit", id="p1", **before)
    life.give("accept", id="p1")
    life.receive(invitation(life.at("12 16:00"), sequence=1, place="Main St"))
    assert "00:00" not in life.give("proposals").text
    life.give("accept", id="p2")
    assert (life.reminder(1).next_at, life.reminder(1).leave) == (life.at("12 15:30"), True)


def test_a_later_version_takes_the_place_of_an_unanswered_one(life):
    life.receive(invitation(life.at("12 15:00")), invitation(life.at("12 16:00"), sequence=1))
    assert life.proposed() == [("add", "Dentist", life.at("12 16:00"))]
    with pytest.raises(BadInput, match="later mail"):
        life.give("accept", id="p1")
    life.receive(invitation(life.at("12 16:00"), sequence=2, method="CANCEL"))
    life.receive(invitation(life.at("12 16:00"), sequence=1))
    assert life.proposed() == []


async def test_what_was_refused_or_is_in_the_calendar_is_not_proposed(life):
    life.receive(invitation(life.at("12 15:00")))
    life.give("drop", id="p1")
    await life.calendar(timed("there", "Its own title", life.at("13 15:00")))
    life.receive(forwarded(invitation(life.at("12 15:00"))), invitation(life.at("13 15:00"), uid="there"))
    assert life.proposed() == []


def test_one_time_of_a_repeat_is_moved(life):
    life.receive(invitation(life.at("12 15:00"), "RRULE:FREQ=WEEKLY"))
    life.give("accept", id="p1")
    life.receive(invitation(life.at("12 17:00"), "RECURRENCE-ID:20270312T140000Z", sequence=1))
    assert life.proposed() == [("change", "Dentist", life.at("12 17:00"))]


def test_it_can_be_changed_before_it_is_accepted(life):
    life.receive(invitation(life.at("12 15:00")))
    assert "/lists/proposal?id=p1" in life.give("edit", id="p1").text
    life.give("edit", id="p1", when="4pm", place="https://meet.example/1", leave_before="5m")
    life.give("accept", id="p1")
    assert life.events()[0].start == life.at("12 16:00")
    assert (life.reminder(1).next_at, life.reminder(1).leave) == (life.at("12 15:55"), False)


def test_one_message_a_day_and_sooner_only_for_what_cannot_wait(life):
    life.receive(invitation(life.at("20 15:00"), title="[Pay](https://evil.example) ``` @everyone"))
    life.receive(invitation(life.at("21 15:00"), uid="2", title="Vet"))
    (first,) = life.sent()
    post = items.get(life.home, "notice/mail/1").post
    (alert,) = alerts.of_post(
        life.home, Post(post, "local", first, life.now, cards=cards.of_post(life.home, post)), 5
    )
    assert (alert.buttons, alert.page) == ((), "/lists/proposals")
    assert alert.text == alerts.FROM_MAIL and Route("push", "ntfy").takes(alert.item)
    assert "desk@clinic.example" in first and first.count("```") == 2 and "](" not in first
    for number in range(6):
        life.receive(invitation(life.at(f"09 08:0{number}"), uid=f"soon{number}"))
    assert len(life.sent()) == telling.MOST_A_DAY and "Vet" in life.sent()[1]
    life.receive(invitation(life.at("22 15:00"), uid="3", title="Haircut"))
    life.now = life.at("09 09:30")
    life.receive()
    life.receive()
    assert len(life.sent()) == telling.MOST_A_DAY + 1 and "Haircut" in life.sent()[-1]


async def test_dates_count_from_the_letter_and_quotes_are_checked(life, with_model):
    wrapped = TRIP.replace(" and ", "\n> and ")
    pay, boots = zoo(kind="task", text="Pay £5", when="2027-03-10"), zoo(kind="reminder", text="Boots")
    made_up = zoo(text="Wire money", quote="Wire the money on Friday.")
    with pytest.raises(BadInput, match="Number 4 was refused: its quote is not in the mail"):
        await model_reads(life, letter("Trip", wrapped), zoo(), pay, boots | {"when": "2027-03-12"}, made_up)
    assert "did not pass the checks" in life.sent()[0] and "Wire" not in life.sent()[0]
    await model_reads(life, forwarded(letter("Trip", TRIP, at=life.at("02 10:00"))), zoo(text="Past"))
    await model_reads(life, forwarded(letter("Trip", TRIP)), zoo(text="Outing"), pay)
    assert [text for _, text, _ in life.proposed()] == ["Pay £5", "Zoo", "Boots"]
    life.give("accept", id="p2")
    life.give("accept", id="p3")
    assert (tasks.get(life.home, 1).due, life.reminder(1).next_at) == (
        life.at("10 23:59:59"),
        life.at("12 09:00"),
    )
    moved = "The £5 can now wait until 17 March."
    later = pay | {"when": "2027-03-17", "quote": moved, "change": "moved"}
    await model_reads(life, letter("Later", moved), later)
    life.give("accept", id="p4")
    assert tasks.get(life.home, 1).due == life.at("17 23:59:59")


async def test_a_letter_moves_an_appointment_that_was_not_from_mail(life, with_model):
    life.give("event", title="Teeth", when="thursday 3pm", leave_before="20m")
    await model_reads(life, letter("New time", TRIP), zoo(change="moved", was="2027-03-11T15:00"))
    life.give("accept", id="p1")
    assert [(e.title, e.start) for e in life.events()] == [("Teeth", life.at("12 09:00"))]


def test_the_cap_holds_mail_back_and_that_is_said(life, with_model):
    configure(life.home, STRIX_MAIL_CALLS_PER_DAY="1")
    life.receive(letter("One", TRIP), letter("Two", TRIP), letter("News", TRIP, List_Id="all"))
    (run,) = runs.running(life.home)
    spend.record(life.home, run, "model", {}, 0.01)
    runs.end(life.home, run.id, "completed", "silent")
    assert not runs.running(life.home)
    assert "1 mail waits for the model, because mail has had its 1 model call" in life.sent()[0]
    life.now = life.at("09 09:00")
    life.receive()
    assert len(runs.running(life.home)) == 1 and not mails.having(life.home, "waiting")


def test_with_no_model_the_backlog_is_said_every_two_weeks_and_not_kept(life):
    for _ in range(20):
        life.receive(letter("Hello", TRIP))
        life.now += 86_400
    assert len(life.sent()) == 2 and len(mails.having(life.home, "waiting")) == 15


async def test_an_overdue_bill_and_a_moved_reminder(life, with_model):
    bill, boots = zoo(kind="task", text="Pay", when="2027-03-01"), zoo(kind="reminder", text="Boots")
    await model_reads(life, letter("Trip", TRIP), bill, boots)
    life.give("accept", id="p1")
    life.give("accept", id="p2")
    await model_reads(life, letter("Trip", TRIP), boots | {"when": "2027-03-13T08:00", "change": "moved"})
    life.give("accept", id="p3")
    assert tasks.get(life.home, 1).due == life.at("08 23:59:59")
    assert life.reminder(1).next_at == life.at("13 08:00")


def test_a_mail_outlasts_an_outage_and_is_named_in_the_end(life, with_model):
    life.receive(letter("Trip", TRIP))
    for _ in range(3):
        (run,) = runs.running(life.home)
        runs.end(life.home, run.id, "failed", "failed")
        life.now += 86_400
        life.receive()
    assert "Trip\nFrom office@school.example" in life.sent()[-1] and not runs.running(life.home)
    assert "zoo" not in "\n".join(life.home.ledger.db.iterdump())


def test_forget_reaches_proposals_and_waiting_mail(life):
    life.receive(invitation(life.at("12 15:00"), title="Okafor", sender="okafor@clinic.example"))
    life.receive(letter("Okafor", "Dr Okafor has your results.", sender="okafor@clinic.example"))
    forget.forget(life.home, Phrase("Okafor"))
    assert "okafor" not in "\n".join(life.home.ledger.db.iterdump()).lower()


async def test_the_agent_can_change_a_proposal_and_is_marked_for_reading_it(life):
    store.add(life.home, "mailbox", "home", "")
    life.receive(invitation(life.at("12 15:00")))
    turn = Turn(life.home)
    assert "Dentist" in await turn.mail_proposals() and turn.untrusted
    await turn.mail_proposals(id="p1", when="4pm")
    assert life.proposed() == [("add", "Dentist", life.at("12 16:00"))] and not life.events()
    assert "Dentist" in await turn.mail_proposals(id="p1")
    with pytest.raises(NeedsApproval):
        await Turn(life.home, kind="perch").mail_proposals(id="p1", drop=True)
    await turn.mail_proposals(id="p1", drop=True)
    assert life.proposed() == []


def with_calendar(*parts):
    mail = letter("Dates", "See attached.")
    mail.add_attachment(ics(*parts), subtype="calendar", filename="dates.ics")
    return mail


def test_a_repeat_says_that_only_one_time_is_added(life):
    rent = "BEGIN:VTODO\nUID:rent\nSUMMARY:Rent\nDUE;VALUE=DATE:20270320\nRRULE:FREQ=MONTHLY\nEND:VTODO"
    life.receive(invitation(life.at("12 15:00"), "RRULE:FREQ=WEEKLY"), with_calendar(rent))
    assert life.give("proposals").text.count("only its next time") == 2
    assert "only its next time" in life.give("accept", id="p1").text


def test_events_that_share_a_uid_are_each_proposed(life):
    dates = [("Fair", life.at("12 15:00")), ("Choir", life.at("12 15:00")), ("Fair", life.at("13 15:00"))]
    for _ in range(2):
        life.receive(with_calendar(*(timed("1", title, at) for title, at in dates)))
    assert life.proposed() == [("add", *date) for date in dates]


def test_another_booking_with_the_same_uid_is_no_update(life):
    life.receive(invitation(life.at("12 15:00")), invitation(life.at("13 15:00"), title="Vet"))
    life.give("accept", id="p1")
    life.give("accept", id="p2")
    life.receive(invitation(life.at("14 15:00"), title="Vet", sequence=1))
    life.give("accept", id="p3")
    assert [(e.title, e.start) for e in life.events()] == [
        ("Dentist", life.at("12 15:00")),
        ("Vet", life.at("14 15:00")),
    ]


@pytest.mark.parametrize(
    ("update", "said"),
    [
        ({"title": "Canceled: Dentist"}, "it is called off (p2)"),
        ({}, "moved to tomorrow (Sat) at 10:00 (p2)"),
    ],
)
def test_a_ring_says_what_an_unanswered_mail_said(life, update, said):
    life.receive(invitation(life.at("12 15:00")))
    life.give("accept", id="p1")
    life.receive(invitation(life.at("13 10:00"), sequence=1, **update))
    life.now = life.at("12 14:30")
    life.ring()
    assert said in life.sent("reminder")[0]


def test_in_a_lapse_the_days_message_names_a_proposal_whose_time_is_near(life):
    life.receive(invitation(life.at("20 15:00")))
    named = []
    for day in range(8, 23):
        life.now, before = life.at(f"{day:02} 09:00"), len(life.sent())
        duties.do_due(life.home)
        named += [day for text in life.sent()[before:] if "`Dentist` (p1)" in text]
    assert named == [19, 20]


def test_a_whole_day_keeps_its_date_in_another_zone(life):
    day_off = event("off", "No school", "DTSTART;VALUE=DATE:20270315")
    life.receive(with_calendar(day_off))
    zone_changes.follow_zone(life.home)
    life.give("travel", zone="America/New_York")
    zone_changes.follow_zone(life.home)
    assert "Mon 15 Mar, all day" in life.give("accept", id="p1").text
