"""The handle on a fake Discord: act as a person in it, break it, and see what arrived."""

import asyncio
import copy
import secrets
import threading
from collections.abc import Callable, Coroutine
from typing import Any, Self, TypeVar

from aiohttp import web

from drill.fakes.discord import rest
from drill.fakes.discord.gateway import Gateway
from drill.fakes.discord.rules import Json
from drill.fakes.discord.world import (
    BOT,
    DM,
    OWNER,
    PRIVATE,
    VOICE,
    Fault,
    Interaction,
    World,
    timestamp,
    user,
)

T = TypeVar("T")
POST_MESSAGE = r"POST /channels/\d+/messages$"


class FakeDiscord:
    """`world` has the switches (`content_intent`, `token`) and the records (`refused`, `pings`)."""

    def __init__(self) -> None:
        self.world = World()
        self._gateway = Gateway(self.world)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="fake-discord", daemon=True)
        app = web.Application(middlewares=[rest.front_door], client_max_size=2**26)
        app[rest.WORLD] = self.world
        app.add_routes([*rest.routes, web.get("/gateway", self._gateway.serve)])
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)

    def __enter__(self) -> Self:
        self._thread.start()
        self._await(self._listen())
        return self

    def __exit__(self, *exc: object) -> None:
        self.release()
        self.disconnect(1001)
        self._await(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _listen(self) -> None:
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.world.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    def _await(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(60)

    def _do(self, work: Callable[[], T]) -> T:
        """Runs on the server's thread, so that no request sees a change half made."""

        async def call() -> T:
            return work()

        return self._await(call())

    @property
    def env(self) -> dict[str, str]:
        """The settings that point Strix here."""
        return {
            "DISCORD_TOKEN": self.world.token,
            "STRIX_DISCORD_API_URL": self.world.url + rest.API,
            "STRIX_DISCORD_GATEWAY_URL": self.world.url.replace("http", "ws") + "/gateway",
        }

    # What arrived

    def posts(self, channel: int = DM) -> list[Json]:
        """The bot's messages in a channel, oldest first."""
        world = self.world
        return self._do(lambda: [world.show(m) for m in world.history(channel) if m["author"]["bot"]])

    def texts(self, channel: int = DM) -> list[str]:
        return [post["content"] for post in self.posts(channel)]

    def uploads(self, post: Json) -> dict[str, bytes]:
        return {file["filename"]: self.world.files[int(file["id"])] for file in post["attachments"]}

    def controls(self, message: int | str) -> dict[str, Json]:
        """A message's buttons and menus, by label or placeholder."""
        rows = self._do(lambda: copy.deepcopy(self.world.messages[int(message)]["components"]))
        return {item.get("label") or item["placeholder"]: item for row in rows for item in row["components"]}

    # What people do

    def say(
        self,
        text: str,
        channel: int = DM,
        *,
        author: int = OWNER,
        files: dict[str, bytes] | None = None,
        reply_to: int | str | None = None,
        voice: bool = False,
        **fields: Any,
    ) -> int:
        body = {"content": text, "flags": VOICE if voice else 0, **fields}
        if reply_to:
            body |= {
                "type": 19,
                "message_reference": {"message_id": str(reply_to), "channel_id": str(channel)},
            }
        return int(self._do(lambda: self.world.create(channel, author, body, files or {}))["id"])

    def edit(self, message: int, text: str) -> None:
        self._do(lambda: self.world.update(self.world.messages[message], {"content": text}))

    def pin(self, message: int) -> None:
        self._do(lambda: self.world.update(self.world.messages[message], {}))

    def delete(self, message: int | str) -> None:
        self._do(lambda: self.world.messages.pop(int(message)))

    def react(self, message: int | str, emoji: str, *, by: int = OWNER, add: bool = True) -> None:
        self._do(lambda: self.world.react(self.world.messages[int(message)], emoji, by, add=add))

    def open_thread(self, parent: int, on: int | str | None = None) -> int:
        """A thread that is opened on a message takes that message's id."""
        thread = int(on or self._do(self.world.snowflake))
        self._do(lambda: self.world.threads.update({thread: parent}))
        return thread

    def command(self, name: str, /, *, by: int = OWNER, channel: int = DM, **given: Any) -> Interaction:
        """Uses a slash command that the bot has registered. The answers collect in the result."""
        (command,) = (found for found in self.world.commands if found["name"] == name)
        types = {option["name"]: option["type"] for option in command.get("options", [])}
        options = [{"name": key, "type": types[key], "value": value} for key, value in given.items()]
        data = {"id": command["id"], "name": name, "type": 1, "options": options}
        return self._do(lambda: self._interact(2, data, by, channel, None))

    def press(self, message: int | str, control: str | Json, *choices: str, by: int = OWNER) -> Interaction:
        """A button or a menu: by label, or one kept from `controls`, as on a stale screen."""
        item = self.controls(message)[control] if isinstance(control, str) else control
        values = {option["label"]: option["value"] for option in item.get("options", [])}
        data = {"custom_id": item["custom_id"], "component_type": item["type"]}
        data["values"] = [values[choice] for choice in choices]
        channel = int(self.world.messages[int(message)]["channel_id"])
        return self._do(lambda: self._interact(3, data, by, channel, int(message)))

    def _interact(self, kind: int, data: Json, by: int, channel: int, message: int | None) -> Interaction:
        world, token = self.world, secrets.token_hex(8)
        interaction = world.interactions[token] = Interaction(channel, message)
        event = {"id": str(world.snowflake()), "application_id": str(BOT), "type": kind, "data": data}
        event |= {"token": token, "version": 1, "attachment_size_limit": 10 * 2**20}
        event |= {"channel_id": str(channel), "channel": world.channel(channel)}
        member = {"user": user(by), "roles": [], "flags": 0, "joined_at": timestamp()}
        event |= {"user": user(by)} if channel in PRIVATE else {"member": member}
        if message:
            event["message"] = world.show(world.messages[message])
        world.dispatch("INTERACTION_CREATE", event)
        return interaction

    # What goes wrong

    def fail(self, status: int | None, request: str = POST_MESSAGE, **details: Any) -> Fault:
        """Answers the next matching request with `status`; see `Fault` for `times`, `skip` and `code`."""
        fault = Fault(request, status, **details)
        self.world.faults.append(fault)
        return fault

    def lose_response(self, **details: Any) -> Fault:
        """The next post is stored, and the connection breaks before the bot hears so."""
        return self.fail(None, **details)

    def hold(self, request: str = POST_MESSAGE, *, stored: bool = True, skip: int = 0) -> Fault:
        """Keeps back the answer to the next matching request until `release`; wait on its `reached`.

        With `stored=False` the request never takes effect.
        """
        return self.fail(None, request, stored=stored, skip=skip, released=threading.Event())

    def release(self) -> None:
        for fault in self.world.faults:
            if fault.released:
                fault.released.set()

    def expire_nonces(self) -> None:
        self._do(self.world.nonces.clear)

    def disconnect(self, code: int = 4000, *, resumable: bool = True) -> None:
        """Nothing said after this reaches the bot until it has connected again."""
        if not resumable:
            self._do(self.world.sessions.clear)
        self._do(lambda: self._gateway.disconnect(code))

    def go_down(self, *, resumable: bool = False) -> None:
        """Every connection breaks until `come_back`. People can still write."""
        self.world.reachable = False
        self.disconnect(resumable=resumable)

    def come_back(self) -> None:
        self.world.reachable = True
