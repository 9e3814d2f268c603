"""The one answer to "what is this message about?". Where there is any doubt, the answer is "nothing"."""

from dataclasses import dataclass

from core import clock
from core.messages import LOCAL, Button, Card, Incoming
from state.home import Home
from state.messaging import cards, channels, deliveries, items, messages
from state.reminders import occurrences, reminders, upcoming
from state.reminders.occurrences import Occurrence
from state.sessions import sessions

CLOCK_SKEW = 2.0  # seconds between a channel's clock and ours
RECENT_SECONDS = 86_400  # a ring that has waited for longer than this is no longer on their mind


@dataclass(frozen=True)
class Subject:
    id: str = ""  # what a bare answer acts on, such as o31, t7 or s3
    buttons: tuple[Button, ...] = ()  # those whose labels can be typed
    follows_agent: bool = False  # the agent spoke last, so a short message may be an answer to it


def of(home: Home, event: Incoming, number: int) -> Subject:
    """The one subject of the message that this one replies to, or else of the last thing that either side said."""
    if event.refers_to:
        post = deliveries.with_remote_id(home, event.channel, event.refers_to)
        return _of_post(home, post) if post else Subject()
    written = event.at if event.channel == LOCAL else event.at + CLOCK_SKEW
    last = messages.before(home, number, written, channels.ids_are_ordered(home, event.channel))
    if last is None or last.post is None or last.channel != event.channel:
        return Subject()
    subject = _of_post(home, last.post)
    if any(_of_post(home, post) != subject for post in _perhaps_seen(home, event.channel, written)):
        return Subject()
    return Subject() if _has_rival(home, subject.id, event.at) else subject


def waiting_rings(home: Home, at: float) -> list[Occurrence]:
    """Returns the reminders that had rung shortly before that time, and still wait for an answer."""
    rung = occurrences.rung_since(home, at - RECENT_SECONDS)
    return [ring for ring in rung if (ring.sent_at or 0) <= at + CLOCK_SKEW]


def _perhaps_seen(home: Home, address: str, written: float) -> list[str]:
    """A post that is not yet noted as sent may have been on their screen, as after a crash in mid-send."""
    under_way = (post.id for post in deliveries.sending(home) if post.channel == address)
    return [id for id in under_way if any((i.claimed_at or 0) <= written for i in items.of_post(home, id))]


def _has_rival(home: Home, id: str, at: float) -> bool:
    """With two rings waiting, or a session under way, "done" must not be taken for the wrong dose."""
    if not id.startswith("o"):
        return False
    return bool(sessions.current(home)) or any(ring.name != id for ring in waiting_rings(home, at))


def _of_post(home: Home, post: str) -> Subject:
    said = items.of_post(home, post)
    shown = [card for card in cards.of_post(home, post) if not card.subject.startswith("u")]
    named = {_id_on(card) for card in shown} or {_ring_of(home, item.about) for item in said}
    by_agent = any(item.step is not None for item in said)
    if len(named) != 1 or len(shown) > 1:
        return Subject(follows_agent=by_agent)
    (id,) = named
    card = shown[0] if shown else cards.get(home, id)
    buttons = tuple(button for button in card.buttons if button.typed) if card else ()
    return Subject(id if id.startswith(tuple("rots")) and not by_agent else "", buttons, by_agent)


def _id_on(card: Card) -> str:
    """The offer that answers "what now?" is a card of its own, and is about the task on its Done button."""
    done = (button.line.split()[1] for button in card.buttons if button.line.startswith("done "))
    return next(done, card.subject if card.subject[1:].isdigit() else "")


def _ring_of(home: Home, about: str) -> str:
    """A receipt about a repeat stands for the ring that waits, and never for the whole series."""
    if not (about.startswith("r") and about[1:].isdigit()):
        return about
    reminder = reminders.get(home, about)
    if live := upcoming.waiting(home, reminder, clock.now()):
        return live[-1].name
    return "" if reminder.repeats else about
