"""Stands in for a browser's push service: RFC 8030 towards Strix, and Mozilla's socket towards Firefox."""

import json
import secrets
import ssl
import time
from contextlib import asynccontextmanager

import http_ece
import trustme
from aiohttp import web
from aiohttp.test_utils import TestServer
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from py_vapid import Vapid
from py_vapid.utils import b64urldecode, b64urlencode


class Relay:
    def __init__(self):
        self.url = self.socket_url = self.socket = None
        self.env = {}  # makes Strix trust its certificate
        self.keys = {}  # by subscription: the key that its pushes must be signed with
        self.pushes = []  # each a subscription, headers and an encrypted body
        self.statuses = {}  # by subscription: what to answer in place of taking a push

    def subscribe(self, key):
        name = secrets.token_hex(8)
        self.keys[name] = key.rstrip("=")
        return name

    async def take(self, request):
        name, headers, body = request.match_info["name"], request.headers, await request.read()
        if name in self.statuses:
            return web.Response(status=self.statuses[name])
        if not self._is_signed(headers["Authorization"], self.keys[name]):
            return web.Response(status=403)
        if len(body) > 4096:
            return web.Response(status=413)
        if headers["Content-Encoding"] != "aes128gcm" or len(headers.get("Topic", "")) > 32:
            return web.Response(status=400)
        self.pushes.append((name, headers, body))
        if self.socket is not None:
            about = {"messageType": "notification", "channelID": name, "version": secrets.token_hex(8)}
            await self.socket.send_json(
                about | {"data": b64urlencode(body), "headers": {"encoding": "aes128gcm"}}
            )
        return web.Response(status=201)

    def _is_signed(self, authorization, key):
        claims = json.loads(b64urldecode(authorization.split(".")[1].encode()))
        is_fresh = time.time() < claims["exp"] <= time.time() + 86_400
        return (
            authorization.endswith(f"k={key}")
            and Vapid.verify(authorization)
            and is_fresh
            and claims["aud"] == self.url
        )

    async def talk_to_firefox(self, request):
        self.socket = socket = web.WebSocketResponse(protocols=["push-notification"])
        await socket.prepare(request)
        async for message in socket:
            said = message.json()
            if said.get("messageType") == "hello":
                await socket.send_json(said | {"status": 200, "uaid": "a" * 32, "broadcasts": {}})
            elif said.get("messageType") == "register":
                self.keys[said["channelID"]] = said["key"].rstrip("=")
                await socket.send_json(
                    said | {"status": 200, "pushEndpoint": f"{self.url}/{said['channelID']}"}
                )
        return socket


class Browser:
    """Holds a subscription's keys, and decrypts what the relay took for it."""

    def __init__(self, relay, key):
        self.relay, self.name = relay, relay.subscribe(key)
        self._key, self._auth = ec.generate_private_key(ec.SECP256R1()), secrets.token_bytes(16)

    @property
    def subscription(self):
        public = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        keys = {"p256dh": b64urlencode(public), "auth": b64urlencode(self._auth)}
        return {"endpoint": f"{self.relay.url}/{self.name}", **keys}

    def alerts(self):
        bodies = [body for name, _, body in self.relay.pushes if name == self.name]
        pushes = [http_ece.decrypt(body, private_key=self._key, auth_secret=self._auth) for body in bodies]
        return [alert for push in pushes for alert in json.loads(push)]


@asynccontextmanager
async def relaying(folder):
    relay, authority = Relay(), trustme.CA()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(folder / "relay.pem")
    for_strix, for_firefox = web.Application(), web.Application()
    for_strix.router.add_post("/{name}", relay.take)
    for_firefox.router.add_get("/", relay.talk_to_firefox)
    secure, plain = TestServer(for_strix), TestServer(for_firefox)
    await secure.start_server(ssl=context)
    async with secure, plain:
        relay.url, relay.socket_url = f"https://127.0.0.1:{secure.port}", f"ws://127.0.0.1:{plain.port}/"
        relay.env = {"REQUESTS_CA_BUNDLE": str(folder / "relay.pem")}
        yield relay
