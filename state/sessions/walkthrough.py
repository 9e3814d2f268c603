"""A routine under way: one step at a time, and whether the rest fits before the time to leave."""

import json
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from core import clock
from core.errors import BadInput
from core.text import one_line
from core.when import parse_until
from state.changes import history
from state.home import Home
from state.messaging import outbox
from state.sessions import leaving, session_changes
from state.sessions.routines import Routine, Step
from state.sessions.sessions import Duty, Session
from state.tasks import pace
from state.trackers import steps as logged_steps

WENT_ON = "Went on"
USUAL_STEP = 120  # seconds, for a step that names no length
SLACK = 2 * 3600  # a time to leave that is this far past the last step is for another occasion
PATIENCE = 2 * 3600  # how long a step waits for Next, past its own length


def start(
    home: Home, routine: Routine, channel: str, leave_by: float | None = None, present: bool = True
) -> Session:
    """Unless they are `present`, as when a schedule starts it, the first step is not timed."""
    steps = [_with_tracker(home, step) for step in routine.steps]
    leave = {"leave_by": leave_by} if leave_by else _usual_leaving(home, routine)
    stored = json.dumps([asdict(step) for step in steps], ensure_ascii=False)
    about = {"kind": "routine", "title": routine.name, "channel": channel, "steps": stored, "timed": present}
    note = f"Began with step 1 of {len(steps)}: {one_line(steps[0].text)}."
    return session_changes.begin(home, note, **about, **leave, **_timers(home, steps, leave.get("leave_by")))


def _with_tracker(home: Home, step: Step) -> Step:
    text, tracker = logged_steps.named_in(home, home.settings.redact(step.text))
    return Step(text, step.seconds, tracker.id if tracker else None)


def go_on(home: Home, session: Session, skipped: bool = False) -> Session:
    step, *rest = session.steps_left
    if step.seconds and session.timed and not skipped:
        took = clock.now() - session.step_started
        pace.record(home, "step", f"{session.name}/{session.position}", step.seconds, took)
    if step.tracker and not skipped and (said := logged_steps.log(home, step.tracker, session.started)):
        outbox.send(home, f"step/{session.name}/{session.position}", session.channel, "receipt", said)
    how = "skipped" if skipped else "done"
    history.note(home, session.name, f"Step {session.position + 1} {how}: {one_line(step.text)}.")
    if not rest:
        return session_changes.end(home, session, "done")
    return _move(home, session, 1, WENT_ON)


def go_back(home: Home, session: Session) -> Session:
    return _move(home, session, -1, "Went back") if session.position else session


def duty(home: Home, session: Session) -> Duty:
    lapse = Duty((session.ends_at or session.step_started) + PATIENCE, "let_lapse", "Waits for Next until")
    leave_by = session.leave_by
    if session.status == "ringing" or leave_by is None or clock.now() > lapse.at:
        return lapse
    if session.check_at and session.check_at < leave_by:
        next_duty = Duty(session.check_at, "note_tight", "The rest fits until")
    else:
        next_duty = Duty(leave_by, "time_to_go", "Time to go at")
    return min(next_duty, lapse, key=lambda duty: duty.at)


def note_tight(home: Home, session: Session) -> None:
    """Says that time is tight by editing the message, with no sound, since they are busy with the step."""
    session_changes.change(home, session, "The rest may no longer fit.", check_at=None)


def time_to_go(home: Home, session: Session) -> None:
    ringing = session_changes.change(home, session, "Time to go.", status="ringing", check_at=None)
    if not session.leave_rings and clock.now() < (session.leave_by or 0) + 1800:
        session_changes.ring(home, ringing)


def _move(home: Home, session: Session, by: int, how: str) -> Session:
    position = session.position + by
    steps = session.all_steps[position:]
    note = f"{how} to step {position + 1} of {session.step_count}: {one_line(steps[0].text)}."
    timers = _timers(home, steps, session.leave_by)
    return session_changes.change(
        home, session, note, position=position, step_started=clock.now(), timed=by > 0, **timers
    )


def _timers(home: Home, steps: list[Step], leave_by: float | None) -> dict[str, float | None]:
    """The rest fits until `check_at`, by their own pace. It is None if it does not fit now."""
    now, first = clock.now(), steps[0].seconds
    fits = leave_by and now + _likely(home, steps) <= leave_by
    return {
        "ends_at": now + first if first else None,
        "check_at": leave_by - _likely(home, steps[1:]) if leave_by and fits else None,
    }


def _likely(home: Home, steps: list[Step]) -> float:
    return sum(step.seconds or USUAL_STEP for step in steps) * pace.ratio(home, "step")


def _usual_leaving(home: Home, routine: Routine) -> dict[str, Any]:
    """The file's time or the next appointment, whichever is first, if it is near enough to matter."""
    now = clock.now()
    stops = list(filter(None, [leaving.next_stop(home, now)]))
    with suppress(BadInput):  # a time that has passed today
        stops += (
            [leaving.Stop(parse_until(routine.leave_by, now, home.zone()), "")] if routine.leave_by else []
        )
    stop = min(stops, key=lambda stop: stop.at, default=None)
    if stop is None or stop.at > now + _likely(home, routine.steps) + SLACK:
        return {}
    return {"leave_by": stop.at, "leave_for": stop.what, "leave_rings": stop.rings}
