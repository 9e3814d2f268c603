"""A list comes up with a reminder whose words are "List: NAME", so it can hang on a time, a cue or an event."""

from core.text import one_line
from state.home import Home
from state.lists import list_cards, lists
from state.lists.lists import NamedList
from state.reminders import reminders
from state.reminders.reminders import Reminder

PREFIX = "List: "
MOST_REMINDERS = 50


def words_for(named: NamedList) -> str:
    return PREFIX + named.title


def list_of(home: Home, words: str) -> NamedList | None:
    return lists.pick(lists.every(home), words.removeprefix(PREFIX)) if words.startswith(PREFIX) else None


def reminders_of(home: Home, named: NamedList) -> list[Reminder]:
    found = reminders.with_words(home, words_for(named), MOST_REMINDERS)
    return [one for one in found if one.status == "open" and one.text == words_for(named)]


def enclose(home: Home, reminder: Reminder) -> tuple[str, str] | None:
    named = list_of(home, reminder.text)
    if named is None:
        return None
    texts = ", ".join(item.text for item in lists.unticked(home, named))
    return one_line(texts, 400) or list_cards.left(named), list_cards.show(home, named, alone=False)
