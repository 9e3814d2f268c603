"""The session as a kind."""

from state import kinds
from state.kinds.discovery import late
from state.sessions import sessions

kinds.register(
    kinds.Kind(
        "session",
        letter="s",
        get=sessions.get,
        table="day_sessions",
        text=("title", "steps"),
        status=f"iif(status IN {sessions.OVER}, status, 'open')",
        restore=late("state.sessions.session_changes:restore"),
        prompt=late("state.sessions.prompt:section"),
        place=26,
    )
)
