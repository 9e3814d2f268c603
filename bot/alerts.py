"""A post as notifications: one for each thing in it, since a notification has room for one thing's buttons."""

from dataclasses import dataclass

from core import clock, digest
from core.messages import Button, Post
from state.commands import Reply, Request
from state.home import Home
from state.kinds import ids
from state.messaging import cards, items, outbox, tone
from state.messaging.items import Item

FROM_MAIL = "Your mail has something for your day. It waits in Strix."  # quotes stay off the push server
AT_HAND_SECONDS = 900  # for so long after a press, they still know what an answer to it is about


@dataclass(frozen=True)
class Alert:
    item: Item
    text: str
    subject: str = ""  # what its buttons act on, such as o31 or s4
    buttons: tuple[Button, ...] = ()
    page: str = "/"  # of the web app
    sounds: bool = False


def of_post(home: Home, post: Post, most: int) -> list[Alert]:
    """Past `most`, the rest share one with no buttons. The most important is last, and only it sounds.

    The last is shown on top, and in ntfy's iPhone app only the buttons of the last one work.
    """
    live = [item for item in items.of_post(home, post.id) if item.status != "withdrawn"]
    ordered = sorted(live, key=lambda item: (not item.important, item.kind == "nudge"))
    found = [_alone(home, post, item, sounds=item is ordered[0]) for item in ordered[:most]]
    if rest := ordered[most:]:
        found.append(Alert(rest[0], _words(home, post, rest)))
    return found[::-1]


def answer_press(request: Request, key: str, reply: Reply) -> None:
    """A notification goes when it is pressed, and has no room for an answer. So one that matters is sent anew."""
    if reply.must_read and clock.now() - request.at < AT_HAND_SECONDS:
        manner = {"cards": reply.cards, "about": reply.about, "pushed": True}
        outbox.send(request.home, f"answer/{key}", request.channel, "receipt", reply.text, **manner)


def page_of(reminder: int) -> str:
    return f"/lists/reminder?id=r{reminder}"


def clipped(text: str, most_bytes: int) -> str:
    data = text.encode()
    return text if len(data) <= most_bytes else data[:most_bytes].decode(errors="ignore") + "…"


def _alone(home: Home, post: Post, item: Item, sounds: bool) -> Alert:
    text, page = _words(home, post, [item]), page_of(item.reminder) if item.reminder else "/"
    subjects = cards.subjects_of(home, item.id)
    if any(ids.letter(subject) == "p" for subject in subjects):  # no push can give the consent to accept
        return Alert(item, FROM_MAIL, page="/lists/proposals", sounds=sounds)
    own = [card for card in post.cards if card.buttons and card.subject in subjects]
    if len(own) != 1:  # with several things in it, a bare "Done" would not say which is meant
        return Alert(item, text, page=page, sounds=sounds)
    buttons = tuple(button for button in own[0].buttons if button.style != "more")
    return Alert(item, text, own[0].subject, buttons, page, sounds)


def _words(home: Home, post: Post, some: list[Item]) -> str:
    lines = [digest.Item(i.kind, i.text, i.due, i.reminder, bool(i.held)) for i in some]
    return tone.of_text(home, digest.word(lines, post.created, home.zone(), home.settings.late_seconds))
