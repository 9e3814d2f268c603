"""Open reminders, with each repeat's last answer, so that "did I take it?" needs no further call."""

from core.clock import dated
from core.text import one_line, titled
from state.home import Home
from state.reminders import anchors, cues, occurrences, open_reminders, reminders, rules, wording
from state.reminders.open_reminders import Open, Scope

WAITING, COMING, OTHERS = 20, 8, 10


def of_reminders(home: Home, said: str) -> str:
    waiting = _listed(home, "Reminders that came due and have no answer", "waiting", WAITING)
    return "\n\n".join(filter(None, [waiting, _listed(home, "Next reminders", "coming", COMING)]))


def of_rules(home: Home, said: str) -> str:
    lines = [f"{rule.name} {rule.phrase}: {one_line(rule.text, 60)}" for rule in rules.listing(home)]
    return titled("Rules for events (update_reminder can drop one)", lines[:OTHERS], len(lines) - OTHERS)


def of_cues(home: Home, said: str) -> str:
    names = list(cues.waiting(home))
    title = "Cues that reminders wait for (when they say that one has happened, call give_cue)"
    return titled(title, names[:OTHERS], len(names) - OTHERS)


def _listed(home: Home, title: str, scope: Scope, limit: int) -> str:
    found = open_reminders.find(home, scope, limit=limit)
    total = open_reminders.count(home, scope) if len(found) == limit else len(found)
    return titled(title, [line(home, item) for item in found], total - len(found), "find_reminders")


def line(home: Home, item: Open) -> str:
    zone, reminder = home.zone(), reminders.get(home, item.id)
    facts = [
        f"o{item.occurrence} due {dated(item.at, zone)}: NOT ANSWERED"
        if item.is_waiting
        else f"due {dated(item.at, zone)}",
        item.status not in ("sent", "waiting", "scheduled") and item.status,
        item.deadline and f"lead of r{item.deadline}",
        item.phrase,
        item.important and "important",
        anchors.describe(home, item.id),
        *wording.manner_of(reminder),
        item.repeats and not item.deadline and _last_answer(home, item),
    ]
    return f"{item.name} {one_line(item.text, 160)} ({', '.join(fact for fact in facts if fact)})"


def _last_answer(home: Home, item: Open) -> str:
    zone = home.zone()
    last = next((o for o in occurrences.latest(home, item.id, 3) if not o.is_live), None)
    if last is None:
        return ""
    at = f" at {dated(last.answered_at, zone)}" if last.answered_at else ""
    which = "the one before" if item.is_waiting else "last"
    return f"{which}: {last.name} due {dated(last.due, zone)}, {last.status}{at}"
