"""Which of a turn's messages a call comes from. After an outage, one turn can hold messages hours apart.

The model names the message. A call that names none goes through only if it can be read in one way.
"""

from collections.abc import Callable
from contextlib import suppress

from activities.tools.base import Call
from core import clock
from core.clock import dated
from core.errors import BadInput
from core.text import alike
from core.when import When
from core.when.capture import read_capture
from state.messaging.messages import Message
from state.reminders import actions, occurrences, reminders, timing, wording
from state.reminders.reminders import Reminder
from state.runs import conversation

SAME_TIME_SECONDS = 60  # the model may round a time that it worked out itself
NEXT_ONE = 0  # in place of the id of an occurrence that has yet to come


def seen(call: Call) -> list[Message]:
    said = [] if call.approved else conversation.of_run(call.home, call.run)
    return [message for message in said if message.step is not None]


def source(call: Call, message: int, when: str = "") -> Message | None:
    """The message that the call answers, if that is known."""
    said = seen(call)
    if message and said:
        named = [m for m in said if m.id == message]
        if not named:
            raise BadInput(f"Message {message} is not one of this turn's: {_ids(call, said)}.")
        return named[0]
    fitting = said if len(said) < 2 else [m for m in said if _states(call, m, when)]
    return fitting[0] if len(fitting) == 1 else None


def written(call: Call, when: str, *, message: int = 0) -> float:
    """When the request was made, which is what "in 2 hours" counts from."""
    if known := source(call, message, when):
        return known.at
    unclear = f"{when!r} is another time from each"
    return _only_reading(call, unclear, lambda m: _time(call, when, m.at), SAME_TIME_SECONDS)


def said_at(call: Call, message: int) -> float:
    """When they told of something that they did, which is its time unless they give another."""
    if known := source(call, message):
        return known.at
    return _only_reading(call, "they were written at different times", lambda m: m.at, 15 * 60)


def answered(call: Call, reminder: Reminder, action: str, when: str, message: int) -> float:
    """When the answer to a reminder was written, which says which occurrence it is about."""
    if (known := source(call, message)) or not seen(call):
        return known.at if known else clock.now()

    def reading(said: Message) -> int | None:
        occurrence = actions.meant(call.home, reminder, said.at, action)
        if occurrence and occurrence.status == "done":
            return None  # that would change nothing
        last = next((o for o in occurrences.latest(call.home, reminder.id) if o.due <= said.at), None)
        return occurrence.id if occurrence else None if last and last.status == "done" else NEXT_ONE

    at = _only_reading(call, "each is about another occurrence", reading, 1)
    return written(call, when) if when.strip() else at


def _only_reading(call: Call, unclear: str, read: Callable[[Message], float | None], apart: float) -> float:
    """When the last message with a reading was written. Readings that are `apart` or more are refused."""
    said = seen(call)
    readings = [(m, reading) for m in said if m.kind != "reaction" and (reading := read(m)) is not None]
    if any(abs(reading - readings[-1][1]) >= apart for _, reading in readings):
        raise BadInput(f"Pass `message` to say which one this answers, since {unclear}: {_ids(call, said)}.")
    return readings[-1][0].at if readings else said[-1].at if said else clock.now()


def _time(call: Call, when: str, at: float) -> float | None:
    with suppress(BadInput):
        return timing.read(call.home, when, at).when.first
    return None


def _states(call: Call, message: Message, when: str) -> bool:
    """Whether the message itself gives this very time."""
    zone = call.home.zone()
    wordings = (message.text, f"{message.text.rstrip('.! ')} to do it")  # it may not say what for
    readings = (reading for text in wordings for reading in read_capture(text, message.at, zone).readings)
    times = [thing.when.first for reading in readings for thing in reading if thing.when]
    given = _time(call, when, message.at)
    return given is not None and any(abs(own - given) < SAME_TIME_SECONDS for own in times)


def _ids(call: Call, said: list[Message]) -> str:
    return ", ".join(f"{m.id} ({dated(m.at, call.home.zone())})" for m in said[-10:])


def already_set(call: Call, text: str, due: When, origin: Message | None = None) -> Reminder | None:
    """The reminder that this call would double: one of this turn's, or one that code set for its messages."""
    made = [r for r in reminders.of_run(call.home, call.run) if not r.deadline]
    for reminder in made:
        if (
            reminder.run
            and reminder.status == "open"
            and reminder.text == text.strip()
            and _is_at(reminder, due, 1)
        ):
            return reminder
    by_code = [reminder for reminder in made if reminder.run is None]
    rescued = {reminder.message for reminder in by_code}
    # With another message in the turn, new words at the same time may be a second reminder.
    nothing_else = all(m.id in rescued for m in seen(call) if m.kind != "reaction")
    for reminder in sorted(by_code, key=lambda r: (r.text != text.strip(), not alike(r.text, text))):
        its_own = origin is not None and (origin.id == reminder.message or origin.kind == "edit")
        could_be_its, like_it = origin is None or its_own, alike(reminder.text, text)
        # Like words are not enough by themselves: "call Tim" may be another request than "call Tom".
        same_words = reminder.text.casefold() == text.strip().casefold() or (like_it and its_own)
        if _is_at(reminder, due, SAME_TIME_SECONDS) and (same_words or (nothing_else and could_be_its)):
            return reminder
        if like_it and could_be_its:
            raise BadInput(
                f"Code set this already: {wording.receipt(call.home, reminder.id)}. To change its time, use "
                "update_reminder with move. For a second reminder, pass its `message` or word it differently."
            )
    return None


def _is_at(reminder: Reminder, due: When, seconds: float) -> bool:
    return abs(reminder.when.first - due.first) < seconds and reminder.when.repeats == due.repeats
