"""The HTTP routes, as a script sees them."""

import io

import pytest
from aiohttp.test_utils import TestClient, TestServer

from bot.http import Api
from state import commands
from state.runs import runs


@pytest.fixture
async def api(home):
    ready = {"worker": False}
    headers = {"Authorization": f"Bearer {home.token}"}
    async with TestClient(TestServer(Api(home, lambda: ready).app), headers=headers) as client:
        client.ready = ready
        yield client


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer wrong", "Bearer é", "Basic {}"])
async def test_every_route_but_health_needs_the_token(api, home, header):
    headers = {"Authorization": header.format(home.token)}
    for method, path in (("GET", "/messages"), ("POST", "/messages"), ("POST", "/exec"), ("GET", "/other")):
        assert (
            await api.request(method, path, headers=headers, json={"text": "x", "prompt": "x"})
        ).status == 401
    assert (await api.get("/health", headers=headers)).status == 503
    api.ready["worker"] = True
    assert (await api.get("/health", headers=headers)).status == 200


async def test_a_repeated_id_is_the_same_message_and_after_pages(api):
    for text, id in (("one", "a"), ("one again", "a"), ("two \ud83d\0'; --", 7), ("three", None)):
        assert (await api.post("/messages", json={"text": text, "id": id})).status == 202
    listed = await (await api.get("/messages")).json()
    assert [message["text"] for message in listed] == ["one", "two \ufffd\0'; --", "three"]
    assert set(listed[0]) == {"id", "author", "text", "at"} and listed[0]["author"] == "owner"
    assert await (await api.get(f"/messages?after={listed[1]['id']}")).json() == listed[2:]
    assert (await api.get("/messages?after=x")).status == 400


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"\xff", b"{}", b'{"F": 1}', b'{"F": " "}', b'{"F": "x", "id": []}', b"[" * 100_000],
    ids=range(9),
)
async def test_a_bad_body_is_refused_with_its_cause(api, home, body):
    for path, field in (("/messages", b"text"), ("/exec", b"prompt")):
        response = await api.post(path, data=body.replace(b"F", field))
        assert (response.status, bool((await response.json())["error"])) == (400, True)
    assert (await (await api.get("/messages")).json(), runs.listing(home)) == ([], [])


async def test_a_body_past_a_megabyte_is_refused_with_or_without_a_length(api):
    body = b'{"text": "' + b"x" * 1_100_000 + b'"}'

    async def chunks():
        yield body

    assert (await api.post("/messages", data=io.BytesIO(body))).status == 413
    assert (await api.post("/messages", data=chunks())).status == 413


async def test_exec_starts_one_background_turn_for_each_id(api, home):
    for id in ("nightly", "nightly", "../' odd é", "../' odd é"):
        assert (await api.post("/exec", json={"prompt": "work", "id": id})).status == 202
    assert [run["kind"] for run in runs.listing(home)] == ["exec", "exec"]
    assert runs.find(home, "exec-nightly").lane == runs.BACKGROUND


@pytest.mark.parametrize("encoding", ["gzip", "deflate", "br", "zstd"])
async def test_a_false_content_encoding_is_refused(api, encoding):
    response = await api.post("/messages", data=b'{"text": "x"}', headers={"Content-Encoding": encoding})
    assert response.status == 400
    assert await (await api.get("/messages")).json() == []


async def test_a_cue_rings_what_waits_for_it_once_for_each_id(api, home):
    commands.call(commands.Request(home), "remind", when="cue:home", text="bins out")
    answers = [await api.post("/cues", json={"name": "Home", "id": id}) for id in ("a", "a", "b")]
    assert [answer.status for answer in answers] == [202] * 3
    assert ["ringing r1" in (await answer.json())["text"] for answer in answers] == [True, True, False]
    assert (await api.post("/cues", json={"name": "no/such"})).status == 400
    assert (await api.post("/cues", json={"name": "home"}, headers={"Authorization": ""})).status == 401


async def test_a_command_acts_once_for_each_key_and_gives_plain_words(api):
    body = {"when": "every day at 9am", "text": "pills", "important": True, "key": "a"}
    first, again = [await (await api.post("/commands/remind", json=body)).json() for _ in range(2)]
    assert first == again and first["id"] == "r1" and "pills" in first["text"]
    listed = await (await api.post("/commands/reminders")).json()
    assert [(row["id"], row["important"]) for row in listed["data"]] == [("r1", True)]
    for path, body, status in (
        ("remind", {"when": "in 1h"}, 400),
        ("remind", {"when": "in 1h", "text": "x", "key": []}, 400),
        ("drop", {"id": "w9"}, 400),
        ("remnid", {}, 404),
    ):
        refused = await api.post(f"/commands/{path}", json=body)
        assert (refused.status, "`" in (await refused.json())["error"]) == (status, False)


async def test_an_argument_may_be_spelt_as_its_flag(api):
    await api.post("/commands/remind", json={"when": "every day at 9am", "text": "pills"})
    tracked = await api.post("/commands/track", json={"name": "meds", "for": "r1"})
    assert "(r1) logs it" in (await tracked.json())["text"]


async def test_consent_is_neither_taken_nor_described(api):
    described = (await (await api.get("/openapi.json")).json())["paths"]
    assert "/commands/remind" in described
    for name in ("approve", "deny", "always", "accept", "forget", "restore", "budget", "BUDGET"):
        assert f"/commands/{name}" not in described
        assert (await api.post(f"/commands/{name}", json={"id": "a1"})).status in (403, 404)
    assert (await api.post("/commands/tasks", headers={"Authorization": ""})).status == 401


@pytest.mark.parametrize("line", ["accept p3", "/accept p3", "Approve a3", "always a3", "/budget 9"])
async def test_a_message_gives_no_consent(api, line):
    assert (await api.post("/messages", json={"text": line})).status == 202
    assert "never over HTTP" in (await (await api.get("/messages")).json())[-1]["text"]
