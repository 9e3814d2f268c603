"""Has one mail parsed in the capped child process, and stores what comes of it in one transaction."""

import json
from typing import Any

from activities.sandbox import helper
from core import clock
from core.errors import StrixError
from core.text import storable
from state.calendars.event_times import Times
from state.home import Home
from state.mail import mails
from state.proposals import offering
from state.proposals.offering import Sender, Statement

Parsed = dict[str, Any]  # a `parsing.message.Letter`


async def parse(home: Home, data: bytes, wanted: list[str], zone: str, *, attachments: bool = True) -> Parsed:
    """If an attachment meets a cap, the mail is read without its attachments."""
    options = {"zone": zone, "now": clock.now(), "wanted": wanted, "attachments": attachments}
    try:
        found, _ = await helper.convert(home, "activities.mail.parsing.message", data, json.dumps(options))
    except StrixError:
        if not attachments:
            raise
        return await parse(home, data, wanted, zone, attachments=False)
    return json.loads(found)


def store(home: Home, where: dict[str, Any], parsed: Parsed) -> None:
    """`where` has its mailbox, validity and uid. Run it in a transaction."""
    shown, address, title, note = (
        offering.plain(home, parsed[name], 200) for name in ("sender", "address", "subject", "note")
    )
    sender = Sender(shown or "an unknown sender", address, parsed["written"])
    for stated in parsed["statements"][: offering.MOST_OF_A_MAIL]:
        offering.offer(home, sender, _statement(home, stated, title))
    if parsed["statements"][offering.MOST_OF_A_MAIL :]:
        note = offering.TOO_MANY
    row = where | {"sender": sender.shown, "address": address, "written": sender.written}
    if parsed["is_bulk"]:
        mails.insert(home, **row, status="bulk", title="", text="", note="")
    elif text := home.settings.redact(storable(parsed["text"])):
        mails.insert(home, **row, status="waiting", title=title, text=text, note=note)
    elif note:
        mails.insert(home, **row, status="unread", title=title or "(no subject)", text="", note=note)


def _statement(home: Home, stated: dict[str, Any], subject: str) -> Statement:
    times = Times(stated["start"], stated["end"], stated["all_day"])
    facts = offering.timed(stated["kind"], stated["title"], times, home.zone(), stated["place"])
    names = ("uid", "sequence", "is_numbered", "cancelled", "was", "lead", "note")
    more = {name: stated[name] for name in names}
    return Statement(stated["kind"], facts, subject or facts.text, moved=stated["was"] is not None, **more)
