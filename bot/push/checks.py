"""What `strix setup`, `strix doctor` and the web app ask a push server."""

import secrets

from bot.push.ntfy import Denied, Notification, Ntfy
from bot.push.topic import GUESSABLE, Topic
from core.errors import BadInput, Undeliverable
from core.origins import host_of
from core.settings import Settings

HOSTED = "https://ntfy.sh"
WHO_SEES = (
    "The words of a reminder pass through the push server. With ntfy.sh they also pass through "
    "Google's Firebase and Apple's push service, and all three can read them."
)
TEST_TEXT = "Hello from Strix. Reminders will arrive here."
TOO_OLD = "The push server cannot take a message back, so standby is off. It needs ntfy 2.16 or later."


def suggest(server: str = HOSTED) -> str:
    """The address of a new topic that nobody can guess."""
    return f"{server.rstrip('/')}/strix-{secrets.token_hex(16)}"


def is_hosted(url: str) -> bool:
    return host_of(url) == host_of(HOSTED)


def subscribe_link(settings: Settings) -> str:
    """Opens the topic in the Android app. The other apps take the plain address."""
    scheme, _, rest = Topic.of(settings).url.partition("://")
    return f"ntfy://{rest}?secure=false" if scheme == "http" else f"ntfy://{rest}"


async def examine(settings: Settings, *, send: bool = True) -> str:
    """What was found, after a test notification if `send`. Raises BadInput for a wrong address or token."""
    topic = Topic.of(settings)
    client = Ntfy(topic)
    try:
        quota = await client.quota()
        await client.cached()
        await Ntfy(topic.replies).cached()
        found = [f"The push server answers, and takes {quota.left} more messages today."]
        if send:
            await client.publish(Notification(TEST_TEXT, priority=4))
            found.append("A test notification is on its way.")
    except (Denied, Undeliverable) as error:
        raise BadInput(str(error)) from None
    if not await can_withdraw(client):
        found.append(TOO_OLD)
    if len(topic.name) < GUESSABLE and not topic.token:
        found.append("The topic's name is short, and anyone who guesses it can read your reminders.")
    rules = await client.press_rules()
    if not rules.delay:
        found.append("The server keeps no message for days, so a press is lost if Strix is off for long.")
    if not rules.can_ring:
        found.append("The server does not let Snooze ring again while Strix is off.")
    if rules.headers:
        found.append("Each button carries NTFY_TOKEN, since nobody may write to the reply topic without it.")
    return " ".join(found)


async def can_withdraw(client: Ntfy) -> bool:
    """An older server takes a sequence id without a word, and would ring every parked copy."""
    try:
        await client.delete("strix-check")
    except Undeliverable:
        return False
    return True
