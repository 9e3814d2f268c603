"""The `strix` command, as a person and a script use it."""

import json
import subprocess
import sys
from datetime import datetime

import pytest

from drill.fakes.anthropic import call, error, say
from drill.stage import until


async def test_reminders_can_be_managed_with_nothing_running(stage):
    made = await stage.cli("remind", "2099-03-20 9am", "renew", "passport")
    assert made.stdout.startswith("Reminder r1 set for Fri 20 Mar 2099 at 09:00: renew passport\n")
    assert "not running" in made.stderr
    await stage.cli("remind", "every day at 8am", "meds \x1b[2J", "--important")
    assert "\x1b" not in (await stage.cli("reminders")).stdout
    await stage.cli("snooze", "r1", "2099-04-01", "10am")
    await stage.cli("drop", "2")
    (left,) = json.loads((await stage.cli("reminders", "--json")).stdout)
    assert (left["id"], left["due"], left["status"]) == ("r1", "2099-04-01T10:00:00+00:00", "snoozed")
    assert (await stage.cli("done", "r1")).returncode == 0
    assert "Snoozed until" in (await stage.cli("why", "r1")).stdout
    assert (await stage.cli("reminders", "--json")).stdout == "[]\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["remind", "yesterday 9am", "x"], "past"),
        (["done", "r9"], "no reminder"),
        (["retry", "chat-9"], "no run"),
        (["why", "'; --"], "no run, reminder or job"),
        (["approve", "a1"], "no approval"),
        (["jobs", "--remove", "x"], "no job"),
        (["budget", "nan"], "dollars"),
        (["say", " "], "empty"),
        (["remnd"], "Did you mean remind?"),
    ],
)
async def test_bad_input_exits_with_2_and_names_the_cause(stage, words, cause):
    done = await stage.cli(*words)
    assert (done.returncode, done.stdout, cause in done.stderr) == (2, "", True)


async def test_the_same_reminder_is_the_same_instant_whatever_the_hosts_zone(stage):
    stage.env["STRIX_TIME_ZONE"] = "Europe/Berlin"
    for host in ("UTC", "Asia/Tokyo", "America/Los_Angeles"):
        stage.env["TZ"] = host
        await stage.cli("remind", "2099-07-01 9am", host)
    listed = json.loads((await stage.cli("reminders", "--json")).stdout)
    assert [datetime.fromisoformat(item["due"]) for item in listed] == [
        datetime.fromisoformat("2099-07-01T07:00Z")
    ] * 3


async def test_a_day_with_the_real_command(stage, model):
    early = await stage.cli("say", "said while it was off")
    assert (early.returncode, "kept and unread" in early.stderr) == (1, True)
    model.script(say("Caught up."), call("list_memories"), error(400, message="bad luck"), say("A find."))
    await stage.start()
    await until(stage.said)
    tick = await stage.cli("perch")
    assert (tick.returncode, "bad luck" in tick.stderr) == (1, True)
    failed, chat = json.loads((await stage.cli("runs", "--json")).stdout)
    assert [(run["kind"], run["status"]) for run in (failed, chat)] == [
        ("perch", "failed"),
        ("chat", "completed"),
    ]
    assert failed["url"].endswith(failed["id"])
    assert (await stage.cli("retry", failed["id"], "--wait")).returncode == 0
    assert (await stage.cli("say", "hello", "there")).stdout == "ok\n"
    assert await stage.said() == ["Caught up.", "A find.", "ok"]


async def test_with_no_key_it_starts_says_what_to_set_and_keeps_reminders(stage):
    del stage.env["ANTHROPIC_API_KEY"]
    await stage.start()
    assert "ANTHROPIC_API_KEY" in stage.output.read_text()
    assert "Reminder r1 set" in (await stage.cli("say", "remind me in 2 seconds to stretch")).stdout
    unanswered = await stage.cli("say", "how are you")
    assert (unanswered.returncode, "ANTHROPIC_API_KEY" in unanswered.stderr) == (1, True)

    async def rung():
        return any(said.startswith("⏰ stretch") for said in await stage.said())

    await until(rung)


def test_quick_commands_import_nothing_heavy():
    check = (
        "import sys, cli.main, cli.when, cli.reminders, cli.runs, cli.chat;"
        "print(*sorted({'anthropic', 'temporalio', 'discord', 'aiohttp', 'pydantic'} & sys.modules.keys()))"
    )
    assert (
        subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout
        == "\n"
    )
