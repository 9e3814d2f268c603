"""Only the owner gets in, and nothing that others wrote can act."""

import re
import subprocess
import sys

import pytest

from bot.web import markdown, serving, store
from bot.web.views import PUBLIC, VIEWS
from core import clock
from state.workspace import workspace

SECRET = "Sup3r&secret_<value>"
PUBLIC_URL = "https://owl.example.net"


@pytest.fixture
def settings():
    return {"STRIX_PUBLIC_URL": PUBLIC_URL, "GITHUB_TOKEN": SECRET}


async def enter(client, code, **headers):
    origin = {"Origin": f"http://{client.session.headers['Host']}"}
    return await client.post("/enter", data={"code": code}, headers=origin | headers, allow_redirects=False)


async def test_no_view_answers_a_stranger_or_the_scripts_token(stranger, home):
    assert serving and len(VIEWS) > 10
    headers = {"Origin": PUBLIC_URL, "Authorization": f"Bearer {home.token}", "Cookie": f"strix-{home.id}=x"}
    for method, path in [*VIEWS, ("GET", "/events"), ("POST", "/temporal/api/v1/namespaces")]:
        if VIEWS.get((method, path)) not in PUBLIC:
            assert (await stranger.request(method, path, headers=headers)).status == 401, path
    public = {path for (_, path), view in VIEWS.items() if view in PUBLIC}
    assert public == {"/enter", "/manifest.json", "/worker.js", "/offline"}


async def test_the_cookie_does_not_open_the_scripts_routes(owner):
    assert (await owner.client.get("/messages")).status == 401


async def test_a_link_works_once_and_a_preview_neither_gets_in_nor_spends_it(stranger, home):
    code = store.new_code(home)
    for method in ("HEAD", "GET", "GET"):
        preview = await stranger.request(method, "/enter", params={"code": code})
        assert preview.status == 200 and not preview.cookies and not store.devices(home)
    cookie = (await enter(stranger, code)).cookies[f"strix-{home.id}"]
    assert cookie["httponly"] and cookie["samesite"] == "Lax" and int(cookie["max-age"]) > 300 * 86_400
    assert not cookie["secure"] and (await stranger.get("/memory")).status == 200
    stranger.session.cookie_jar.clear()
    assert (await enter(stranger, code)).status == 401
    stored = b"".join(path.read_bytes() for path in home.run.glob("strix.db*"))
    assert cookie.value.encode() not in stored and code.encode() not in stored


async def test_an_old_link_is_refused_and_a_pasted_one_is_read(stranger, home):
    with clock.using(lambda: 1e9):
        old = store.new_code(home)
    assert (await enter(stranger, old)).status == 401
    code = store.new_code(home)
    pasted = await stranger.get("/enter", params={"code": f" {PUBLIC_URL}/enter?code={code} "})
    assert f'value="{code}"' in await pasted.text()
    entered = await enter(stranger, code, Host="owl.example.net", Origin=PUBLIC_URL)
    assert entered.cookies[f"strix-{home.id}"]["secure"]


async def test_no_cookie_is_set_under_a_name_that_other_servers_share(stranger, home):
    code = store.new_code(home)
    for host in ("127.0.0.1:8787", "localhost:8787", "[::1]:8787"):
        sent_on = await enter(stranger, code, Host=host, Origin=f"http://{host}")
        assert not sent_on.cookies and f"{PUBLIC_URL}/enter?code={code}" in sent_on.headers["Refresh"]
    behind_a_proxy = await enter(stranger, code, Host="127.0.0.1:8787", Origin=PUBLIC_URL)
    assert behind_a_proxy.cookies


async def test_signing_a_device_out_ends_the_link_that_it_made(owner, home):
    made = await owner.client.post("/setup/link", headers=owner.origin)
    code = re.search(r"code=([\w-]+)", await made.text())[1]
    await owner.post("/setup/sign-out", device=str(store.devices(home)[0].id))
    refused = await enter(owner.client, code)
    assert refused.status == 401 and "storage" in refused.headers["Clear-Site-Data"]
    assert not store.devices(home)


async def test_signing_out_ends_pages_and_the_open_stream(owner, home):
    stream = await owner.client.get("/events")
    assert b"changed" in await stream.content.readline()
    store.sign_out_all(home)
    assert b"signedOut" in await stream.read()
    assert (await owner.client.get("/memory")).status == 401


@pytest.mark.parametrize(
    "host", ["elsewhere.example", "127.0.0.1.elsewhere.example", "owl.example.net.x", "["]
)
async def test_another_name_for_this_machine_is_refused(owner, host):
    response = await owner.client.get("/memory", headers={"Host": host})
    assert response.status == 403 and "STRIX_PUBLIC_URL" in await response.text()


@pytest.mark.parametrize("origin", [None, "null", "http://127.0.0.1:1", "http://owl.example.net"])
async def test_another_pages_form_is_refused(owner, home, origin):
    note = {"path": "state/new.md", "version": "absent", "text": "planted"}
    response = await owner.client.post(
        "/memory/edit", data=note, headers={"Origin": origin} if origin else {}
    )
    assert response.status == 403 and not (home.workspace / "state/new.md").exists()
    assert (await owner.client.post("/memory/edit", data=note, headers={"Origin": PUBLIC_URL})).status == 200


async def test_every_answer_carries_the_policy(owner):
    for path in ("/memory", "/memory/nowhere", "/static/0/app.js", "/events"):
        response = await owner.client.get(path)
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy and "*" not in policy
        response.close()


async def test_a_secret_in_a_note_is_not_shown(owner, home):
    workspace.write_bytes(home, "state/keys.md", f"{'word ' * 21}{SECRET}".encode())
    for route in ("/memory", "/memory/note", "/memory/edit"):
        html = await owner.read(route, path="state/keys.md")
        assert "[secret]" in html and "Sup3r" not in html


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "![a picture](https://elsewhere.example/seen.png)",
        "[a](javascript:alert(1)) [b](data:text/html,x) [c](/enter?code=x) <vbscript:x> [d](//elsewhere.example)",
        '[a](https://example.com/"onmouseover="x) ```"><b>\n```',
        "| a |\n|:-:|\n| <b> |",
    ],
)
def test_markdown_stays_text(text):
    tags = re.findall(r"<(\w+)([^>]*)>", markdown.render(text))
    assert {name for name, _ in tags} <= {
        "p",
        "a",
        "pre",
        "code",
        "br",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    }
    for _, attributes in tags:
        assert re.fullmatch(
            r'( href="https://[^"]*" target="_blank" rel="noreferrer"| tabindex="0")?', attributes
        )


def test_the_bot_does_not_load_the_app_until_it_is_opened(home):
    code = (
        "import sys; from bot.http import Api; from state.home import Home;"
        f"Api(Home.open(__import__('pathlib').Path({str(home.root)!r})), dict);"
        "print(*sorted(m for m in sys.modules if m.startswith(('bot.web.', 'jinja2', 'markdown_it'))))"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert loaded.split() == ["bot.web.guard", "bot.web.routes", "bot.web.store"]
