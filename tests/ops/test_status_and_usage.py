import json
import os
import subprocess
import sys
import time

import pytest

from core.when import When, parse
from state.health import health
from state.home import Home
from state.host import locks
from state.intake import outage
from state.jobs import jobs
from state.messaging import deliveries, outbox, posts
from state.reminders import reminders
from state.reports import status
from state.runs import runs

pytestmark = pytest.mark.offline

ENVIRON = {
    "STRIX_TIME_ZONE": "Asia/Tokyo",
    "STRIX_QUIET_HOURS": "off",
    "ANTHROPIC_API_KEY": "sk-ant-0123456789",
}


@pytest.fixture
def home(tmp_path):
    return Home.open(tmp_path / "home", ENVIRON)


def strix(home, *words):
    environ = ENVIRON | {"STRIX_HOME": str(home.root), "COLUMNS": "64", "PYTHONUTF8": "1"}
    command = [sys.executable, "-m", "cli", *words]
    return subprocess.run(command, env=environ, capture_output=True, text=True, check=True).stdout


def test_status_follows_the_processes(home):
    assert "not running" in strix(home, "status")
    worker = locks.take(home.run, "worker")
    assert "has not reached Temporal" in status.report(home)
    health.report_worker(home, True)
    assert "the bot (chat channels, HTTP) is not" in status.report(home)
    bot = locks.take(home.run, "bot")
    assert status.report(home).startswith("Strix is running.")
    os.close(worker), os.close(bot)
    assert "not running" in status.report(home)


def test_status_lists_the_next_things_in_order(home):
    for hours in (5, 1, 4, 3):
        reminders.add(home, f"errand in {hours}", When.at(time.time() + hours * 3600))
    jobs.schedule(home, "briefing", "Write it.", parse("every 2 hours", time.time(), home.zone()))
    lines = status.report(home).split("Next:\n")[1].splitlines()
    assert [line.split(": ")[1] for line in lines] == [
        "errand in 1 (r2)",
        "briefing (job)",
        "errand in 3 (r4)",
    ]


def test_status_names_what_is_stuck_and_fits_one_discord_message(tmp_path):
    home = Home.open(tmp_path, ENVIRON | {"DISCORD_TOKEN": "a-bots-token-01"})
    long = "x" * 400
    for n in range(30):
        reminders.add(home, f"{n} {long}", When.at(time.time() + 3600 * (n + 1)))
        runs.end(home, runs.start(home, "perch", str(n), long), "failed", detail=f"It broke {long}")
        runs.note_wait(home, runs.start(home, "job", str(n), long), f"Waiting for budget {long}")
        outbox.notice(home, f"notice-{n}", f"Hello {long}")
        posts.compose(home)
    deliveries.mark_undelivered(home, deliveries.unsent(home)[-1], f"Discord refused it {long}")
    home.ledger.execute("UPDATE outbox SET due = due - 300")
    outage.begin(home, "key", f"The key sk-ant-0123456789 was rejected {long}")
    report = status.report(home)
    for wanted in ("`retry perch-29`", "job-0: Waiting for budget", "Undelivered", "not reached Discord"):
        assert wanted in report
    assert "The key [secret] was rejected" in report
    assert len(report) <= 2000
    assert "`strix retry perch-29`" in status.report(home, in_terminal=True)


def test_the_work_of_status_does_not_grow_with_the_home(home):
    def instructions():
        counted = []
        home.ledger.db.set_progress_handler(lambda: counted.append(1), 10)
        status.report(home)
        home.ledger.db.set_progress_handler(None, 0)
        return len(counted)

    def add(count):
        with home.ledger.transaction():
            for n in count:
                reminders.add(home, f"errand {n}", When.at(time.time() + 3600 + n))
                home.ledger.insert("posts", id=str(n), channel="local", body="{}", status="sent")
                home.ledger.insert(
                    "messages", source_id=str(n), channel="local", author="owner", text="", at=n
                )

    add(range(600))
    few = instructions()
    add(range(600, 3000))
    assert instructions() < few * 1.2


def pay(home, days_ago, kind, usd, fresh, cached):
    tokens = {
        "input_tokens": fresh,
        "output_tokens": 10,
        "cache_read_tokens": cached,
        "cache_write_tokens": 0,
    }
    home.ledger.insert(
        "spend", at=time.time() - days_ago * 86_400, run="r", kind=kind, model="m", usd=usd, **tokens
    )


def test_usage_charts_days_and_kinds_with_the_cache_rate(home):
    assert "No model calls" in strix(home, "usage")
    pay(home, 3, "chat", 1.5, 100, 900)
    pay(home, 3, "perch", 0.5, 1000, 0)
    pay(home, 1, "chat", 1.0, 100, 900)
    pay(home, 40, "chat", 99, 1, 1)
    lines = [line.split() for line in strix(home, "usage").splitlines()]
    assert [line[3:] for line in lines[:3]] == [
        ["$2.00", "█" * 30 + "▓" * 10],
        ["$0.00"],
        ["$1.00", "█" * 20],
    ]
    assert ["█", "chat", "$2.50", "2", "2,000", "20", "90%"] in lines
    assert ["all", "$3.00", "3", "3,000", "30", "60%"] in lines
    assert [row["usd"] for row in json.loads(strix(home, "usage", "--json", "--days", "60"))] == [
        99,
        1.5,
        0.5,
        1,
    ]
