"""Every setting: its name, default and meaning, in a file for each area. The reference page is generated from them."""

import re
from dataclasses import dataclass, fields
from functools import cached_property

from core.settings.attention import AttentionSettings
from core.settings.channels import ChannelSettings
from core.settings.day import DaySettings
from core.settings.host import HostSettings
from core.settings.memory import MemorySettings
from core.settings.model import ModelSettings
from core.settings.sources import SourceSettings
from core.settings.tools import ToolSettings
from core.settings.web import WebSettings
from core.text import storable

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|_HEADERS$")
_SHORTEST_SECRET = 8  # a shorter placeholder, such as "none", would blot out ordinary words


@dataclass(frozen=True)
class Settings(  # a dataclass takes the fields of its last base first
    ToolSettings,
    MemorySettings,
    SourceSettings,
    DaySettings,
    AttentionSettings,
    WebSettings,
    ChannelSettings,
    ModelSettings,
    HostSettings,
):
    problems: tuple[str, ...] = ()  # not a setting: what was wrong with any source

    @property
    def embeds_temporal(self) -> bool:
        return not (self.environ.get("TEMPORAL_ADDRESS") or self.environ.get("TEMPORAL_PROFILE"))

    @cached_property
    def secrets(self) -> tuple[str, ...]:
        """Longest first, so that no secret survives as the rest of another."""
        values = {value for name, value in self.environ.items() if _is_secret(name, value)}
        values |= {getattr(self, f.name) for f in fields(self) if f.metadata.get("secret")}
        values |= set(re.findall(r"://[^/@\s]*?([^/@:\s]+)@", f"{self.git_remote} {self.repo}"))
        values |= set(re.findall(r"/([\w-]{16,})/?$", self.ntfy_url))  # the topic alone opens it too
        return tuple(sorted((v for v in values if len(v) >= _SHORTEST_SECRET), key=len, reverse=True))

    def redact(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, "[secret]")
        return text

    def clean(self, text: str) -> str:
        """The text as the ledger may keep it: valid Unicode, with no secret."""
        return self.redact(storable(text))

    def clean_line(self, text: str) -> str:
        return " ".join(self.clean(text).split())


def _is_secret(name: str, value: str) -> bool:
    # A plain word or number under such a name is an option (PYTHON_KEYRING_BACKEND, MAX_TOKENS).
    plain = value.isdigit() or value.startswith(("/", "keyring.")) or (value.isalpha() and value.islower())
    return bool(_SECRET_NAME.search(name)) and not plain
