"""The address of every screen, and a home with something on each."""

import time
from datetime import timedelta

from activities.sources.kinds import mailbox
from core import clock
from drill import dovecot
from drill.stage import free_port
from state.mail import mailboxes
from state.reminders import firing
from state.workspace import workspace
from tests.support.mail import invitation
from tests.web.browsing import do

EMPTY = (
    *("/", "/now/replan", "/chat", "/activity", "/setup", "/memory", "/memory/changes", "/memory/forget"),
    *("/lists", "/lists/tasks", "/lists/named", "/lists/trackers", "/lists/more", "/lists/events"),
    *(
        "/lists/routines",
        "/lists/jobs",
        "/lists/watches",
        "/lists/ended",
        "/lists/import",
        "/lists/proposals",
    ),
)
FULL = (
    *EMPTY,
    *("/lists/reminder?id=r1", "/lists/task?id=t1", "/lists/list?id=l1", "/lists/tracker?id=k1"),
    *("/lists/entry?id=h1", "/lists/event?id=e1", "/lists/job?id=weekly-review", "/lists/watch?id=w1"),
    *("/memory?q=passport", "/memory/note?path=state/inbox.md", "/memory/edit?path=state/inbox.md"),
    *("/lists/proposal?id=p1", "/chat/message?id=1"),
)
# The screens whose ids are not known beforehand, by the screen that links to them.
LINKED = {"/memory/changes": "/memory/change", "/activity": "/activity/run"}


def mid_morning():
    """A zone where it is between ten and eleven."""
    return f"Etc/GMT{(time.gmtime().tm_hour - 10 + 14) % 24 - 14:+d}"


def furnish(home):
    _take_tablets(home)
    do(home, "task", text="Fill in the passport form", first_step="find the photo", minutes=20, on="today")
    do(home, "task", text="Book the train for March", on="today", minutes=10)
    do(home, "task", text="Return the library books", due="in 5 days")
    do(home, "event", title="Lunch with Sam", when="today 12:30", length="45m")
    do(home, "event", title="Dentist", when="today 15:00", place="12 Mill Lane", leave_before="25m")
    do(home, "remind", when="every Friday at 19:00", text="Bins out")
    do(home, "job", name="weekly review", when="every Sunday at 6pm", prompt="Look over the week with me.")
    do(home, "watch", url=f"http://127.0.0.1:{free_port()}/pool")
    do(home, "list", name="Shopping", add=["Milk", "Stamps", "Light bulbs"])
    for name in ("Water", "Walk", "Ibuprofen"):
        do(home, "log", name=name)
    workspace.write_bytes(home, "state/routines/morning.md", b"- Shower (10m)\n- Breakfast (15m)\n- Keys\n")
    workspace.write_bytes(home, "state/inbox.md", b"# Inbox\n- The passport runs out in June.\n")


async def get_an_invitation(app):
    """Sets mail up as a person would, against a real Dovecot, and reads one mail."""
    async with dovecot.running() as server:
        await app.go("/setup")
        step = app.page.locator("#mail")
        await step.locator("summary").first.click()
        for fold in await step.locator("details.other > summary").all():
            await fold.click()
        address = f"imap://127.0.0.1:{server.port}"
        await app.fill(step, user=dovecot.USER, password=dovecot.PASSWORD, server=address)
        await step.locator("button.primary").click()
        await app.shows("Added Mail", step)
        server.deliver(bytes(invitation((time.time() + 5 * 86_400) // 3600 * 3600, title="Eye test")))
        await mailbox.sync(app.home, mailboxes.listing(app.home)[0].id)


def _take_tablets(home):
    """Five mornings of a repeat, one of them unanswered."""
    eight = clock.local(time.time(), home.zone()).replace(hour=8, minute=0, second=0)
    with clock.using(lambda: (eight - timedelta(days=4, hours=1)).timestamp()):
        do(home, "remind", when="every day at 8am", text="Morning tablets")
        do(home, "track", name="Tablets", reminder="r1", stock="40", gap="12h")
    for back, minutes in zip(range(4, -1, -1), (4, 12, 0, 2, 6), strict=True):
        due = (eight - timedelta(days=back)).timestamp()
        with clock.using(lambda due=due: due + 1):
            firing.ring_due(home)
        if minutes:
            with clock.using(lambda at=due + minutes * 60: at):
                do(home, "done", id="r1")


async def visit(app, paths):
    """Opens each screen in turn, and yields its address."""
    for path in paths:
        await app.go(path)
        yield path
        if path in LINKED and await (links := app.page.locator(f"a[href^='{LINKED[path]}?']")).count():
            await app.go(await links.first.get_attribute("href"))
            yield LINKED[path]
