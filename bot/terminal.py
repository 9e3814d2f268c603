"""The interactive chat: a prompt at the bottom, and Strix's messages above it as they come."""

import asyncio
import shutil
import textwrap
from contextlib import suppress

from prompt_toolkit import PromptSession, print_formatted_text
from prompt_toolkit.formatted_text import FormattedText
from prompt_toolkit.patch_stdout import patch_stdout
from prompt_toolkit.styles import Style

from bot import local
from core import clock
from core.clock import local as local_time
from core.errors import StrixError
from core.messages import LOCAL, Card
from core.text import one_line, printable
from state.health import health
from state.home import Home
from state.messaging import cards, messages
from state.messaging.messages import Message
from state.runs import conversation, runs

BACKLOG = 8
HELP = (
    "Write as you would to a friend. These need no model: done, snooze 20m, not today, undo, stop,\n"
    "quiet until 4, /today, /now, /reminders, /status. Type a [button] to press it. Ctrl-D leaves."
)
STYLE = Style.from_dict(
    {
        "strix": "ansiyellow bold",
        "owner": "ansicyan bold",
        "dim": "ansibrightblack",
        "bottom-toolbar": "noreverse ansibrightblack",
    }
)


def chat(home: Home) -> None:
    with suppress(EOFError, KeyboardInterrupt):
        asyncio.run(_chat(home))


async def _chat(home: Home) -> None:
    earlier = messages.last(home, LOCAL, BACKLOG)
    _print("dim", HELP)
    for message in earlier:
        _show(home, message)
    session: PromptSession[str] = PromptSession(
        [("class:owner", "you   › ")], style=STYLE, bottom_toolbar=lambda: _state(home), refresh_interval=0.3
    )
    with patch_stdout():
        following = asyncio.create_task(_follow(home, earlier[-1].id if earlier else 0))
        try:
            while (line := (await session.prompt_async()).strip()) not in ("/quit", "/exit"):
                _act(home, line)
        finally:
            following.cancel()


def _act(home: Home, line: str) -> None:
    try:
        if line == "/help":
            _print("dim", HELP)
        elif line:
            local.say(home, line)
    except StrixError as error:
        _print("", str(error))


async def _follow(home: Home, seen: int) -> None:
    """A terminal cannot change what it has printed, so a card with new words is printed again."""
    shown = {card.subject: card for card in cards.changed_since(home, 0)}
    looked = clock.now()
    while True:
        since, looked = looked - 1, clock.now()
        for message in conversation.after(home, LOCAL, seen):
            seen = message.id
            if message.author == "strix":
                shown |= {card.subject: card for card in _show(home, message)}
        for card in cards.changed_since(home, since):
            if card.text and card.subject in shown and shown[card.subject].text != card.text:
                _write("strix", card.text)
                _show_buttons([card])
                shown[card.subject] = card
        await asyncio.sleep(0.1)


def _show(home: Home, message: Message) -> list[Card]:
    old = clock.now() - message.at > 60
    _write(message.author, message.text, f"  {local_time(message.at, home.zone()):%a %H:%M}" if old else "")
    carried = cards.of_post(home, message.post) if message.post else []
    _show_buttons(carried)
    return carried


def _show_buttons(carried: list[Card]) -> None:
    """Buttons are shown only if one card has any, since a typed label must name a single button."""
    offering = [[b.label for b in card.buttons if b.typed and b.style != "more"] for card in carried]
    if len(labels := [found for found in offering if found]) == 1:
        _print("dim", " " * 8 + " ".join(f"[{label}]" for label in labels[0]))


def _write(author: str, words: str, stamp: str = "") -> None:
    name = "strix › " if author == "strix" else "you   › "
    width = max(20, shutil.get_terminal_size().columns - len(name) - 1)
    # Links stay whole.
    wrap = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False).wrap
    lines = [part for line in printable(words).split("\n") for part in wrap(line) or [""]]
    text = ("\n" + " " * len(name)).join(lines)
    print_formatted_text(
        FormattedText([(f"class:{author}", name), ("", text), ("class:dim", stamp)]), style=STYLE
    )


def _print(style: str, text: str) -> None:
    print_formatted_text(FormattedText([(f"class:{style}", printable(text))]), style=STYLE)


def _state(home: Home) -> str:
    if not health.is_running(home):
        return (
            "Strix is not running; what you write is kept and unread. If it is urgent, do not wait for Strix."
        )
    if not (verdict := health.judge(home)).ok:
        return one_line(verdict.summary, 200)
    return next((run.detail or "thinking…" for run in runs.running(home, runs.CONVERSATION)), "")
