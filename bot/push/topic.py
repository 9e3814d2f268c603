"""The address of an ntfy topic. Whoever knows it can read the reminders, so no error repeats it."""

import hashlib
import re
from dataclasses import dataclass, field

from core.errors import BadInput
from core.settings import Settings

GUESSABLE = 16  # a name shorter than this
_ADDRESS = re.compile(r"(https?://[^\s/@?#]+(?:/[^\s/?#]+)*)/([-_A-Za-z0-9]{1,64})/?")


@dataclass(frozen=True)
class Topic:
    server: str
    name: str = field(repr=False)
    token: str = field(default="", repr=False)

    @classmethod
    def of(cls, settings: Settings) -> "Topic":
        if not (found := _ADDRESS.fullmatch(settings.ntfy_url.strip())):
            raise BadInput(
                "STRIX_NTFY_URL must be a topic's full address, such as https://ntfy.sh/NAME, where NAME has "
                "up to 64 letters, digits, - and _. A password does not go in it: use NTFY_TOKEN."
            )
        if not re.fullmatch(r"[!-~]*", settings.ntfy_token):
            raise BadInput("NTFY_TOKEN holds a character that no token has. Copy it again.")
        return cls(found[1], found[2], settings.ntfy_token)

    @property
    def url(self) -> str:
        return f"{self.server}/{self.name}"

    @property
    def replies(self) -> "Topic":
        """Where buttons and the phone's automations post."""
        return Topic(self.server, f"{self.name[:58]}-reply", self.token)

    @property
    def fingerprint(self) -> str:
        """Stands for it in the ledger, which is backed up."""
        return hashlib.sha256(self.url.encode()).hexdigest()[:16]

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}
