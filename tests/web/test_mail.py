"""Setting mail up and answering it on the web, against a real Dovecot."""

from activities.sources.kinds import mailbox
from core import clock
from drill import dovecot
from state.calendars import events
from state.mail import mails
from tests.support.mail import invitation, letter

SOON = (clock.now() + 5 * 86_400) // 3600 * 3600


async def test_from_set_up_to_an_accepted_appointment(owner, home):
    assert "apppasswords" in await owner.read("/setup")
    async with dovecot.running() as server:
        login = {"user": dovecot.USER, "server": f"imap://127.0.0.1:{server.port}"}
        assert "refused the login" in (await owner.post("/setup/mail", **login, password="wrong"))["text"]
        assert "Added Mail" in (await owner.post("/setup/mail", **login, password=dovecot.PASSWORD))["text"]
        server.deliver(bytes(invitation(SOON, title="<b>Dentist</b>")))
        server.deliver(bytes(letter("News", "Hello.", List_Id="all")))
        await mailbox.sync(home, 1)
    now, listed = await owner.read("/"), await owner.read("/lists/proposals")
    assert "1 proposal" in now and "Dentist" not in now and "orse" not in await owner.read("/setup")
    assert "&lt;b&gt;Dentist" in listed and "<b>Dentist" not in listed and "office@school.example" in listed
    await owner.post("/lists/proposals/sender", sender="office@school.example")
    assert len(mails.having(home, "wanted")) == 1
    assert "30 min before" in await owner.read("/lists/proposal", id="p1")
    assert (await owner.post("/lists/proposal", id="p1", when="never"))["problem"]
    answer = await owner.post("/lists/proposal", id="p1", text="Teeth")
    assert "reminder to leave" in answer["text"] and "https://" not in answer["text"]
    assert [(event.title, event.start) for event in events.between(home, 0, 2**40)] == [("Teeth", SOON)]
    await owner.post("/setup/mail/remove", name="Mail")
    assert "Set up mail" in await owner.read("/lists/proposals")
