"""Captures, buttons, messages and files over HTTP, with no worker."""

import json
import re
import time

import pytest
from aiohttp import FormData

from bot.web.views import VIEWS
from core import clock
from state import commands
from state.jobs import jobs
from state.messaging import messages
from state.reminders import firing, open_reminders, reminders
from state.tasks import tasks
from state.workspace import workspace


@pytest.fixture
def settings():
    return {"STRIX_ATTACHMENT_LIMIT_MB": "2", "GITHUB_TOKEN": "Sup3r-secret-value"}


async def test_a_resent_request_acts_once_and_other_words_are_another_request(owner, home):
    first = await owner.post("/now/capture", key="k", text="bins in 20 min")
    assert await owner.post("/now/capture", key="k", text="bins in 20 min", waited="9") == first
    await owner.post("/now/capture", key="k", text="cat in 20 min")
    assert sorted(item.text for item in open_reminders.find(home)) == ["bins", "cat"]
    await owner.post("/do", command=first["undo"])
    assert [item.text for item in open_reminders.find(home)] == ["cat"]


async def test_a_time_counts_from_when_it_was_written(owner, home):
    await owner.post("/now/capture", text="oven in 20 min", waited="1500")
    assert reminders.get(home, "r1").next_at == pytest.approx(time.time() - 300, abs=30)


@pytest.mark.parametrize("text", ["meds every weekday at 8am", "call mum in 2 days at 6pm", "wake me at 7am"])
async def test_what_is_set_is_what_was_shown(owner, home, text):
    shown = (await owner.post("/now/preview", text=text))["text"]
    await owner.post("/now/capture", text=text)
    stored = reminders.get(home, "r1")
    assert shown.endswith(f"{clock.friendly(stored.next_at, time.time(), home.zone())}: {stored.text}")
    assert stored.repeats == ("every" in text)


async def test_a_wish_to_be_reminded_never_becomes_a_silent_task(owner, home):
    answer = await owner.post("/now/capture", text="remind me about the vet")
    assert "will not ring without a time" in answer["text"] or "will answer in the chat" in answer["text"]


async def test_an_edit_leaves_alone_what_changed_elsewhere(owner, home):
    await owner.post("/lists/tasks", text="Tax", minutes="30")
    commands.call(commands.Request(home), "edit", id="t1", text="Tax return")
    await owner.post("/lists/task", id="t1", text="Tax", was_text="Tax", minutes="", was_minutes="30")
    assert (tasks.get(home, "t1").text, tasks.get(home, "t1").minutes) == ("Tax return", None)


async def test_a_time_to_leave_is_set_and_cleared_with_its_box(owner, home):
    await owner.post("/lists", text="School run", when="in 2 hours", leave="on")
    assert reminders.get(home, 1).leave
    await owner.post("/lists/reminder", id="r1", was_leave="on")
    assert not reminders.get(home, 1).leave


async def test_a_page_that_was_away_hears_only_of_what_still_waits(owner, home):
    for text in ("tea", "bins"):
        commands.call(commands.Request(home, at=time.time() - 61), "remind", when="in 1 min", text=text)
        firing.ring_due(home)
    commands.run(commands.Request(home), "done r1")
    async with owner.client.get("/events?after=0") as stream:
        news = json.loads((await stream.content.readline()).removeprefix(b"data: "))
    assert ["bins" in ring["text"] for ring in news["rings"]] == [True]


async def upload(owner, name, data):
    form = FormData({"key": "k", "text": "look"})
    form.add_field("files", data, filename=name)
    return await (await owner.client.post("/chat", data=form, headers=owner.origin)).json()


async def test_an_upload_is_stored_once_under_a_safe_name_as_outside_words(owner, home):
    assert "2 MB" in (await upload(owner, "big.bin", b"x" * 2_200_000))["text"]
    for _ in range(2):
        await upload(owner, "../../$(x).png", b"x" * 1_500_000)
    (message,) = [message for message in messages.last(home, "local", 9) if message.author == "owner"]
    (saved,) = (home.workspace / "state/attachments").iterdir()
    assert (
        message.untrusted and message.files == [f"state/attachments/{saved.name}"] and "$" not in saved.name
    )


@pytest.mark.parametrize("name", ["page.html", "drawing.svg", "script.js", "report.pdf", 'a"b.txt'])
async def test_the_agents_files_are_only_downloads(owner, home, name):
    workspace.write_bytes(home, f"state/{name}", b"<script>Sup3r-secret-value</script>")
    response = await owner.client.get("/files", params={"path": f"state/{name}"})
    assert (
        response.content_type == "application/octet-stream"
        and response.content_disposition.type == "attachment"
    )
    assert "sandbox" in response.headers["Content-Security-Policy"]
    assert await response.read() == b"<script>[secret]</script>"


@pytest.mark.parametrize("path", ["../run/token", "../.env", "state/link", "state"])
async def test_no_file_outside_the_workspace_is_served(owner, home, path):
    (home.workspace / "state/link").symlink_to(home.run / "token")
    assert (await owner.client.get("/files", params={"path": path})).status == 400


@pytest.mark.parametrize("junk", ["", "-1", "９" * 30, "\0%s'\"<"])
async def test_junk_in_any_field_gets_a_sentence_and_no_crash(owner, junk):
    names = "id from before count path q text when name command device waiting url every usd zone words steps until"
    fields = dict.fromkeys(names.split(), junk)
    for method, path in [route for route in VIEWS if route[1] not in ("/setup/test", "/setup/openai")]:
        given = {"params": fields} if method == "GET" else {"data": fields | {"key": "k"}}
        response = await owner.client.request(method, path, headers=owner.origin, **given)
        assert response.status < 500, (method, path)


async def test_a_job_that_takes_an_old_name_says_so_and_can_be_undone(owner, home):
    for prompt in ("Plan the week", "Tidy the notes"):
        said = await owner.post("/lists/jobs", name="weekly", when="every sunday at 5pm", prompt=prompt)
    assert "replaces the job of that name" in said["text"] and "Plan the week" in said["text"]
    await owner.post("/do", command=said["undo"])
    assert jobs.get(home, "weekly").prompt == "Plan the week"


async def test_a_toast_names_no_id_and_no_command_to_type(owner, home):
    said = [await owner.post("/lists", text=f"pills {n}", when="every day at 9am") for n in range(21)]
    for line in ("reminders", "snooze r1 2h", "task stamps", "done t1", "undo", "drop r2"):
        said.append(await owner.post("/do", command=line))
    assert [
        answer["text"] for answer in said if re.search(r"`|\([a-z]\d+\)|Reminder r", answer["text"])
    ] == []
