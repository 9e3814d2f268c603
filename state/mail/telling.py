"""The one message a day with what mail proposes, what was not read, and what waits."""

from datetime import datetime, time, timedelta

from core import clock
from core.text import counted
from state.home import Home
from state.mail import mails, turns
from state.messaging import attention, outbox, presence
from state.proposals import proposal_cards, proposals
from state.proposals.proposals import Proposal

TOLD = "mail_told"
SHOWN, NAMED = 8, 3
MOST_A_DAY = 4  # or a stranger could interrupt all day with things that cannot wait
ANSWERED_BY = time(12)  # tomorrow's message is taken to be seen by then


def tend(home: Home) -> None:
    """Runs after each poll and each turn, in a transaction."""
    turns.advance(home)
    mails.prune(home)
    proposals.prune(home)
    today, told = clock.day_of(clock.now(), home.zone()), home.ledger.get(TOLD, {})
    count = told["count"] if told.get("day") == today.isoformat() else 0
    fresh = sorted((p for p in proposals.waiting(home) if not p.told), key=lambda p: p.needed_by)
    next_chance = datetime.combine(today + timedelta(days=1), ANSWERED_BY, home.zone()).timestamp()
    is_urgent = count < MOST_A_DAY and any(p.needed_by < next_chance for p in fresh)
    is_due = not count and bool(fresh or _has_news(home))
    # What comes during quiet hours, or while the model still reads, joins the same message.
    if (is_urgent or is_due) and not turns.is_busy(home) and not _is_quiet(home):
        number = told.get("number", 0) + 1
        _tell(home, f"mail/{number}", fresh)
        home.ledger.put(TOLD, {"day": today.isoformat(), "count": count + 1, "number": number})


def backlog(home: Home) -> str:
    """Says how much mail waits for the model, and why."""
    count = len(mails.having(home, "waiting")) + len(mails.having(home, "reading"))
    if not count:
        return ""
    why = turns.obstacle(home)
    waits = f"{counted(count, 'mail')} {'waits' if count == 1 else 'wait'} for the model"
    return f"{waits}, because {why}." if why else f"{waits}."


def _is_quiet(home: Home) -> bool:
    """A lapse does not count: the outbox then puts this in the day's one message."""
    return bool(attention.current(home).hold("notice", wanted=True))


def _has_news(home: Home) -> bool:
    """A backlog gets a message of its own only when it begins, or an inbox with no model would cause one a day."""
    waiting = mails.having(home, "waiting")
    is_new_backlog = bool(waiting) and not any(mail.told for mail in waiting)
    return is_new_backlog or any(not mail.told for mail in mails.having(home, "unread"))


def _tell(home: Home, key: str, fresh: list[Proposal]) -> None:
    shown, unread = fresh[:SHOWN], [mail for mail in mails.having(home, "unread") if not mail.told]
    parts = ["From your mail. Nothing is added until you accept it." if shown else "About your mail:"]
    parts += [proposal_cards.words(home, proposal) for proposal in shown]
    if others := len(proposals.waiting(home)) - len(shown):
        parts.append(f"{counted(others, 'other proposal')} to answer: send `proposals`.")
    for mail in unread[:NAMED]:
        parts.append(
            f"I could not read all of this one:\n```\n{mail.title}\nFrom {mail.sender}\n{mail.note}\n```"
        )
    if unread[NAMED:]:
        parts.append(f"The web app names {len(unread) - NAMED} more that I could not read.")
    text = "\n".join([*parts, backlog(home)]).strip()
    pushed = bool(shown) and not presence.is_lapsed(home)  # a lapse has its one notification a day
    outbox.notice(home, key, text, [p.name for p in shown], pushed=pushed)
    for proposal in shown:
        proposals.update(home, proposal.id, told=True)
    for mail in [*unread, *mails.having(home, "waiting")]:
        mails.update(home, mail, told=True)
