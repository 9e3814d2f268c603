"""Undo, and asking for quiet."""

from typing import Annotated, Literal

from core.errors import BadInput
from core.quiet import QuietHours
from core.text import one_line
from state import kinds
from state.changes import history, undo
from state.commands import Arg, Reply, Request, command
from state.home import Home
from state.messaging import attention, cards, messages, outbox, posts, push_consent, tone

LISTED = 3


@command("undo", about="Take back the last change", words=r"(?:oops,? )?undo(?: that| it)?")
def take_back(
    request: Request, id: Annotated[str, Arg("A reminder, task or job, for its own last change")] = ""
) -> Reply | None:
    """Take back the last change, or the last change to one reminder, task or job."""
    home, changes = request.home, undo.find(request.home, id)
    if request.by == "word" and not id and _wrote_to_agent(home, changes[0].at if changes else 0):
        return None  # it may be about what came of that
    if not changes:
        raise BadInput(f"There is nothing to undo for {one_line(id)}." if id else "There is nothing to undo.")
    if changes[0].about == undo.IMPORT and kinds.of(id):
        hint = f"`undo {changes[0].name}` takes back all of the import, and `drop {id}` only this."
        raise BadInput("That came with an import, and has not changed since.", hint=hint)
    before = {change.about: _described(home, change.about) for change in changes[:LISTED]}
    differences = undo.take_back(home, changes)
    after = {id: _described(home, id) for id in before}
    as_now = [f"It is now: {words}" for id, words in after.items() if words and before[id] not in ("", words)]
    for change in changes:
        history.note(home, change.about, "Undone.")
    _close_buttons(home, changes[0], " ".join(["Undone.", *as_now]))
    texts = [change.text for change in reversed(changes)]
    said = f"Undone: {' '.join(texts)}" if len(texts) <= LISTED else f"Undone: all {len(texts)} changes."
    about = changes[0].about if len(changes) == 1 else ""
    return Reply("\n".join([said, *as_now, *differences]), shown=not differences, about=about)


def _described(home: Home, id: str) -> str:
    """Empty for what is no thing, or is gone."""
    kind, number = kinds.of(id) or (None, 0)
    if not (kind and kind.get):
        return ""
    try:
        return kind.describe(home, number) if kind.describe else kind.get(home, number).label
    except BadInput:
        return ""


def _close_buttons(home: Home, undone: undo.Change, note: str) -> None:
    for change in undo.same_step(home, undone.id):
        card = cards.get(home, change.name)
        if card and card.buttons and not undo.find(home, card.buttons[0].line.removeprefix("undo ")):
            for offering in (card, *cards.receipts_offering(home, card.buttons[0].line)):
                cards.show(home, offering.subject, offering.label, note=note)


def _wrote_to_agent(home: Home, since: float) -> bool:
    last = messages.last_to_agent(home)
    return bool(messages.oldest_waiting(home) or (last and last.at > since))


@command(
    "quiet",
    about="Hold all but important reminders for a while",
    words=r"quiet (?P<until>off|(?:until|till|for|daily) .+)",
)
def quiet(
    request: Request,
    until: Annotated[str, Arg("4pm, 2h, tomorrow, off, or daily 19:30-20:30 (1 hour)")] = "1h",
) -> Reply | None:
    """Hold all but important reminders until a time such as 4pm or 2h; `off` ends that.

    `daily 19:30-20:30` adds a window to each day's quiet hours, and `daily off` takes those away.
    """
    word, _, windows = until.strip().partition(" ")
    try:
        if word.lower() == "daily":
            return _quiet_daily(request.home, windows)
        return Reply(outbox.be_quiet(request.home, until, request.at), about="quiet")
    except BadInput:
        if request.by == "word":  # "quiet until the kids are in bed" needs the agent
            return None
        raise


@command("emojis", words=r"emojis (?P<wanted>on|off)")
def emojis(request: Request, wanted: Annotated[bool, Arg("on or off")]) -> Reply:
    """Say whether reminders and Strix's other messages may have emojis."""
    tone.set_emojis(request.home, wanted)
    return Reply("Emojis are back on." if wanted else "No more emojis, in reminders too.", about="emojis")


@command("standby", final=True, consents=True)
def agree_to_standby(
    request: Request, which: Annotated[Literal["all", "important"], Arg("all or important")]
) -> Reply:
    """Answer whether all reminders may go to the push server. The `push` and `standby` settings win over it."""
    said = "All reminders go to ntfy." if which == "all" else "Only important ones ring while Strix is off."
    push_consent.settle(request.home, which == "all", said)
    return Reply(said, shown=True)


def _quiet_daily(home: Home, windows: str) -> Reply:
    """Adds to the windows that they have named before."""
    try:
        hours = QuietHours.parse(windows)
        if hours and (earlier := attention.daily_quiet(home)):
            hours = QuietHours.parse(", ".join(dict.fromkeys(f"{earlier}, {hours}".split(", "))))
    except ValueError as error:
        raise BadInput(f"For daily quiet, {error}.") from None
    attention.set_daily_quiet(home, hours)
    posts.compose(home)
    said = (
        f"Nudges and unasked messages wait each day: {hours}."
        if hours
        else "Your daily quiet windows are off."
    )
    usual = f" Quiet hours, {home.settings.quiet_hours}, stay." if home.settings.quiet_hours else ""
    return Reply(said + usual)
