"""What starts by itself (the plan, the review and routines) as a kind."""

from core.text import one_line, titled
from state import kinds
from state.day import fresh_start, schedules, zone_changes
from state.home import Home


def _prompt(home: Home, said: str) -> str:
    lines = [one_line(f"{s.title} comes {s.when.phrase}", 100) for s in schedules.listing(home)[:6]]
    return titled("What starts by itself", lines)


kinds.register(
    kinds.Kind(
        "day schedule",
        table="day_schedules",
        status="iif(rule = '', '', 'open')",
        restore=schedules.restore,
        prompt=_prompt,
        place=27,
    )
)
kinds.register(
    kinds.Kind(
        "trip",
        restore=zone_changes.restore,
        prompt=lambda home, said: titled("Trips", zone_changes.describe(home)),
        place=28,
    )
)
kinds.register(kinds.Kind("fresh start", restore=fresh_start.restore))
