"""Both directions, against the official SDK in real processes."""

import asyncio
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import tomlkit
from mcp import Client, StdioServerParameters

from activities.mcp import config, session
from activities.tools import mcp as mcp_tools
from activities.tools.base import NeedsApproval
from core.errors import BadInput, StrixError
from drill.fakes.anthropic import call as use
from drill.fakes.anthropic import say
from state.memory import journal
from state.reminders import open_reminders
from state.trust import allowances
from state.workspace import workspace
from tests.support.hands import Turn, configure, notices

SERVER = str(Path(__file__).parent.parent / "support" / "mcp_server.py")
STDIO = {"command": sys.executable, "args": ["-P", SERVER]}


@pytest.fixture(autouse=True)
async def closed():
    yield
    await session.close_all()


def servers(home, **tables):
    (home.root / "config.toml").write_text(tomlkit.dumps({"mcp": tables}))


async def names(home):
    return [tool.name for tool in await mcp_tools.offered(home)]


async def test_a_stdio_server(home, turn, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "canary")
    configure(home, NOTES_HOME="given")
    servers(home, notes=STDIO | {"env": {"GIVEN": "${NOTES_HOME}"}})
    (add,) = (name for name in await names(home) if "add" in name)
    assert re.fullmatch(r"mcp__notes__notes_add_\w{6}", add)
    assert await getattr(turn, add)(text="one") == "1 kept"
    assert turn.untrusted
    assert await turn.mcp__notes__variable(name="GIVEN") == "given"
    assert await turn.mcp__notes__variable(name="ANTHROPIC_API_KEY") == "unset"
    with pytest.raises(NeedsApproval, match='"text": "two"'):
        await getattr(turn, add)(text="two")
    assert await turn.again(approved=True) == "2 kept"  # the same process, with its state
    allowances.grant(home, allowances.Allowance("tool", "notes/notes.add"))
    assert await getattr(turn, add)(text="three") == "3 kept"
    path = re.search(r"state/\S+png", await turn.mcp__notes__picture())[0]
    assert (workspace.read_bytes(home, path), workspace.holds_outside_words(path)) == (b"\x89PNG", True)
    with pytest.raises(StrixError, match="No such calendar"):
        await turn.mcp__notes__misbehave(how="refuse")

    servers(
        home, notes=STDIO | {"env": {"GIVEN": "${NOTES_HOME}"}, "tools": ["picture"], "approval": "always"}
    )
    assert await names(home) == ["mcp__notes__picture"]
    with pytest.raises(NeedsApproval):
        await Turn(home).mcp__notes__picture()


async def test_a_dead_server_fails_only_its_own_calls_and_is_started_again(home, turn):
    servers(home, frail=STDIO, missing={"command": "no-such-program"}, mistyped={"comand": "x"})
    offered = await names(home)
    assert {name.split("__")[1] for name in offered} == {"frail"}
    with pytest.raises(StrixError, match="The MCP server frail failed"):
        await turn.mcp__frail__misbehave(how="die")
    assert await names(home) == offered
    idle = psutil.Process(int(await turn.mcp__frail__misbehave(how="pid")))
    idle.kill()
    while idle.is_running():
        await asyncio.sleep(0.01)
    assert await turn.mcp__frail__variable(name="NONE") == "unset"
    assert sorted(re.search(r"mcp\.(\w+)", notice)[1] for notice in notices(home)) == ["missing", "mistyped"]


async def test_a_servers_tools_reach_the_model_in_a_whole_turn(strix, model):
    servers(strix.home, notes=STDIO | {"env": {"COLOUR": "tawny"}})
    await names(strix.home)
    model.script(use("mcp__notes__variable", name="COLOUR"), say("Tawny."))
    assert await strix.say("What colour?") == ["Tawny."]
    assert "mcp__notes__variable" in model.requests[0].tools
    assert model.requests[1].last_text == "tawny"


async def test_an_http_server(home, turn):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url, number = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", listener.fileno()
        process = subprocess.Popen([sys.executable, "-P", SERVER, str(number)], pass_fds=[number])
    try:
        configure(home, WIKI_TOKEN="wiki-token-123")
        table = {"url": url, "headers": {"Authorization": "Bearer ${WIKI_TOKEN}"}}
        servers(home, wiki=table)
        assert await turn.mcp__wiki__header(name="authorization") == "Bearer wiki-token-123"
        await session.close_all()
        servers(home, wiki=table | {"seconds": 0.3})
        with pytest.raises(StrixError, match="did not answer in time"):
            await turn.mcp__wiki__misbehave(how="hang")
    finally:
        process.kill()
        process.wait()
    with pytest.raises(StrixError, match="The MCP server wiki failed"):
        await turn.mcp__wiki__header(name="authorization")


@pytest.mark.offline
@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({}, "either command or url"),
        ("npx x", "must be a table"),
        ({"comand": "x"}, "Did you mean command"),
        ({"command": "x", "args": "y"}, "args: "),
        ({"command": "x 'y"}, "quote"),
        ({"url": "http://a.test/${TOKEN}"}, "TOKEN is not set"),
    ],
)
def test_a_table_that_is_wrong(table, cause):
    with pytest.raises(BadInput, match=cause):
        config.parse(table, {})


@pytest.mark.offline
def test_a_whole_command_line_in_command():
    server = config.parse({"command": "uvx notes 'My Notes'"}, {})
    assert (server.command, server.args) == ("uvx", ["notes", "My Notes"])


def strix_mcp(home, *options):
    arguments = ["-m", "cli", "mcp", *options]
    return Client(
        StdioServerParameters(
            command=sys.executable, args=arguments, env={"STRIX_HOME": str(home.root)}, cwd=os.getcwd()
        )
    )


async def test_strix_mcp_offers_recall_blocks_and_reminders(home):
    journal.append(home, "k", ["car"], "The spare key is in the blue vase.", "")
    async with strix_mcp(home) as client:

        async def call(tool, fails=False, **arguments):
            result = await client.call_tool(tool, arguments)
            assert bool(result.is_error) == fails, result
            return result.content[0].text if fails else result.structured_content

        assert "blue vase" in (await call("recall", query="spare key"))["result"][0]["text"]
        version = (await call("get_memory", label="current_focus"))["version"]
        await call("set_memory", label="current_focus", value="Owls", version=version)
        assert (home.workspace / "blocks/current_focus.md").read_text() == "Owls"
        assert "changed since" in await call(
            "set_memory", True, label="current_focus", value="B", version=version
        )
        assert "only by the person" in await call("set_memory", True, label="Persona", value="x", version="1")
        await call("set_reminder", text="Call the vet", when="in 2 hours")
        assert "whenever" in await call("set_reminder", True, text="x", when="whenever")
        (reminder,) = (await call("list_reminders"))["result"]
        assert open_reminders.listing(home)[0]["text"] == reminder["text"] == "Call the vet"
        assert "takes no when" in await call("update_reminder", True, id="r1", action="done", when="7:35")
        assert "takes no when" in await call("add_task", True, text="form", when="friday")
        await call("update_reminder", id=reminder["id"], action="drop")
        assert open_reminders.listing(home) == []


async def test_read_only(home):
    async with strix_mcp(home, "--read-only") as client:
        offered = {tool.name for tool in (await client.list_tools()).tools}
    assert offered == {"recall", "list_memories", "get_memory", "list_reminders", "list_tasks", "what_now"}
