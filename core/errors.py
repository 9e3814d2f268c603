"""Errors whose text is written for the person or the model: the cause, then the fix."""


class StrixError(Exception):
    """Something could not be done. Commands exit with 1.

    `hint` is a sentence that names, in backticks, a command to type. A surface where nothing is typed shows
    `plain`. `listed_by` is the terminal's command that lists what the person could have named.
    """

    def __init__(self, *args: object, hint: str = "", listed_by: str = "") -> None:
        super().__init__(*args)
        self.plain, self.hint, self.listed_by = super().__str__(), hint, listed_by

    def __str__(self) -> str:
        return f"{self.plain} {self.hint}" if self.hint else self.plain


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
