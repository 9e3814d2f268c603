"""Feeds that fail, grow or hold secrets."""

import tarfile

import pytest
from aiohttp import web

from activities.sources import polling
from activities.sources.kinds import calendar as reading
from core.errors import BadInput
from drill.calendars import PASSWORD, USER, event, ics, radicale, timed
from state.calendars import agenda, calendars, events
from state.calendars.calendars import Address
from state.memory import forget
from state.memory.sentences import Phrase
from state.transfer.backup import backup
from tests.support.hands import redirect, serving
from tests.support.memory import traces

SECRET = "/ical/private-8d41c7e2b9/basic.ics"


async def add(life, url, *login):
    return await reading.add(life.home, "life", Address.read(url, *login))


async def test_a_feed_that_fails_cancels_nothing_and_is_reported_once(life, site):
    good = ics(timed("d", "Dentist", life.at("19 15:00")))
    site.pages[SECRET] = ("text/calendar", good)
    await add(life, site.url(SECRET))
    number = life.remind("30m before e1", "leave")
    for page in (("text/html", "<html><form>Sign in"), ("text/calendar", good[:60]), *[None] * 6):
        site.pages[SECRET] = page
        life.now += 86_400
        assert (await life.sync()).trouble
    assert (len(life.events()), life.reminder(number).status) == (1, "open")
    (told,) = life.sent()
    assert "status 404" in told and "as they were Mon 8 Mar at 09:00" in told
    assert "cannot be read" in agenda.caveats(life.home)[0]
    site.pages[SECRET] = ("text/calendar", good)
    await life.sync()
    assert agenda.caveats(life.home) == []


async def test_an_unchanged_feed_is_neither_sent_nor_read_again(life, site, monkeypatch):
    asked = []

    async def feed(request):
        asked.append(request.headers.get("If-None-Match"))
        body = ics(timed("d", "Dentist", life.at("19 15:00"), f"DTSTAMP:2027030{len(asked)}T000000Z"))
        return (
            web.Response(status=304) if len(asked) == 2 else web.Response(text=body, headers={"ETag": '"1"'})
        )

    site.pages[SECRET] = feed
    await add(life, site.url(SECRET))
    monkeypatch.setattr(reading, "_expand", None)
    assert [(await life.sync()).trouble for _ in range(2)] == ["", ""]
    assert asked == [None, '"1"', '"1"']


async def test_the_kept_copy_has_only_what_strix_uses(life):
    private = ("DESCRIPTION:Bring the biopsy", "ATTENDEE;CN=Ottoline:mailto:o@example.org", "LOCATION:Ward 4")
    await life.calendar(timed("d", "Dentist", life.at("19 15:00"), *private))
    copy = calendars.copy_of(life.home, calendars.listing(life.home)[0].id).read_text()
    assert [word in copy for word in ("Dentist", "Ward 4", "biopsy", "Ottoline")] == [
        True,
        True,
        False,
        False,
    ]


async def test_a_forgotten_title_is_not_brought_back_by_the_next_read(life):
    secret = timed("d", "Quillfeather\\, Dr", life.at("19 15:00"))
    await life.calendar(secret)
    with calendars.copy_of(life.home, 1).open("a") as copy:  # as it was kept before an upgrade
        copy.write('ATTENDEE;CN="Quillfeather,\r\n  Dr":mailto:q@example.org\r\n')
    forget.forget(life.home, Phrase("Quillfeather, Dr"))
    assert traces(life.home, "quillfeath") == []
    life.file.write_text(ics(secret, timed("g", "Gym", life.at("20 15:00"))))
    await life.sync()
    assert [event.title for event in events.between(life.home, life.now, life.at("21 15:00"))] == [
        "[forgotten]",
        "Gym",
    ]
    assert traces(life.home, "quillfeath") == []


async def test_days_outside_the_window_and_a_new_zone_come_from_the_kept_copy(life):
    await life.calendar(event("b", "Birthday", "DTSTART;VALUE=DATE:19800312", "RRULE:FREQ=YEARLY"))
    life.file.unlink()
    for year in (2001, 2031):
        span = agenda.span(life.home, f"{year}-03-01", 31)
        await reading.reach(life.home, *span)
        (found,) = events.between(life.home, *span)
        assert found.starts(life.home.zone()).endswith(f"12 Mar {year}")
    (life.home.workspace / "blocks/time_zone.md").write_text("Europe/London\n")
    await life.sync()
    assert [e.start for e in life.events()] == [life.at("12 01:00")]


async def test_the_address_and_password_are_only_in_the_env_file(life, tmp_path):
    async with radicale(tmp_path / "radicale") as server:
        await server.put("d", f"See {server.url}", life.at("19 15:00"))
        with pytest.raises(BadInput, match="user name and password"):
            await add(life, server.url, USER, "wrong")
        assert calendars.listing(life.home) == []
        await add(life, server.url, USER, PASSWORD)
        await server.put("v", "Vet", life.at("20 15:00"))
        assert not (await life.sync()).trouble and len(life.events()) == 2
    assert "no connection" in (await life.sync()).trouble
    backup(life.home, tmp_path / "backup.tar.gz")
    with tarfile.open(tmp_path / "backup.tar.gz") as archive:
        archive.extractall(tmp_path / "unpacked", filter="data")

    def holding():
        files = [*life.home.root.rglob("*"), *(tmp_path / "unpacked").rglob("*")]
        secrets = (b"private-4f9c2a71", b"c0rrect")
        return [f.name for f in files if f.is_file() and any(s in f.read_bytes() for s in secrets)]

    assert holding() == [".env"]
    calendars.remove(life.home, "life")
    assert holding() == []


async def test_a_calendar_cannot_redirect_to_another_private_address(life, site):
    async with serving() as other:
        site.pages[SECRET] = redirect(other.url("/admin"))
        with pytest.raises(BadInput, match="private or loopback"):
            await add(life, site.url(SECRET))
        assert other.requests == []


async def test_a_calendar_past_the_limit_is_refused_unread(life, site, monkeypatch):
    monkeypatch.setattr(reading, "_expand", None)
    life.file.write_bytes(b" " * (reading.LARGEST_MB * 2**20 + 1))
    site.pages[SECRET] = ("text/calendar", life.file.read_bytes())
    for address in (str(life.file), site.url(SECRET)):
        with pytest.raises(BadInput, match="larger than 20 MB"):
            await add(life, address)


async def test_what_two_calendars_share_is_listed_once(life):
    await life.calendar(timed("d", "Dentist", life.at("19 15:00")))
    second = await reading.add(life.home, "Küche", Address.read(str(life.file)))
    assert not (await polling.poll(life.home, second.id)).trouble
    assert [e.name for e in life.events()] == ["e1"]


def test_addresses_as_services_give_them():
    assert Address.read(" <webcal://p1.example/a%40b> ").http_url == "https://p1.example/a%40b"
    assert Address.read("https://c.example/remote.php/dav/calendars/a/b").http_url.endswith("b?export")
    assert Address.read("https://a%40b:p%2Fw@c.example/x") == Address("", "https://c.example/x", "a@b", "p/w")
    for wrong in ("ftp://c.example/private-1", "https://[private-1", "https://c.example:x/private-1"):
        with pytest.raises(BadInput) as refusal:
            Address.read(wrong)
        assert "private-1" not in str(refusal.value)
