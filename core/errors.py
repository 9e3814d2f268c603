"""Errors whose text is written for the person or the model: the cause, then the fix."""


class StrixError(Exception):
    """Something could not be done. Commands exit with 1."""


class BadInput(StrixError):
    """What was asked for is wrong or unclear. Commands exit with 2."""


class Advice(Exception):
    """For `strix doctor`: Strix works, but with less than it could."""


class StaleWrite(StrixError):
    """The file or block changed after it was read."""


class Unreachable(StrixError):
    """A channel cannot be reached just now; the post waits and is tried again."""


class Undeliverable(StrixError):
    """A channel refused a post for good."""


def refuse_unused(action: str, advice: str, /, **arguments: object) -> None:
    """For arguments that `action` would ignore: whoever gave one would believe that it was used."""
    if given := [name for name, value in arguments.items() if value]:
        raise BadInput(f"Nothing was changed: {action} takes no {', '.join(given)}. {advice}")
