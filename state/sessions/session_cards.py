"""A session's one message, as it stands now."""

from core import clock
from core.messages import Button
from state.home import Home
from state.messaging import cards
from state.sessions.sessions import Session
from state.tasks import task_cards, tasks

STRAY = "To park a thought, type “task:” and the thought."
NOTED = 5
OVERRUN = 11 * 60


def show(home: Home, session: Session) -> str:
    """Draws it, and returns its words."""
    lines, buttons = _focus(home, session) if session.kind == "focus" else _routine(home, session)
    counting = session.status in ("running", "resting") and session.timed
    text, until = "\n".join(lines), session.ends_at if counting else None
    cards.show(home, session.name, session.title, [] if session.is_over else buttons, text=text, until=until)
    return text


def _focus(home: Home, session: Session) -> tuple[list[str], list[Button]]:
    name, task = session.name, tasks.lookup(home, session.task)
    done, stop = Button("Done", f"done {name}", "primary"), Button("Stop", f"stop {name}")
    more, end = Button("Ten more minutes", f"more {name}"), hour(home, session.ends_at)
    title, cut = session.title, f"for “{session.leave_for}”" if session.leave_by else ""
    match session.status:
        case "running":
            lines = [f"🎯 {title}, until {end}" + (f", when you stop {cut}." if cut else ".")]
            lines += task_cards.first_step(task) if task else []
            step = [Button("Step done", f"step {task.name}")] if task and task.steps else []
            buttons = [done, *step, *([] if cut else [more]), stop, *_shift(home, session)]
            return [*lines, *(_noted(home, session) or [STRAY])], buttons
        case "ringing" if cut:
            lines, buttons = [f"⏱ Time to stop {cut}. {title} will keep."], [done, stop]
        case "ringing":
            lines = [f"⏱ Time is up: {title}"]
            buttons = [done, more, Button("Break", f"break {name}"), stop, *_shift(home, session)]
        case "resting" | "rested":
            again = Button("Another round", f"more {name} {session.seconds:.0f}s")
            first = f"☕ Break until {end}." if session.status == "resting" else "☕ The break is over."
            lines, buttons = [f"{first} {title} is here when you want it."], [again, done, stop]
        case "done":
            lines, buttons = [f"✅ Done: {task.label if task else title}"], []
        case _:
            kept = " It stays on your list." if task and not task.is_closed else ""
            lines, buttons = [f"Focus ended: {title}.{kept}"], []
    return lines + _noted(home, session), buttons


def _shift(home: Home, session: Session) -> list[Button]:
    """Offered when the session runs into the slot of another task, or will with ten minutes more."""
    end = (session.ends_at or 0) + (OVERRUN if session.status == "ringing" else 0)
    in_the_way = any(task.id != session.task for task in tasks.slotted(home, session.started, end))
    return [Button("Shift the rest", "replan")] if in_the_way else []


def _noted(home: Home, session: Session) -> list[str]:
    """While they work it is only a number, so that the thoughts stay out of sight."""
    noted = tasks.noted_in(home, session.id)
    if noted and session.status == "running":
        return [f"📝 {len(noted)} on your list for later."]
    more = f", and {len(noted) - NOTED} more" if len(noted) > NOTED else ""
    return [f"📝 On your list: {', '.join(task.label for task in noted[:NOTED])}{more}"] if noted else []


def _routine(home: Home, session: Session) -> tuple[list[str], list[Button]]:
    name, title = session.name, session.title[:1].upper() + session.title[1:]
    if session.is_over:
        return [
            f"✅ {title}: that was the last step." if session.status == "done" else f"{title}: ended."
        ], []
    step = session.steps_left[0]
    length = f" ({clock.span(step.seconds)})" if step.seconds else ""
    lines = [f"🧭 {title}, step {session.position + 1} of {session.step_count}: {step.text}{length}"]
    buttons = [Button("Next", f"next {name} {session.position + 1}", "primary")]
    buttons += [Button("Skip", f"skip {name} {session.position + 1}"), Button("Stop", f"stop {name}")]
    buttons += [Button("Back", f"back {name}", "more")] if session.position else []
    return lines + _fit(home, session), buttons


def _fit(home: Home, session: Session) -> list[str]:
    by = hour(home, session.leave_by)
    if session.leave_by is None:
        return []
    if session.status == "ringing":
        return [f"It is {by}, time to go. Take what you need; the rest can wait."]
    if session.check_at:
        return [f"The rest fits before {by}."]
    return [f"The rest may not all fit before {by}. It is fine to skip what can wait."]


def hour(home: Home, instant: float | None) -> str:
    return f"{clock.local(instant, home.zone()):%H:%M}" if instant else ""
