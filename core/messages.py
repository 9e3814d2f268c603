"""What passes between the channels and the ledger."""

from dataclasses import dataclass, field
from typing import Literal

LOCAL = "local"  # any other address is a channel's name, a colon, and a place on it
PAGE = 20  # lines of a list that one message shows
DISCORD_DM = "discord:dm"
MAX_TEXT = 1_000_000


@dataclass(frozen=True)
class Incoming:
    """Something the owner did."""

    source_id: str  # unique per event: the same id is the same event
    channel: str
    text: str  # for a reaction, the emoji; for an edit, the new text
    at: float  # when it was written, which may be long before it is received
    kind: Literal["message", "reaction", "edit"] = "message"
    remote_id: str | None = None  # the channel's id of the message that was written or edited
    refers_to: str | None = None  # the channel's id of the message replied or reacted to
    quoted: str = ""  # the text replied or reacted to, or the text before an edit
    attachments: list[str] = field(default_factory=list)  # paths in the workspace
    untrusted: bool = False  # `quoted` or `attachments` hold words that are not the owner's or ours
    scripted: bool = False  # it came over HTTP, where any program with the token can write


@dataclass(frozen=True)
class Answerable:
    """One occurrence of a reminder, as a post offers it."""

    occurrence: int
    label: str


@dataclass(frozen=True)
class Button:
    label: str
    line: str  # the command that a press runs, such as "done o31"
    style: Literal["primary", "plain", "more"] = "plain"  # "more" goes in a menu, or is left out
    typed: bool = True  # typing its label right after its post presses it


@dataclass(frozen=True)
class Card:
    """A thing with buttons. It changes in place on every post that carries it."""

    subject: str  # such as o31, t7 or a3
    label: str  # tells it from the others on a post
    buttons: tuple[Button, ...] = ()
    note: str = ""  # shown under the post, such as "Done at 08:04"
    text: str = ""  # if set, it takes the place of the post's words
    until: float | None = None  # the end of a countdown
    # Its post is about other things too, so its label must stand with its buttons.
    apart: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Post:
    """One thing to put on a channel; the channel splits it if it must."""

    id: str  # stable across retries, and at most 16 characters
    channel: str
    text: str
    created: float
    files: list[str] = field(default_factory=list)  # paths in the workspace
    emoji: str | None = None  # if set, the post is this reaction on `react_to`
    react_to: str | None = None
    reminders: list[Answerable] = field(default_factory=list)
    approval: str | None = None
    previews: bool = True
    cards: list[Card] = field(default_factory=list)
    important: bool = False
