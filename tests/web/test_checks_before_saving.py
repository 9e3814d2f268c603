"""Set-up changes nothing until its check has passed, and its questions are answered."""

from bot.push import checks
from drill.stage import free_port
from state.calendars import calendars
from tests.support.hands import serving

CALENDAR = (
    "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nDTSTART:20200101\nRRULE:FREQ=YEARLY\nEND:VEVENT\nEND:VCALENDAR\n"
)


async def test_a_calendar_keeps_its_address_if_the_new_one_cannot_be_read(owner, home):
    async with serving() as site:
        site.pages["/good.ics"] = "text/calendar", CALENDAR
        login = {"name": "Work", "user": "-me", "password": " two words "}
        assert (
            "Work has"
            in (await owner.post("/setup/calendar", address=site.url("/good.ics"), **login))["text"]
        )
        refused = await owner.post("/setup/calendar", name="work", address=site.url("/gone.ics"))
        assert refused["problem"] and "404" in refused["text"]
        [calendar] = calendars.listing(home)
        kept = calendars.Address("", site.url("/good.ics"), "-me", " two words ")
        assert calendars.address_of(home, calendar) == kept and not calendar.trouble


async def test_the_hosted_push_server_is_not_used_before_the_person_has_chosen(owner, home, monkeypatch):
    monkeypatch.setattr(checks, "HOSTED", f"http://127.0.0.1:{free_port()}")
    assert "Firebase and Apple" in await owner.read("/setup")
    refused = await owner.post("/setup/push", ntfy_url=checks.suggest(checks.HOSTED))
    assert "Choose whether to send the words" in refused["text"] and not home.settings.ntfy_url
