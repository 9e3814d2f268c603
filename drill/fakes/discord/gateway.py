"""The fake's gateway: HELLO, heartbeats, IDENTIFY, RESUME and close codes."""

import asyncio
import contextlib
import secrets

from aiohttp import WSMsgType, web

from drill.fakes.discord.rules import Json
from drill.fakes.discord.world import (
    BOT,
    BOT_ROLE,
    GENERAL,
    GUILD,
    MESSAGE_CONTENT_INTENT,
    RANDOM,
    Session,
    World,
    user,
)

HEARTBEAT, IDENTIFY, RESUME, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 1, 2, 6, 9, 10, 11


class Gateway:
    def __init__(self, world: World) -> None:
        self.world = world
        self.links: dict[web.WebSocketResponse, asyncio.Task[None] | None] = {}
        self._closing: list[asyncio.Task[bool]] = []

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(timeout=1)
        await socket.prepare(request)
        self.links[socket] = None
        try:
            await socket.send_json({"op": HELLO, "d": {"heartbeat_interval": 41250}})
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    await self._answer(socket, frame.json())
        except ConnectionError:
            pass  # a killed bot
        finally:
            if feed := self.links.pop(socket):
                feed.cancel()
        return socket

    def disconnect(self, code: int) -> None:
        """Does not wait for the bot's goodbye, since the caller may be holding the bot's event loop."""
        for socket, feed in self.links.items():
            if feed:
                feed.cancel()
            self._closing.append(asyncio.create_task(socket.close(code=code)))

    async def _answer(self, socket: web.WebSocketResponse, frame: Json) -> None:
        op, data = frame["op"], frame["d"]
        if op == HEARTBEAT:
            await socket.send_json({"op": HEARTBEAT_ACK})
        elif op == IDENTIFY:
            await self._identify(socket, data)
        elif op == RESUME:
            await self._resume(socket, data)
        else:
            await socket.close(code=4001)

    async def _identify(self, socket: web.WebSocketResponse, data: Json) -> None:
        world = self.world
        world.identifies += 1
        if data["token"] != world.token:
            await socket.close(code=4004)
        elif data["intents"] & MESSAGE_CONTENT_INTENT and not world.content_intent:
            await socket.close(code=4014)
        elif world.close_code:
            await socket.close(code=world.close_code)
        else:
            self.links[socket] = asyncio.create_task(_feed(socket, self._open_session(data["intents"]), 0))

    def _open_session(self, intents: int) -> Session:
        world, session_id = self.world, secrets.token_hex(8)
        session = world.sessions[session_id] = Session(intents)
        ready = {
            "v": 10,
            "user": user(BOT),
            "session_id": session_id,
            "resume_gateway_url": world.url.replace("http", "ws") + "/gateway",
            "guilds": [{"id": str(GUILD), "unavailable": True}] if world.in_guild else [],
            "application": {"id": str(BOT), "flags": 0},
        }
        session.add("READY", ready)
        if world.in_guild and intents & 1:
            guild = {"id": str(GUILD), "name": "Home", "unavailable": False, "member_count": 3}
            guild["channels"] = [world.channel(GENERAL), world.channel(RANDOM)]
            role = {"id": str(BOT_ROLE), "name": "strix", "permissions": "0", "tags": {"bot_id": str(BOT)}}
            guild["roles"] = [role]
            session.add("GUILD_CREATE", guild | {"threads": [world.channel(t) for t in world.threads]})
        return session

    async def _resume(self, socket: web.WebSocketResponse, data: Json) -> None:
        session = self.world.sessions.get(data["session_id"])
        if data["token"] != self.world.token:
            await socket.close(code=4004)
        elif session is None:
            await socket.send_json({"op": INVALID_SESSION, "d": False})
        else:
            self.world.resumes += 1
            session.add("RESUMED", {})
            self.links[socket] = asyncio.create_task(_feed(socket, session, data["seq"] or 0))


async def _feed(socket: web.WebSocketResponse, session: Session, sent: int) -> None:
    with contextlib.suppress(ConnectionError):
        while True:
            while sent < len(session.events):
                await socket.send_json(session.events[sent])
                sent += 1
            session.grown.clear()
            await session.grown.wait()
