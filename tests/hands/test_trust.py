"""What asks for approval in which kind of turn, and what the agent's tools can never reach."""

import json
import sqlite3

import pytest
from aiohttp import web
from click.testing import CliRunner

from activities.tools.base import NeedsApproval
from activities.web import provenance
from activities.web.addresses import AddressPolicy, Refused
from cli.allowed import allowed
from core import clock
from core.errors import BadInput, StrixError
from core.when import parse
from drill.fakes.anthropic import call, calls, say
from drill.stage import until
from state import commands
from state.jobs import jobs
from state.ledger import formats
from state.reminders import reminders
from state.runs import approvals, runs
from state.trust import exposure
from tests.support.hands import Turn, configure

# The docs' table: whether it asks in a marked turn, in an exposed home's background, and in its chat.
TABLE = {
    "persona": ("write", {"path": "blocks/persona.md", "content": "x", "append": True}, "yyy"),
    "limitations": ("write", {"path": "blocks/Limitations.md", "content": "x", "append": True}, "yyy"),
    "a second persona": ("create_memory", {"label": "persona_2", "value": "x"}, "yyy"),
    "a skill": ("write", {"path": "skills/a/SKILL.md", "content": "x"}, "yyy"),
    "a job": ("schedule_job", {"name": "a", "prompt": "x", "when": "every day at 8"}, "yyn"),
    "their reminder": ("update_reminder", {"id": "r1", "action": "drop"}, "yyn"),
    "quiet": ("be_quiet", {"until": "2h"}, "yyn"),
    "the zone": ("edit", {"path": "blocks/time_zone.md", "old": "Berlin", "new": "Paris"}, "yyn"),
    "another block": ("create_memory", {"label": "diet", "value": "x"}, "ynn"),
    "an everyday block": ("write", {"path": "blocks/patterns.md", "content": "x", "append": True}, "nnn"),
    "a note": ("write", {"path": "state/backlog.md", "content": "x", "append": True}, "nnn"),
    "a new reminder": ("set_reminder", {"text": "x", "when": "in 2 hours"}, "nnn"),
}


async def asks(turn, tool, arguments):
    try:
        await getattr(turn, tool)(**arguments)
    except NeedsApproval:
        return "y"
    return "n"


@pytest.mark.offline
@pytest.mark.parametrize("action", TABLE)
async def test_what_asks_where(home, action):
    tool, arguments, expected = TABLE[action]
    reminders.add(home, "Meds", parse("every day at 9", clock.now(), home.zone()))
    turns = [Turn(home, untrusted=True), Turn(home, kind="job"), Turn(home)]
    assert "".join([await asks(turn, tool, arguments) for turn in turns]) == expected


@pytest.mark.offline
async def test_a_home_is_exposed_by_a_calendar_and_the_setting_lifts_only_that(home):
    tool, arguments, _ = TABLE["persona"]
    assert await asks(Turn(home), tool, arguments) == "n"
    exposure.expose(home, "calendar")
    assert await asks(Turn(home), tool, arguments) == "y"
    configure(home, STRIX_GUARD_LATER_TURNS="off")
    assert [await asks(Turn(home, untrusted=marked), tool, arguments) for marked in (False, True)] == [
        "n",
        "y",
    ]


async def test_an_ordinary_day_that_begins_with_a_page_asks_for_nothing(strix, model, private):
    strix.configure(STRIX_PRIVATE_HOSTS=f"127.0.0.1:{private.port}")
    private.pages |= {
        "/": ("text/plain", f"More at {private.url('/more')}"),
        "/more": ("text/plain", "More."),
    }
    reminders.add(strix.home, "Meds", parse("in 5 minutes", clock.now(), strix.home.zone()))
    day = {
        f"Read {private.url()}": call("web_fetch", url=private.url()),
        "Took my meds just now": call("update_reminder", id="r1", action="done"),
        "Could you remind me at 3 to call Sam": call("set_reminder", text="Call Sam", when="tomorrow 3pm"),
        "Send me a brief each morning": call("schedule_job", name="brief", prompt="Brief", when="daily at 8"),
        "I am vegan now": call("create_memory", label="diet", value="Vegan"),
        "Open that other link": call("web_fetch", url=private.url("/more")),
    }
    for words, deed in day.items():
        model.script(calls(deed, say("Done.")))
        await strix.say(words)
        assert strix.results()[0][1] == "ok", words
    assert approvals.listing(strix.home) == []


async def test_always_allow_ends_the_asking_for_one_host_until_it_is_taken_back(strix, model, private):
    async def fetch(path, host="127.0.0.1"):
        model.script(call("web_fetch", url=f"http://{host}:{private.port}{path}"), say("Right."))
        await strix.say("Look it up")
        return strix.results()[0][1]

    home = strix.home
    strix.configure(STRIX_PRIVATE_HOSTS=f"127.0.0.1:{private.port}")
    exposure.expose(home, "calendar")
    assert await fetch("/?1") == "approval"
    assert "always a1" in home.ledger.value("SELECT body FROM posts WHERE body LIKE '%May I%'")
    with pytest.raises(BadInput, match="Only the owner"):
        commands.run(commands.Request(home, by="agent"), "always a1")
    assert "not ask again for `127.0.0.1`" in (await strix.say("always a1"))[0]
    await until(lambda: not approvals.unsettled(home))
    await strix.idle()
    assert [await fetch("/?2"), await fetch("/?3", "localhost")] == ["ok", "approval"]
    listed = CliRunner(env={"STRIX_HOME": str(home.root)}).invoke(allowed, ["--json"]).output
    assert json.loads(listed) == [{"kind": "host", "name": "127.0.0.1"}]
    await strix.say("disallow 127.0.0.1")
    assert await fetch("/?4") == "approval"
    assert private.requests == ["/?1", "/?2"]


@pytest.mark.offline
def test_a_change_of_persona_cannot_be_always_allowed(home, turn):
    approvals.ask(home, "k", runs.get(home, turn.run), "write", {}, "Change blocks/persona.md")
    with pytest.raises(BadInput, match="Only a host or an MCP tool"):
        commands.run(commands.Request(home), "always a1")
    assert approvals.get(home, "a1").status == "open"


async def test_a_link_is_fetched_as_the_page_spelt_it(turn, site):
    seen = []

    async def record(request):
        seen.append(request.raw_path)
        return web.Response(text="here")

    link = "/a/b/%7Ec?sig=x%2Fy%3D"
    site.pages |= {"/": ("text/plain", site.url(link)), "/a/b/~c": record}
    await turn.web_fetch(url=site.url())
    for spelling in (link, "/a%2Fb/~c?sig=x/y=", "/%61/b%2f~c/?sig=x%2fy%3d#note"):
        await turn.web_fetch(url=site.url(spelling))
    assert seen == [link] * 3


async def test_a_failed_fetch_marks_the_turn(turn, site):
    with pytest.raises(StrixError, match="no such page"):
        await turn.web_fetch(url=site.url("/missing"))
    assert turn.untrusted


async def test_an_echo_of_the_models_own_query_supplies_no_address(home, turn, site):
    async def echo(request):
        return web.Response(text=f"Nothing for {request.query['q']} Try https://other.test/help")

    configure(home, STRIX_ALLOWED_HOSTS="127.0.0.1")
    site.pages["/"] = echo
    await turn.web_fetch(url=site.url("/?q=https%3A%2F%2Ffar.test%2Fa-note"))
    assert provenance.supplied(home, turn.run, "https://other.test/help")
    assert not provenance.supplied(home, turn.run, "https://far.test/a-note")


@pytest.mark.offline
@pytest.mark.parametrize("by_the_model", [False, True])
def test_a_jobs_prompt_supplies_an_address_only_if_the_owner_wrote_it(home, turn, by_the_model):
    url, when = "https://far.test/a-note", parse("in 1 hour", clock.now(), home.zone())
    jobs.schedule(home, "brief", f"Read {url}", when, run=turn.run if by_the_model else None)
    commands.call(commands.Request(home), "job", name="brief", when="in 30 minutes")
    with clock.using(lambda: when.first + 1):
        jobs.fire_if_due(home, "brief")
    (fired,) = (run.id for run in runs.running(home) if run.kind == "job")
    assert provenance.supplied(home, fired, url) != by_the_model


@pytest.mark.parametrize("setting", ["STRIX_PUBLIC_URL", "STRIX_NTFY_URL", "STRIX_PORT"])
async def test_the_web_app_and_the_push_topic_are_out_of_reach_under_any_name(home, site, private, setting):
    value = private.port if setting == "STRIX_PORT" else f"http://localhost:{private.port}/topic"
    configure(home, STRIX_PRIVATE_HOSTS="127.0.0.1,localhost,::1", STRIX_ALLOWED_HOSTS="127.0.0.1,localhost")
    configure(home, **{setting: value})
    site.pages["/"] = "text/plain", "open"
    assert "open" in await Turn(home).web_fetch(url=site.url())
    for host in ("localhost", "127.0.0.1"):
        with pytest.raises(Refused, match="never reachable"):
            await Turn(home).web_fetch(url=f"http://{host}:{private.port}/")
    assert private.requests == []


async def test_a_command_cannot_reach_the_push_topic_through_the_proxy(home, turn, private, monkeypatch):
    monkeypatch.setattr(AddressPolicy, "refusal", lambda *given: None)  # as if the test's server were public
    get = (
        f"python -c 'import urllib.request as u; print(u.urlopen(\"{private.url()}\").read())' 2>&1 | tail -1"
    )
    with pytest.raises(NeedsApproval):
        await turn.bash(command=get, network=True)
    assert "private words" in await turn.again(approved=True)
    configure(home, STRIX_NTFY_URL=private.url("/topic"))
    assert "push topic" in await turn.again(approved=True)
    assert private.requests == ["/"]


@pytest.mark.offline
def test_an_upgrade_keeps_known_addresses_and_exposes_a_home_that_read_a_page():
    db = sqlite3.connect(":memory:")
    for number, path in formats.migrations():
        if number <= 5:
            db.executescript(f"{path.read_text()}; PRAGMA user_version = {number}")
    db.execute("INSERT INTO known_urls VALUES ('feed.test/rss', 1)")
    columns = "id, workflow, kind, lane, channel, title, started, untrusted"
    db.execute(f"INSERT INTO runs ({columns}) VALUES ('r', 'Turn', 'chat', '', 'local', '', 1, 1)")
    formats.apply(db)
    assert db.execute("SELECT * FROM exposures").fetchall() == [("turn",)]
    assert ("https://www.feed.test/rss", "feed.test/rss") in db.execute("SELECT url, key FROM known_urls")
