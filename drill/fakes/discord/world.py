"""What the fake Discord holds: one server, one DM, their messages, and the gateway's sessions."""

import asyncio
import copy
import mimetypes
import re
import threading
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import quote

from drill.fakes.discord.rules import Json, Refusal

TOKEN = "fake.discord.token"
BOT, OWNER, STRANGER, GUILD, DM, GENERAL, RANDOM, THREAD, STRANGERS_DM = range(10**17 + 1, 10**17 + 10)
BOT_ROLE = 10**17 + 10
PRIVATE = {DM: OWNER, STRANGERS_DM: STRANGER}
NAMES = {BOT: "strix", OWNER: "owner", STRANGER: "stranger"}
EPHEMERAL, VOICE = 1 << 6, 1 << 13
MESSAGE_CONTENT_INTENT = 1 << 15
# The intent that an event needs: in a server, and in a DM.
INTENTS = {"MESSAGE_CREATE": (9, 12), "MESSAGE_UPDATE": (9, 12)} | {
    f"MESSAGE_REACTION_{change}": (10, 13) for change in ("ADD", "REMOVE")
}


def user(user_id: int) -> Json:
    name = NAMES[user_id]
    return {"id": str(user_id), "username": name, "discriminator": "0", "avatar": None, "bot": user_id == BOT}


def timestamp() -> str:
    return datetime.now(UTC).isoformat()


@dataclass
class Session:
    """A gateway session. It collects events while disconnected, which a RESUME replays."""

    intents: int
    events: list[Json] = field(default_factory=list)
    grown: asyncio.Event = field(default_factory=asyncio.Event)

    def add(self, name: str, data: Json) -> None:
        self.events.append({"op": 0, "t": name, "s": len(self.events) + 1, "d": copy.deepcopy(data)})
        self.grown.set()


@dataclass
class Interaction:
    """A slash command or a press, and the bot's answers to it."""

    channel: int
    message: int | None
    began: float = field(default_factory=time.monotonic)
    seconds: float | None = None  # until the first response
    replies: list[Json] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(reply.get("content") or "" for reply in self.replies).strip()


@dataclass
class Fault:
    """Spoils `times` requests that match, after letting `skip` of them through."""

    request: str  # a pattern for "METHOD /path"
    status: int | None  # None: the request takes effect and its response is lost
    code: int = 0
    times: float = 1
    skip: int = 0
    retry_after: float = 0.05
    stored: bool = True  # with no status: False loses the request itself
    reached: threading.Event = field(default_factory=threading.Event)
    answered: threading.Event = field(default_factory=threading.Event)
    released: threading.Event | None = None  # if given, the response is kept back until it is set


class World:
    def __init__(self) -> None:
        self.url = ""
        self.token = TOKEN
        self.reachable = True
        self.content_intent = True  # the switch in the developer portal
        self.in_guild = True
        self.has_met = (
            True  # Discord opens no DM between a bot and someone that it never shared a server with
        )
        self.public = False  # the Public Bot switch
        self.close_code: int | None = None  # how the gateway answers an IDENTIFY, if not with READY
        self.interaction_seconds = 3.0
        self.nonce_seconds = 120.0
        self.threads = {THREAD: GENERAL}
        self.archived: set[int] = set()
        self.team = False  # whether a team owns the application
        self.messages: dict[int, Json] = {}
        self.reactions: dict[int, dict[str, list[int]]] = {}
        self.files: dict[int, bytes] = {}
        self.nonces: dict[str, tuple[int, float]] = {}
        self.sessions: dict[str, Session] = {}
        self.interactions: dict[str, Interaction] = {}
        self.commands: list[Json] = []
        self.faults: list[Fault] = []
        self.requests: list[str] = []
        self.refused: list[str] = []  # requests that broke one of Discord's rules
        self.pings: list[str] = []
        self.identifies = self.resumes = 0
        self._last_id = 0

    def snowflake(self) -> int:
        self._last_id = max(self._last_id + 1, (int(time.time() * 1000) - 1420070400000) << 22)
        return self._last_id

    def channel(self, channel_id: int) -> Json:
        last = max((m["id"] for m in self.history(channel_id)), key=int, default=None)
        base = {"id": str(channel_id), "last_message_id": last}
        if channel_id in PRIVATE:
            return base | {"type": 1, "recipients": [user(PRIVATE[channel_id])]}
        base |= {
            "guild_id": str(GUILD),
            "name": {GENERAL: "general", RANDOM: "random"}.get(channel_id, "thread"),
        }
        if channel_id in (GENERAL, RANDOM):
            return base | {"type": 0, "position": 0, "permission_overwrites": []}
        if channel_id not in self.threads:
            raise Refusal(404, 10003, "Unknown Channel")
        metadata = {"auto_archive_duration": 1440, "archive_timestamp": timestamp()}
        metadata["archived"] = channel_id in self.archived
        thread = {"type": 11, "parent_id": str(self.threads[channel_id]), "owner_id": str(OWNER)}
        return base | thread | {"message_count": 0, "member_count": 1, "thread_metadata": metadata}

    def history(self, channel_id: int) -> list[Json]:
        return [m for m in self.messages.values() if m["channel_id"] == str(channel_id)]

    def find(self, channel_id: int, message_id: int) -> Json:
        message = self.messages.get(message_id)
        if message is None or message["channel_id"] != str(channel_id):
            raise Refusal(404, 10008, "Unknown Message")
        return message

    def compose(self, channel_id: int, author: int, body: Json, files: dict[str, bytes]) -> Json:
        content = (body.get("content") or "").strip()
        mentioned = [int(found) for found in re.findall(r"<@!?(\d+)>", content)]
        message = {
            "id": str(self.snowflake()),
            "channel_id": str(channel_id),
            "author": user(author),
            "type": body.get("type", 0),
            "content": content,
            "timestamp": timestamp(),
            "edited_timestamp": None,
            "flags": body.get("flags", 0),
            "components": body.get("components") or [],
            "attachments": [self._attach(name, data) for name, data in files.items()],
            "mentions": [user(found) for found in mentioned if found in NAMES],
            "mention_roles": re.findall(r"<@&(\d+)>", content),
        }
        message |= {"mention_everyone": False, "pinned": False, "tts": False, "embeds": []}
        extras = ("message_reference", "message_snapshots", "sticker_items", "webhook_id", "embeds", "poll")
        return message | {key: body[key] for key in extras if key in body}

    def create(self, channel_id: int, author: int, body: Json, files: dict[str, bytes]) -> Json:
        message = self.compose(channel_id, author, body, files)
        self.messages[int(message["id"])] = message
        nonce = {"nonce": body["nonce"]} if "nonce" in body else {}
        self.dispatch("MESSAGE_CREATE", self.show(message) | nonce)
        return message

    def update(self, message: Json, body: Json) -> None:
        message |= {key: body[key] for key in ("content", "components") if key in body}
        if body:  # a pin or a link's preview is an update too, but no edit
            message["edited_timestamp"] = timestamp()
        self.dispatch("MESSAGE_UPDATE", self.show(message))

    def _attach(self, name: str, data: bytes) -> Json:
        file_id = self.snowflake()
        self.files[file_id] = data
        kind = mimetypes.guess_type(name)[0]
        return {"id": str(file_id), "filename": name, "size": len(data), "content_type": kind}

    def show(self, message: Json, *, nested: bool = False) -> Json:
        """A message as the API returns it: fresh links, reaction counts, the quoted message, no nonce."""
        shown = copy.deepcopy(message)
        for file in shown["attachments"]:
            link = f"{self.url}/attachments/{file['id']}/{quote(file['filename'], safe='')}"
            file["url"] = file["proxy_url"] = link
        shown["reactions"] = [
            {"emoji": {"id": None, "name": emoji}, "count": len(users), "me": BOT in users}
            for emoji, users in self.reactions.get(int(message["id"]), {}).items()
            if users
        ]
        if message["type"] == 19 and not nested:
            quoted = self.messages.get(int(message["message_reference"]["message_id"]))
            shown["referenced_message"] = quoted and self.show(quoted, nested=True)
        return shown if self.content_intent else without_content(shown)

    def react(self, message: Json, emoji: str, user_id: int, *, add: bool) -> None:
        users = self.reactions.setdefault(int(message["id"]), {}).setdefault(emoji, [])
        if add == (user_id in users):
            return
        (users.append if add else users.remove)(user_id)
        event = {"user_id": str(user_id), "channel_id": message["channel_id"], "message_id": message["id"]}
        event |= {"emoji": {"id": None, "name": emoji}, "burst": False, "type": 0}
        if add:
            event["message_author_id"] = message["author"]["id"]
        self.dispatch("MESSAGE_REACTION_ADD" if add else "MESSAGE_REACTION_REMOVE", event)

    def dispatch(self, name: str, data: Json) -> None:
        private = int(data["channel_id"]) in PRIVATE
        if not private:
            data = data | {"guild_id": str(GUILD)}
        for session in self.sessions.values():
            if name in INTENTS and not session.intents & 1 << INTENTS[name][private]:
                continue
            blind = "content" in data and not session.intents & MESSAGE_CONTENT_INTENT
            session.add(name, without_content(data) if blind else data)


def without_content(message: Json) -> Json:
    """Without the message content intent, a bot reads only DMs, its own messages and those that name it."""
    people = [message["author"], *message["mentions"]]
    if int(message["channel_id"]) in PRIVATE or any(person["id"] == str(BOT) for person in people):
        return message
    kept = {key: value for key, value in message.items() if key != "poll"}
    return kept | {"content": "", "attachments": [], "components": [], "embeds": []}
