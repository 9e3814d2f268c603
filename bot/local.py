"""The local channel, as the terminal and HTTP share it."""

import re
import secrets
import time

from bot import intake
from core import clock, tracing
from core.errors import BadInput
from core.messages import LOCAL, Incoming
from core.text import storable
from state.files.atomic import version_of
from state.home import Home
from state.runs import runs

MAX_PROMPT = 100_000


def say(home: Home, text: str, id: str | None = None, *, scripted: bool = False) -> int:
    if not text.strip():
        raise BadInput("The message is empty.")
    source = f"local:{id or secrets.token_hex(12)}"
    return intake.receive(home, Incoming(source, LOCAL, text, clock.now(), scripted=scripted))


def execute(home: Home, prompt: str, id: str | None = None) -> str:
    """Starts a background turn, once for each id."""
    if not 0 < len(prompt.strip()) <= MAX_PROMPT:
        raise BadInput(f"The prompt must have from 1 to {MAX_PROMPT:,} characters.")
    key = id or f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(3)}"
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", key) or home.settings.redact(key) != key:
        key = version_of(ascii(key))
    with tracing.span("receive", **{"strix.channel": "exec"}):
        return runs.start(home, "exec", key, storable(prompt), prompt=storable(prompt))
