"""The fake's REST API and CDN, with its faults."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable
from typing import Any

from aiohttp import BodyPartReader, web

from drill.fakes.discord import rules
from drill.fakes.discord.rules import Json, Refusal
from drill.fakes.discord.world import (
    BOT,
    EPHEMERAL,
    GENERAL,
    GUILD,
    NAMES,
    OWNER,
    PRIVATE,
    RANDOM,
    STRANGER,
    Fault,
    Interaction,
    World,
    user,
)

API = "/api/v10"
WORLD = web.AppKey("world", World)
routes = web.RouteTableDef()


def respond(body: Any, status: int = 200) -> web.Response:
    # discord.py parses only this exact content type, and takes a 429 without Via for a ban.
    headers = {"Content-Type": "application/json", "Via": "1.1 google"}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


def _hang_up(request: web.Request) -> web.Response:
    if request.transport:
        request.transport.abort()
    return web.Response()


def _fault_for(world: World, line: str) -> Fault | None:
    for fault in world.faults:
        if fault.times > 0 and re.search(fault.request, line):
            fault.skip -= 1
            if fault.skip < 0:
                fault.times -= 1
                return fault
    return None


@web.middleware
async def front_door(
    request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
) -> web.StreamResponse:
    world = request.app[WORLD]
    if not world.reachable:
        return _hang_up(request)
    line = f"{request.method} {request.path.removeprefix(API)}"
    world.requests.append(line)
    fault = _fault_for(world, line)
    if fault and not fault.status and not fault.stored:
        await _keep_back(fault)
        return _hang_up(request)
    if fault and fault.status:
        fault.reached.set()
        body = {"code": fault.code, "message": "Injected fault", "retry_after": fault.retry_after}
        return respond(body, fault.status)
    needs_token = request.path.startswith(API) and "token" not in request.match_info
    if needs_token and request.headers.get("Authorization") != f"Bot {world.token}":
        return respond({"code": 0, "message": "401: Unauthorized"}, 401)
    try:
        response = await handler(request)
    except Refusal as refusal:
        if refusal.status in (400, 413):
            world.refused.append(f"{line}: {refusal}")
        response = respond({"code": refusal.code, "message": str(refusal)}, refusal.status)
    if fault:
        await _keep_back(fault)
    return _hang_up(request) if fault and not fault.released else response


async def _keep_back(fault: Fault) -> None:
    fault.reached.set()
    while fault.released and not fault.released.is_set():
        await asyncio.sleep(0.01)
    asyncio.get_running_loop().call_soon(fault.answered.set)  # after the response has been written


async def _read(request: web.Request) -> tuple[Json, dict[str, bytes]]:
    if not request.content_type.startswith("multipart/"):
        return await request.json(), {}
    body, files = {}, {}
    async for part in await request.multipart():
        assert isinstance(part, BodyPartReader)
        if part.filename:
            files[part.filename] = bytes(await part.read())
        else:
            body = json.loads(await part.text())
    return body, files


def _channel(request: web.Request) -> tuple[World, int]:
    world = request.app[WORLD]
    channel = world.channel(int(request.match_info["channel"]))
    if "guild_id" in channel and not world.in_guild:
        raise Refusal(403, 50001, "Missing Access")
    return world, int(channel["id"])


def _message(request: web.Request) -> tuple[World, Json]:
    world, channel = _channel(request)
    return world, world.find(channel, int(request.match_info["message"]))


@routes.get(API + "/users/@me")
async def me(request: web.Request) -> web.Response:
    return respond(user(BOT))


@routes.get(API + r"/users/{user:\d+}")
async def get_user(request: web.Request) -> web.Response:
    if int(request.match_info["user"]) not in NAMES:
        raise Refusal(404, 10013, "Unknown User")
    return respond(user(int(request.match_info["user"])))


@routes.get(API + "/oauth2/applications/@me")
async def application(request: web.Request) -> web.Response:
    about = {"id": str(BOT), "name": "Strix", "description": "", "icon": None, "verify_key": "0"}
    about |= {"bot_public": request.app[WORLD].public, "bot_require_code_grant": False, "owner": user(OWNER)}
    if request.app[WORLD].team:
        team = {"id": str(STRANGER), "name": "Team", "icon": None, "members": [], "owner_user_id": str(OWNER)}
        about |= {"team": team, "owner": user(STRANGER)}
    return respond(about | {"flags": 1 << 19 if request.app[WORLD].content_intent else 0})


@routes.get(API + "/users/@me/guilds")
async def guilds(request: web.Request) -> web.Response:
    return respond([{"id": str(GUILD), "name": "Home"}] if request.app[WORLD].in_guild else [])


@routes.get(API + f"/guilds/{GUILD}/channels")
async def guild_channels(request: web.Request) -> web.Response:
    return respond([request.app[WORLD].channel(channel) for channel in (GENERAL, RANDOM)])


@routes.get(API + f"/guilds/{GUILD}/threads/active")
async def active_threads(request: web.Request) -> web.Response:
    world = request.app[WORLD]
    threads = [world.channel(thread) for thread in world.threads if thread not in world.archived]
    return respond({"threads": threads, "members": []})


@routes.get(API + "/channels/{channel}/threads/archived/public")
async def archived_threads(request: web.Request) -> web.Response:
    world, channel = _channel(request)
    threads = [world.channel(thread) for thread in world.archived if world.threads[thread] == channel]
    return respond({"threads": threads, "members": [], "has_more": False})


@routes.post(API + "/users/@me/channels")
async def open_dm(request: web.Request) -> web.Response:
    recipient = int((await request.json())["recipient_id"])
    if not (request.app[WORLD].in_guild or request.app[WORLD].has_met):
        raise Refusal(403, 50278, "Cannot send messages to this user due to having no mutual guilds")
    for channel, person in PRIVATE.items():
        if person == recipient:
            return respond(request.app[WORLD].channel(channel))
    raise Refusal(400, 50033, "Invalid Recipient(s)")


@routes.get(API + "/channels/{channel}")
async def get_channel(request: web.Request) -> web.Response:
    world, channel = _channel(request)
    return respond(world.channel(channel))


@routes.post(API + "/channels/{channel}/typing")
async def typing(request: web.Request) -> web.Response:
    _channel(request)
    return web.Response(status=204)


@routes.get(API + "/channels/{channel}/messages")
async def history(request: web.Request) -> web.Response:
    world, channel = _channel(request)
    query, limit = request.query, int(request.query.get("limit", 50))
    rules.require(1 <= limit <= 100, "limit: 1 to 100")
    rules.require(not ("after" in query and "before" in query), "one of before and after")
    if "after" in query:
        page = [m for m in world.history(channel) if int(m["id"]) > int(query["after"])][:limit]
    else:
        page = [m for m in world.history(channel) if int(m["id"]) < int(query.get("before", 2**63))][-limit:]
    return respond([world.show(message) for message in reversed(page)])


@routes.post(API + "/channels/{channel}/messages")
async def post_message(request: web.Request) -> web.Response:
    world, channel = _channel(request)
    body, files = await _read(request)
    rules.check_message(body, files)
    if not world.in_guild:
        raise Refusal(403, 50278, "Cannot send messages to this user due to having no mutual guilds")
    earlier, at = world.nonces.get(body.get("nonce", ""), (0, 0.0))
    if earlier and body.get("enforce_nonce") and time.monotonic() - at < world.nonce_seconds:
        return respond(world.show(world.find(channel, earlier)))
    if reference := body.pop("message_reference", None):
        if int(reference["message_id"]) in world.messages:
            body |= {"type": 19, "message_reference": reference}
        else:
            rules.require(reference.get("fail_if_not_exists") is False, "message_reference: Unknown message")
    world.pings += rules.pings(body)
    message = world.create(channel, BOT, body, files)
    if "nonce" in body:
        world.nonces[body["nonce"]] = (int(message["id"]), time.monotonic())
    return respond(world.show(message))


@routes.get(API + "/channels/{channel}/messages/{message}")
async def get_message(request: web.Request) -> web.Response:
    world, message = _message(request)
    return respond(world.show(message))


@routes.patch(API + "/channels/{channel}/messages/{message}")
async def edit_message(request: web.Request) -> web.Response:
    (world, message), (body, _) = _message(request), await _read(request)
    if not message["author"]["bot"]:
        raise Refusal(403, 50005, "Cannot edit a message authored by another user")
    if int(message["channel_id"]) in world.archived:
        raise Refusal(400, 50083, "Thread is archived")
    rules.check_message(body, {}, editing=True)
    world.update(message, body)
    return respond(world.show(message))


@routes.put(API + "/channels/{channel}/messages/{message}/reactions/{emoji}/@me")
async def add_reaction(request: web.Request) -> web.Response:
    world, message = _message(request)
    if request.match_info["emoji"].isascii():
        raise Refusal(400, 10014, "Unknown Emoji")
    world.react(message, request.match_info["emoji"], BOT, add=True)
    return web.Response(status=204)


@routes.get(API + "/channels/{channel}/messages/{message}/reactions/{emoji}")
async def who_reacted(request: web.Request) -> web.Response:
    world, message = _message(request)
    users = sorted(world.reactions.get(int(message["id"]), {}).get(request.match_info["emoji"], []))
    after, limit = int(request.query.get("after", 0)), int(request.query.get("limit", 25))
    return respond([user(found) for found in users if found > after][:limit])


@routes.put(API + f"/applications/{BOT}/commands")
async def set_commands(request: web.Request) -> web.Response:
    world, commands = request.app[WORLD], await request.json()
    rules.check_commands(commands)
    world.commands = [c | {"id": str(world.snowflake()), "application_id": str(BOT)} for c in commands]
    return respond(world.commands)


def _reply(world: World, interaction: Interaction, body: Json, *, editing: bool = False) -> Json:
    rules.check_message(body, {}, editing=editing)
    world.pings += rules.pings(body)
    body = body | {"webhook_id": str(BOT)}
    if editing and interaction.message:
        message = world.messages[interaction.message]
        world.update(message, body)
    elif editing or body.get("flags", 0) & EPHEMERAL:
        message = world.compose(interaction.channel, BOT, body, {})
    else:
        message = world.create(interaction.channel, BOT, body, {})
    interaction.replies.append(body)
    return world.show(message)


@routes.post(API + "/interactions/{id}/{token}/callback")
async def interaction_callback(request: web.Request) -> web.Response:
    world, (body, _) = request.app[WORLD], await _read(request)
    interaction = world.interactions[request.match_info["token"]]
    if interaction.seconds is not None:
        raise Refusal(400, 40060, "Interaction has already been acknowledged")
    if (seconds := time.monotonic() - interaction.began) > world.interaction_seconds:
        raise Refusal(404, 10062, "Unknown interaction")
    rules.require(body["type"] in ((4, 5, 6, 7) if interaction.message else (4, 5)), "type")
    about = {"id": request.match_info["id"], "type": 2}
    if body["type"] in (4, 7):
        about["response_message_id"] = _reply(world, interaction, body["data"], editing=body["type"] == 7)[
            "id"
        ]
    interaction.seconds = seconds
    return respond({"interaction": about})


@routes.post(API + f"/webhooks/{BOT}/{{token}}")
@routes.patch(API + f"/webhooks/{BOT}/{{token}}/messages/@original")
async def follow_up(request: web.Request) -> web.Response:
    world, (body, _) = request.app[WORLD], await _read(request)
    interaction = world.interactions[request.match_info["token"]]
    if interaction.seconds is None:
        raise Refusal(404, 10015, "Unknown Webhook")
    return respond(_reply(world, interaction, body, editing=request.method == "PATCH"))


@routes.get("/attachments/{file}/{name:.*}")
async def download(request: web.Request) -> web.Response:
    world = request.app[WORLD]
    return web.Response(body=world.files[int(request.match_info["file"])])
