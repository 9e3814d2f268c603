"""Cards as buttons and menus. All that a press needs is in its control, so they outlive any restart."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import discord
from discord import ButtonStyle, SelectOption, ui

from bot.discord.splitting import LIMIT, head, length
from core.messages import Button, Card
from state.messaging.cards import RECEIPT

MENU_SIZE, ROW_SIZE, MOST_ROWS = 25, 5, 5
VALUE_LIMIT = 94  # an id has 100, and starts with _BUTTON
NAME_LIMIT = 40
_BUTTON, _MENU, _NAME = "press:", "menu:", "name:"
FIRST_RELEASE = re.compile(r"strix:(done|snooze|drop|approve|deny):(\w*)")
Offer = tuple[Card, Button]


@dataclass(frozen=True)
class Press:
    subject: str  # of its card
    line: str  # the command, or a `mark` of one that is too long for a control


def draw(cards: Sequence[Card], *, as_menus: bool = False) -> ui.View | None:
    """A row of buttons for each card. Where those would not fit or be clear, a menu for each label lists them."""
    unique = {button.line: (card, button) for card in cards for button in card.buttons}
    offers = list(unique.values())
    if len(list(_buttons(offers))) > MOST_ROWS:  # the names do not fit, so the labels must say enough
        offers = [(replace(card, apart=False), button) for card, button in offers]
    labels = [button.label for card, button in offers if not card.apart]
    crowded = len({card.subject for card, _ in offers}) > MOST_ROWS - 1
    rows = _menus(offers) if as_menus or crowded or len(set(labels)) < len(labels) else _buttons(offers)
    view = ui.View(timeout=None)
    for number, row in zip(range(MOST_ROWS), rows, strict=False):
        for item in row:
            item.row = number
            view.add_item(item)
    view.stop()  # or discord.py would keep it in memory for ever, to route presses that `presses` handles
    return view if offers else None


def with_notes(text: str, cards: Sequence[Card], more: Sequence[str] = ()) -> str:
    """The words, and under them in small print what has become of each card."""
    more = [*dict.fromkeys([*(card.note for card in cards if card.subject.startswith(RECEIPT)), *more])]
    cards = [card for card in cards if not card.subject.startswith(RECEIPT)]
    noted: defaultdict[str, list[str]] = defaultdict(list)
    for card in cards:
        # Discord counts down by itself, so the message need not be edited each minute.
        if note := " ".join(
            filter(None, [card.note, f"Ends <t:{int(card.until)}:R>." if card.until else ""])
        ):
            noted[note].append(card.label)
    named = [f"{', '.join(labels)}: {note}" for note, labels in noted.items()] if len(cards) > 1 else noted
    for notes in ([*named, *more], [*noted, *more], noted):  # as much as there is room for
        lines = [f"-# {line}" for note in notes for line in note.splitlines() if line.strip()]
        if length(whole := "\n".join([text, *lines]).strip()) <= LIMIT:
            return whole
    return text


def without_notes(content: str) -> str:
    return re.sub(r"(?:\n-# .*)+\Z", "", content)


def pressed(data: dict[str, Any]) -> list[Press]:
    """What an interaction asks for."""
    name, values = data.get("custom_id", ""), data.get("values") or []
    if found := FIRST_RELEASE.match(name):  # its messages are still in the channel
        kind, when = "a" if found[1] in ("approve", "deny") else "o", "".join(values) if found[2] else ""
        subjects = [kind + number.removeprefix(kind) for number in ([found[2]] if found[2] else values)]
        return [Press(subject, f"{found[1]} {subject} {when}".strip()) for subject in subjects]
    if name.startswith(_BUTTON):
        return [Press(*name.removeprefix(_BUTTON).split(" ", 1))]
    return [Press(*value.split(" ", 1)) for value in values] if name.startswith(_MENU) else []


def subjects_on(message: discord.Message) -> list[str]:
    """The cards that a message still has controls for."""
    items = [item for row in message.components for item in getattr(row, "children", ())]
    data = [
        {
            "custom_id": item.custom_id or "",
            "values": [option.value for option in getattr(item, "options", ())],
        }
        for item in items
    ]
    return list(dict.fromkeys(press.subject for one in data for press in pressed(one)))


def mark(line: str) -> str:
    return f"#{hashlib.sha256(line.encode()).hexdigest()[:12]}"


def _value(card: Card, button: Button) -> str:
    whole = f"{card.subject} {button.line}"
    return whole if length(whole) <= VALUE_LIMIT else f"{card.subject} {mark(button.line)}"


def _buttons(offers: list[Offer]) -> Iterator[list[ui.Item[ui.View]]]:
    """A row for each card, and one menu for what is needed less often."""
    by_card: defaultdict[str, list[ui.Item[ui.View]]] = defaultdict(list)
    for card, button in (offer for offer in offers if offer[1].style != "more"):
        style = ButtonStyle.primary if button.style == "primary" else ButtonStyle.secondary
        name = _BUTTON + _value(card, button)
        if card.apart and not by_card[card.subject]:
            by_card[card.subject].append(_name_tag(card))
        by_card[card.subject].append(ui.Button(label=head(button.label, 80), style=style, custom_id=name))
    for row in by_card.values():
        yield from (row[start : start + ROW_SIZE] for start in range(0, len(row), ROW_SIZE))
    more = [
        (f"{button.label}: {card.label}" if card.apart else button.label, _value(card, button))
        for card, button in offers
        if button.style == "more"
    ]
    if more:
        yield [_menu(0, "More…", more, several=False)]


def _name_tag(card: Card) -> ui.Button[ui.View]:
    """Discord puts all controls under all the words, so a row starts with a button that only names its thing."""
    return ui.Button(
        label=head(card.label, NAME_LIMIT) or "…", disabled=True, custom_id=_NAME + mark(card.subject)
    )


def _menus(offers: list[Offer]) -> Iterator[list[ui.Item[ui.View]]]:
    """Labels that find no row of their own share the last."""
    labels = list(dict.fromkeys(button.label for _, button in offers if button.style != "more"))
    labels.sort(key=lambda label: label == "Undo")  # it comes and goes, and must not push the others about
    own = labels if len(labels) <= MOST_ROWS else labels[: MOST_ROWS - 1]
    for number, label in enumerate(own):
        options = [(card.label, _value(card, button)) for card, button in offers if button.label == label]
        yield [_menu(number, f"{label}…", options, several=True)]
    if rest := [
        (f"{b.label}: {card.label}", _value(card, b)) for card, b in offers if b.label in labels[len(own) :]
    ]:
        yield [_menu(len(own), "More…", rest, several=False)]


def _menu(number: int, title: str, choices: list[tuple[str, str]], *, several: bool) -> ui.Select[ui.View]:
    options = [
        SelectOption(label=head(label, 100) or "…", value=value) for label, value in choices[:MENU_SIZE]
    ]
    most = len(options) if several else 1
    return ui.Select(
        placeholder=head(title, 150), options=options, max_values=most, custom_id=f"{_MENU}{number}"
    )
