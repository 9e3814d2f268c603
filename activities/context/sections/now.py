"""The time, and what woke the agent. It comes last."""

from core import clock
from core.clock import dated, local, span
from core.text import titled
from state.home import Home
from state.messaging import attention, channels, messages, presence, tone
from state.runs.runs import Run

ORDER = 100
AWAY_SECONDS = 2 * 86_400


def section(home: Home, run: Run) -> str:
    now, zone = clock.now(), home.zone()
    lines = [f"It is {local(now, zone):%A %Y-%m-%d %H:%M} in {zone.key}."]
    if hours := home.settings.quiet_hours:
        lines.append(f"Quiet hours are {hours}: nudges and unasked messages wait, but reminders ring.")
    if not tone.wants_emojis(home):
        lines.append("They want no emojis, so use none, and no reactions.")
    if (quiet := attention.quiet_until(home)) > now:
        lines.append(f"They asked for quiet until {dated(quiet, zone)}.")
    if daily := attention.daily_quiet(home):
        lines.append(f"They asked for quiet each day at {daily}.")
    last = messages.last_from_owner(home, besides_run=run.id)
    if last and now - last.at > AWAY_SECONDS:
        lines.append(f"Before this they were away for {span(now - last.at)}.")
    if not run.chatting:
        lines += [f"{run.rules.woken_by} They see only what you send with a tool.", "", run.prompt]
    elif not channels.is_private(home, run.channel):
        lines.append("This is a server channel: others may read what you send, so keep private things out.")
    elif presence.is_owed_welcome(home):
        lines.append("Call `welcome_back` beside your reply, unless what they write is urgent or painful.")
    return titled("Now", lines)
