"""Turns Web Push on and off for a device, and tells the service worker which notifications are out of date."""

from dataclasses import replace

from bot.web.views import Answer, Visit, view
from bot.webpush import store
from core.errors import BadInput
from state.home import Home
from state.kinds import ids
from state.messaging import cards
from state.reminders import occurrences

MOST_SUBJECTS = 100


@view("POST", "/setup/webpush/key")
def public_key(visit: Visit) -> Answer:
    from bot.webpush import sending

    return Answer(fields={"key": sending.public_key(visit.home)})


@view("POST", "/setup/webpush")
def subscribe(visit: Visit) -> Answer:
    """A browser may renew its subscription unasked. That keeps the person's choice, which may be "off"."""
    from bot.webpush import sending

    before = store.of_device(visit.home, visit.device)
    if visit.get("renewal") and not before:
        return Answer()
    given = (visit.get(name) for name in ("endpoint", "p256dh", "auth"))
    new = store.Subscription(visit.device, *given, important_only=bool(before and before.important_only))
    sending.check(new)
    store.put(visit.home, new)
    return Answer("Reminders now ring on this device, also with Strix closed.")


@view("POST", "/setup/webpush/choice")
def choose(visit: Visit) -> Answer:
    subscription, rings = store.of_device(visit.home, visit.number("device")), visit.get("rings")
    if not subscription:
        raise BadInput("Notifications are off on that device. Turn them on there.")
    if rings == "off":
        store.remove(visit.home, subscription)
        return Answer("Notifications are off on that device.")
    if rings not in ("all", "important"):
        raise BadInput("Choose all reminders, important ones, or off.")
    store.put(visit.home, replace(subscription, important_only=rings == "important"))
    return Answer("Saved.")


@view("POST", "/now/answered")
def answered(visit: Visit) -> Answer:
    """Its text is those of the subjects that no longer wait for an answer."""
    subjects = visit.get("subjects").split()[:MOST_SUBJECTS]
    return Answer(" ".join(subject for subject in subjects if not _waits(visit.home, subject)))


def _waits(home: Home, subject: str) -> bool:
    card = cards.get(home, subject)
    if card and ids.letter(subject) == "o":  # a snoozed one has buttons too
        return occurrences.get(home, subject).status == "open"
    return bool(card and card.buttons)
