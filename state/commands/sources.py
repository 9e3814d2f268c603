"""The agenda, watches (w3), rules for events (c2) and cues."""

from core.text import one_line
from state.commands.base import Reply, Request, command
from state.day import events
from state.sources import agenda, calendars, cues, rules, watches

MOST_EVENTS = 30
_CUE = r"(?:cue|i['’]?m(?: at)?|i am(?: at)?) (?P<name>\w[\w -]{0,39})"


@command(
    "agenda",
    about="Your calendar for a week",
    hints={"day": "The first day (today)"},
    words="agenda",
    reads=True,
)
def show_agenda(request: Request, day: str = "") -> Reply:
    home = request.home
    start, end = agenda.span(home, day, 7)
    lines = agenda.lines(home, events.between(home, start, end), start, MOST_EVENTS) or ["No events."]
    far = (
        []
        if calendars.holds(start, end)
        else ["That is far from today, and only `strix agenda` shows it whole."]
    )
    return Reply("\n".join([*lines, *far, *agenda.caveats(home)]))


@command("watches", about="Pages that are being watched", words="watches", reads=True)
def show_watches(request: Request) -> Reply:
    lines = [f"{watch.name} {watches.line(request.home, watch)}" for watch in watches.listing(request.home)]
    return Reply("\n".join(lines) or "Nothing is being watched.")


@command("cue", about="Say that something happened", hints={"name": "Such as home"}, words=_CUE)
def cue(request: Request, name: str) -> Reply | None:
    """Typed words are a cue only if a reminder waits for exactly that one. Any others are for the agent."""
    if request.by == "word" and not cues.is_awaited(request.home, name):
        return None
    return Reply(cues.give(request.home, name), react="👍")  # the ring is the answer


@command("watch")
def watch(request: Request, *, wish: watches.Wish) -> Reply:
    added = watches.add(request.home, wish)
    return Reply(watches.receipt(request.home, added), about=added.name)


@command("drop", ids="w")
def drop_watch(request: Request, id: str) -> Reply:
    watch = watches.get(request.home, id)
    watches.remove(request.home, watch.id)
    return Reply(f"No longer watching <{watch.url}> ({watch.name}).", gist="Ended {} watches.")


@command("drop", ids="c")
def drop_rule(request: Request, id: str) -> Reply:
    rule = rules.get(request.home, id)
    rules.remove(request.home, rule)
    return Reply(f"Dropped rule {rule.name}, {rule.phrase}: {one_line(rule.text)}")
