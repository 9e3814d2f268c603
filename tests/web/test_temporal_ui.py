"""The owner reads and retries runs in Temporal's UI, and nobody else gets anything from its ports."""

import asyncio
import re
import subprocess
from contextlib import suppress
from pathlib import Path

import aiohttp
import yaml
from playwright.async_api import expect

from drill.fakes.anthropic import call, error, say
from drill.stage import Stage, free_port, until
from state.runs import runs
from tests.web.browsing import browsing
from workers import embedded

API = "/api/v1/namespaces/default/workflows"


async def test_the_owner_reads_a_past_run_and_retries_a_failed_tick(stage, model):
    await stage.start()
    model.script(say("Noted."), call("send_message", text="A find."), error(400, message="bad luck"), say(""))
    await stage.cli("say", "The cat is called Biscuit")
    (stage.home.workspace / "state/backlog.md").write_text("- [ ] read about owls\n")
    await stage.cli("perch")
    tick = await until(
        lambda: next((run for run in runs.latest(stage.home, 5) if run.status == "failed"), None)
    )
    async with browsing(stage, "desktop") as app:
        page, refused = app.page, []
        page.on("response", lambda got: got.status >= 400 and refused.append((got.status, got.url)))
        await app.open("Activity")
        await app.follow("The cat is called Biscuit")
        link = await page.get_by_role("link", name="Open in Temporal").get_attribute("href")
        await page.goto(app.address + link)
        await expect(page.locator("body")).to_contain_text("The cat is called Biscuit")

        await page.goto(stage.home.ui_url)
        await page.get_by_role("link", name=tick.id).click()
        await expect(page.locator("body")).to_contain_text("bad luck")
        await page.get_by_role("tab", name="User Metadata").click()
        await expect(page.frame_locator("iframe").first.locator("p").first).not_to_be_empty()
        await page.get_by_role("button", name="Reset", exact=True).click()
        dialog = page.get_by_role("dialog")
        await dialog.locator("button:has(#reset-event-id)").click()
        await dialog.get_by_role("option").last.click()
        await dialog.get_by_role("button", name="Confirm").click()
        await until(lambda: runs.find(stage.home, tick.id).status == "completed")
        assert refused == []
    assert (await stage.said()).count("A find.") == 1


async def test_no_port_of_temporals_or_strixs_gives_a_stranger_words_or_an_action(stage):
    await stage.start()
    await stage.cli("remind", "in 2 hours", "Insulin")
    reminder = stage.home.workflow_id("Reminder", "r1")
    async with stage.signed_in() as owner:

        async def described():
            answer = await owner.get(f"/temporal{API}/{reminder}", raise_for_status=False)
            return answer.ok and await answer.text()

        await until(described)
        ports = {s.laddr.port for p in stage.family() for s in p.net_connections() if s.status == "LISTEN"}
        answers = await asyncio.gather(*(pry(port, reminder) for port in ports))
        assert {401, 403} <= set().union(*answers) and min(set().union(*answers)) >= 400
        elsewhere = {"Origin": "http://other.example"}
        forged = await owner.post(
            f"/temporal{API}/{reminder}/terminate", headers=elsewhere, raise_for_status=False
        )
        assert forged.status == 403 and "WORKFLOW_EXECUTION_STATUS_RUNNING" in await described()
        run = re.search(r'"runId":\s*"([^"]+)"', await described())[1]
        raw = await owner.get(f"/temporal{API}/{reminder}/run/{run}/history.json")
        assert (await raw.json())["history"]["events"]


async def pry(port, workflow):
    """The statuses that a port gives to requests with no sign-in. A gRPC port gives none."""
    statuses = set()
    for host in ("other.example", f"127.0.0.1:{port}", f"localhost:{port}"):
        for base in (API, f"/temporal{API}", API.removeprefix("/api/v1")):
            for method, path in (("GET", "history"), ("POST", "terminate")):
                url = f"http://127.0.0.1:{port}{base}/{workflow}/{path}"
                with suppress(aiohttp.ClientError):
                    async with aiohttp.request(method, url, headers={"Host": host}) as answer:
                        statuses.add(answer.status)
    return statuses


async def test_a_cluster_that_allows_one_host_as_the_compose_stack_does_is_shown_too(tmp_path, model):
    tuning = yaml.safe_load((Path(__file__).parents[2] / "temporal/tuning.yaml").read_text())
    [allowed] = tuning["frontend.httpAllowedHosts"][0]["value"]
    port = free_port()
    host = allowed.replace("temporal", "localhost").replace("7243", str(port + 1000))
    settings = {"TEMPORAL_ADDRESS": f"127.0.0.1:{port}", "STRIX_TEMPORAL_HTTP_URL": f"http://{host}"}
    with subprocess.Popen(embedded.command(tmp_path / "db", port, host), stdout=subprocess.DEVNULL) as server:
        try:
            async with Stage(tmp_path / "home", model.env | settings) as stage:
                await stage.start()
                async with stage.signed_in() as owner:
                    assert "<script>" in await (await owner.get("/temporal")).text()
                    assert "default" in await (await owner.get("/temporal/api/v1/namespaces")).text()
                    server.kill()
                    away = await owner.get("/temporal/api/v1/namespaces", raise_for_status=False)
                    assert away.status == 503 and "does not answer" in await away.text()
        finally:
            server.kill()
