"""What starts by itself (the plan, the review and routines) as a kind."""

from core.text import one_line, titled
from state import kinds
from state.home import Home
from state.kinds.discovery import late


def _prompt(home: Home, said: str) -> str:
    from state.day import schedules

    lines = [one_line(f"{s.title} comes {s.when.phrase}", 100) for s in schedules.listing(home)[:6]]
    return titled("What starts by itself", lines)


def _trips(home: Home, said: str) -> str:
    from state.day import zone_changes

    return titled("Trips", zone_changes.describe(home))


kinds.register(
    kinds.Kind(
        "day schedule",
        table="day_schedules",
        status="iif(rule = '', '', 'open')",
        restore=late("state.day.schedules:restore"),
        prompt=_prompt,
        place=27,
    )
)
kinds.register(
    kinds.Kind(
        "trip",
        restore=late("state.day.zone_changes:restore"),
        prompt=_trips,
        place=28,
    )
)
kinds.register(kinds.Kind("fresh start", restore=late("state.day.fresh_start:restore")))
