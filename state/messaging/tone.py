"""The person's wish for no emojis. Code words its messages with them, and they are taken off on the way out."""

from dataclasses import replace

from core.messages import Post
from state.changes import undo
from state.home import Home

IN_PLACE_OF_A_REACTION = "Noted."
# Code's emoji heads a line, after any bullet or time. One inside the person's own words may carry their meaning.
_HEADING_EMOJI = r"(?m)^([-\d: ]*)\p{Extended_Pictographic}\uFE0F? (?=\S)"


def wants_emojis(home: Home) -> bool:
    return home.ledger.get("emojis", True)


def set_emojis(home: Home, wanted: bool) -> None:
    undo.keep(home, "tone", 0, {"emojis": wants_emojis(home)})
    home.ledger.put("emojis", wanted)


def of_text(home: Home, text: str) -> str:
    if text.isascii() or wants_emojis(home):
        return text
    import regex  # only it knows which characters are emojis, and few homes need it

    return regex.sub(_HEADING_EMOJI, r"\1", text)


def of_post(home: Home, post: Post) -> Post:
    if wants_emojis(home):
        return post
    if post.emoji:
        return replace(post, text=IN_PLACE_OF_A_REACTION, emoji=None, react_to=None)
    cards = [replace(card, text=of_text(home, card.text)) for card in post.cards]
    return replace(post, text=of_text(home, post.text), cards=cards)
