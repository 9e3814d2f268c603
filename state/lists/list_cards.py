"""A list as a card: each item is a button that ticks it, or unticks it."""

from core import clock
from core.messages import Button, Card
from core.text import one_line
from state.home import Home
from state.lists import lists
from state.lists.lists import Item, NamedList
from state.messaging import cards

BUTTONS = 15  # three rows on Discord, which leaves room for a reminder's own
SHOWN = 35  # those past the buttons are in a menu
JUST_TICKED_SECONDS = 12 * 3600  # so long a ticked item keeps its place, and no button moves under a finger


def draw(home: Home, named: NamedList) -> Card:
    if named.status != "open":
        return Card(named.name, named.title, text=f"The list {named.title} is deleted.")
    since = clock.now() - JUST_TICKED_SECONDS
    items = [item for item in lists.items(home, named) if item.status == "open" or item.touched > since]
    if len(items) > SHOWN:
        items = [item for item in items if item.status == "open"]
    lines = [f"{_box(item)} {one_line(item.text, 45)}" for item in items[:SHOWN]]
    if len(items) > SHOWN:
        lines.append(f"…and {len(items) - SHOWN} more, which move up as you tick.")
    buttons = tuple(_button(item, place) for place, item in enumerate(items[:SHOWN]))
    return Card(named.name, named.title, buttons, text="\n".join([heading(named), *lines]))


def heading(named: NamedList) -> str:
    return f"{named.title}: {left(named)}"


def left(named: NamedList) -> str:
    return f"{named.unticked} left" if named.unticked else "nothing left"


def show(home: Home, named: NamedList, *, alone: bool) -> str:
    """Returns the subject. A card that is not `alone` on its post has only the buttons, since its text would take
    the place of the other words there, such as a reminder's."""
    card = draw(home, named)
    subject = _subject(named.id, alone)
    cards.show(home, subject, card.label, card.buttons, text=card.text if alone else "")
    return subject


def refresh(home: Home, number: int) -> None:
    for alone in (True, False):
        if cards.get(home, _subject(number, alone)):
            show(home, lists.get(home, number), alone=alone)


def _subject(number: int, alone: bool) -> str:
    return f"list:{number}" if alone else f"items:{number}"


def _box(item: Item) -> str:
    return "☐" if item.status == "open" else "✓"


def _button(item: Item, place: int) -> Button:
    line = f"done {item.name}" if item.status == "open" else f"keep {item.name}"
    style = "plain" if place < BUTTONS else "more"
    return Button(f"{_box(item)} {one_line(item.text, 70)}", line, style, typed=False)
