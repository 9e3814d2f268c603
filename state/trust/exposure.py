"""An exposed home is one that outside words have entered, and where they may since have been copied anywhere."""

from typing import Literal

from state.home import Home

Cause = Literal["turn", "message", "calendar", "watch", "mailbox", "import"]


def expose(home: Home, cause: Cause) -> None:
    """Marks the home as exposed, for good. A turn or message that holds outside words does this by itself."""
    home.ledger.insert("exposures", cause=cause)


def is_guarded(home: Home) -> bool:
    """Whether even a turn that has read nothing from outside must ask for what lasts or leaves."""
    return home.settings.guard_later_turns and home.ledger.one("SELECT 1 FROM exposures") is not None


def note_clean_step(home: Home, run: str, step: int) -> None:
    """The model wrote this step before it could have seen any outside words."""
    home.ledger.insert("clean_steps", run=run, step=step)


def is_clean_step(home: Home, run: str, step: int) -> bool:
    return home.ledger.value("SELECT step FROM clean_steps WHERE run = ?", run) == step


def prune_run(home: Home, run: str) -> None:
    home.ledger.execute("DELETE FROM clean_steps WHERE run = ?", run)
