"""Encrypts a post for one browser, and hands it to that browser's push service. Every function blocks."""

import json
from urllib.parse import urlsplit

from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from py_vapid import Vapid
from py_vapid.utils import b64urlencode
from pywebpush import WebPusher, WebPushException, webpush

from bot import alerts
from bot.webpush import store
from bot.webpush.store import Subscription
from core.errors import BadInput, Undeliverable, Unreachable
from core.messages import Post
from core.text import printable
from state.home import Home

TTL_SECONDS = 86_400  # how long the push service keeps it for a device that is offline
TIMEOUT_SECONDS = 15
MOST_ALERTS, MOST_BUTTONS, TEXT_BYTES = 5, 2, 400
PAYLOAD_BYTES = 3900  # a push service takes 4,096, of which the encryption needs 103
LONGEST_ENDPOINT = 2000
CONTACT = "mailto:strix@example.com"  # push services demand one, and the owner's is none of their business


class Gone(Undeliverable):
    """The browser has ended the subscription."""


def public_key(home: Home) -> str:
    """A browser subscribes with it, and then takes only pushes that this home has signed."""
    key = _signer(home).private_key.public_key()
    return b64urlencode(key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint))


def check(subscription: Subscription) -> None:
    try:
        address = urlsplit(subscription.endpoint)
        if address.scheme != "https" or not address.hostname or len(subscription.endpoint) > LONGEST_ENDPOINT:
            raise BadInput("This browser's push service has no https address, so Strix cannot use it.")
        WebPusher(_info(subscription)).encode(b"check")
    except (WebPushException, ValueError, IndexError):
        raise BadInput("This browser's subscription cannot be read. Turn notifications on again.") from None


def send(home: Home, subscription: Subscription, post: Post) -> None:
    found = alerts.of_post(home, post, MOST_ALERTS)
    if not found:
        raise Undeliverable("It was answered before it went out.")
    try:
        webpush(
            _info(subscription),
            _payload(found),
            vapid_private_key=_signer(home),
            vapid_claims={"sub": CONTACT},
            ttl=TTL_SECONDS,
            timeout=TIMEOUT_SECONDS,
            # With a topic, a push that is sent again takes the place of one that still waits.
            headers={"Urgency": "high", "Topic": post.id},
        )
    except WebPushException as error:
        raise _refusal(error.status_code or 0) from None
    except OSError:  # its own text would repeat the address
        raise Unreachable("The browser's push service cannot be reached.") from None


def _refusal(status: int) -> Exception:
    if status in (404, 410):
        return Gone("That browser has ended its notifications.")
    if status in (408, 429) or status >= 500:
        return Unreachable(f"The browser's push service is not taking requests just now (HTTP {status}).")
    return Undeliverable(
        f"The browser's push service refused (HTTP {status}). Turn notifications off and on there."
    )


def _payload(found: list[alerts.Alert]) -> str:
    """What the service worker shows. Texts are cut shorter until all of it fits in one push."""
    for room in (TEXT_BYTES * 4, TEXT_BYTES):
        payload = json.dumps([_shown(alert, room) for alert in found], ensure_ascii=False)
        if len(payload.encode()) <= PAYLOAD_BYTES:
            return payload
    return json.dumps([_shown(alert, TEXT_BYTES // 4) for alert in found], ensure_ascii=False)


def _shown(alert: alerts.Alert, room: int) -> dict[str, object]:
    return {
        "tag": f"item-{alert.item.id}",
        "text": alerts.clipped(printable(alert.text), room),
        "subject": alert.subject,
        "page": alert.page,
        "silent": not alert.sounds,
        "buttons": [(button.label, button.line) for button in alert.buttons[:MOST_BUTTONS]],
    }


def _info(subscription: Subscription) -> dict[str, object]:
    keys = {"p256dh": subscription.p256dh, "auth": subscription.auth}
    return {"endpoint": subscription.endpoint, "keys": keys}


def _signer(home: Home) -> Vapid:
    return Vapid.from_pem(store.private_key(home, _new_key).encode())


def _new_key() -> str:
    signer = Vapid()
    signer.generate_keys()
    return signer.private_pem().decode()
