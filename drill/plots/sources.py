"""Plots of what Strix reads from outside: a calendar, web pages and mail."""

import time
from collections import Counter
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from email.message import EmailMessage

from drill import calendars, dovecot
from drill.fakes.discord import FakeDiscord
from drill.plots.plot import Plot
from drill.stage import Stage
from drill.website import Site
from state.calendars import events
from state.files.atomic import write_atomic
from state.proposals import proposals
from state.watches import watches

HOUR = 3600


class Appointments(Plot):
    """A reminder is tied to one that is far off. Then it moves so that the reminder is due, or is cancelled."""

    what = "Reminders tied to a calendar, and news of it"

    def __init__(self, stage: Stage, discord: FakeDiscord) -> None:
        super().__init__(stage, discord)
        self.file = stage.root.with_name("calendar.ics")
        self.events: dict[str, tuple[float, str]] = {}

    async def story(self, number: int) -> AsyncIterator[None]:
        title = f"event-{number}"
        self._write(title, time.time() + 20 * HOUR)
        if number == 1:
            await self.strix("calendar", "add", "drill", str(self.file))
        while not (event := self._listed(title)):
            yield
        await self.strix("remind", f"10h before {event}", f"leave-{number}")
        if cancelled := number % 3 == 0:
            self._write(title, self.events[title][0], "CANCELLED")
        else:
            self._write(title, time.time() + 10 * HOUR + 6)
        news = rf"{title} (?:\(.*?\) is no longer|is now)"
        self.expected[f"⏰ leave-{number}"] = 0 if cancelled else 1
        while self.awaits(news):
            yield

    def _listed(self, title: str) -> str | None:
        coming = events.between(self.stage.home, time.time(), time.time() + 24 * HOUR)
        return next((event.name for event in coming if event.title == title), None)

    def _write(self, title: str, start: float, status: str = "CONFIRMED") -> None:
        self.events[title] = (start, status)
        entries = (
            calendars.timed(name, name, at, f"STATUS:{state}", minutes=1)
            for name, (at, state) in self.events.items()
        )
        write_atomic(self.file, calendars.ics(*entries))


class Watches(Plot):
    what = "Changes to watched pages"

    def __init__(self, stage: Stage, discord: FakeDiscord, site: Site) -> None:
        super().__init__(stage, discord)
        self.site = site

    async def story(self, number: int) -> AsyncIterator[None]:
        page, news = f"page-{number}", f"change-{number}"
        self.site.pages[page] = "The pool is closed for repairs.\n"
        await self.strix("watch", f"http://{self.site.address}/{page}", "--every", "3s", "--once")
        while not self._was_read(page):
            yield
        self.site.pages[page] += f"It opens again, says {news}\n"
        while self.awaits(news):
            yield

    def _was_read(self, page: str) -> bool:
        return any(
            w.url.endswith(page) and w.checked_at and not w.trouble for w in watches.listing(self.stage.home)
        )


class Mail(Plot):
    """A mail arrives in two copies. Its proposal is accepted, and must be written to a calendar once."""

    what = "Proposals from mail, and their appointments"

    def __init__(
        self, stage: Stage, discord: FakeDiscord, mailbox: dovecot.Dovecot, calendar: calendars.Radicale
    ) -> None:
        super().__init__(stage, discord)
        self.mailbox, self.calendar = mailbox, calendar

    async def story(self, number: int) -> AsyncIterator[None]:
        if number == 1:
            login = ("--user", calendars.USER, "--write")
            await self.strix("calendar", "add", "own", self.calendar.url, *login, password=calendars.PASSWORD)
            await self.strix("mail", "add", "drill", self.mailbox.address, password=dovecot.PASSWORD)
        title = f"visit-{number}"
        mail = _letter(title, (time.time() // HOUR + 100 + 2 * number) * HOUR, is_invitation=number % 2 == 0)
        self.mailbox.deliver(mail)
        yield
        self.mailbox.deliver(mail)
        while not (proposed := self._waiting(title)):
            yield
        self.unsent.append(f"accept {proposed[0]}")
        while title not in await self.calendar.titles():
            yield
        self.kept[f"proposal of {title}"] = 1 + len(self._waiting(title))
        self.kept |= Counter(await self.calendar.titles())

    def _waiting(self, title: str) -> list[str]:
        return [proposal.name for proposal in proposals.waiting(self.stage.home) if proposal.text == title]


def _letter(title: str, start: float, *, is_invitation: bool) -> bytes:
    """Code reads an invitation, and the model reads any other."""
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "desk@clinic.example", dovecot.USER, title
    mail["Date"], mail["Message-ID"] = datetime.now(UTC), f"<{title}@clinic.example>"
    mail.set_content(f"Your {title} is at {datetime.fromtimestamp(start, UTC).isoformat()}")
    if is_invitation:
        invitation = calendars.ics("METHOD:REQUEST", calendars.timed(title, title, start))
        mail.add_alternative(invitation, subtype="calendar", params={"method": "REQUEST"})
    return bytes(mail)
