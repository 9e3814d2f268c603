"""The front door of a hosted cluster, before a real server: mutual TLS, and an API key on every call."""

import asyncio
import ssl
from contextlib import suppress

import hpack
import trustme

HEADERS, SETTINGS = 1, 4  # types of HTTP/2 frame
END_STREAM_AND_HEADERS = 5
PREFACE_BYTES = 24


class Gate:
    def __init__(self, server, folder, key):
        self.server, self.key = server, key
        self.calls, self.refused = [], []
        authority = trustme.CA()
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.set_alpn_protocols(["h2"])
        self._tls.verify_mode = ssl.CERT_REQUIRED
        authority.configure_trust(self._tls)
        authority.issue_cert("cluster.test").configure_cert(self._tls)
        client = authority.issue_cert("client.test")
        pems = {
            "SERVER_CA_CERT": authority.cert_pem,
            "CLIENT_CERT": client.cert_chain_pems[0],
            "CLIENT_KEY": client.private_key_pem,
        }
        self.settings = {"TEMPORAL_API_KEY": key, "TEMPORAL_TLS_SERVER_NAME": "cluster.test"}
        for name, pem in pems.items():
            pem.write_to_path(folder / name)
            self.settings[f"TEMPORAL_TLS_{name}_PATH"] = str(folder / name)

    async def __aenter__(self):
        self._listener = await asyncio.start_server(self._serve, "127.0.0.1", 0, ssl=self._tls)
        self.settings["TEMPORAL_ADDRESS"] = f"127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._listener.close()

    async def _serve(self, from_client, to_client):
        from_server, to_server = await asyncio.open_connection(*self.server.split(":"))
        decoder, answers = hpack.Decoder(), None
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            to_server.write(await from_client.readexactly(PREFACE_BYTES))
            while True:
                head = await from_client.readexactly(9)
                body = await from_client.readexactly(int.from_bytes(head[:3]))
                if head[3] == HEADERS:
                    if not self._admits(dict(decoder.decode(body))):
                        to_client.write(_unauthenticated(stream=head[5:]))
                        await from_client.read()
                        break
                    answers = answers or asyncio.create_task(_copy(from_server, to_client))
                to_server.write(head + body)
        if answers:
            answers.cancel()
        to_server.close()
        to_client.close()

    def _admits(self, headers):
        admitted = headers.get("authorization") == f"Bearer {self.key}"
        (self.calls if admitted else self.refused).append(headers[":path"].rpartition("/")[2])
        return admitted


def _unauthenticated(stream):
    """The server's opening SETTINGS, then gRPC status 16 in a HEADERS frame that ends the stream."""
    status = {":status": "200", "content-type": "application/grpc", "grpc-status": "16"}
    block = hpack.Encoder().encode(status)
    settings = bytes([0, 0, 0, SETTINGS, 0, 0, 0, 0, 0])
    return settings + len(block).to_bytes(3) + bytes([HEADERS, END_STREAM_AND_HEADERS]) + stream + block


async def _copy(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65_536):
            writer.write(data)
