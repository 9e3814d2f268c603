"""While a large calendar is read again and again: how late reminders and replies are, and what the worker keeps."""

import asyncio
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil

from benchmarks.rig import exchange, percentile, rig
from core.messages import LOCAL
from core.when import When
from drill.stage import Stage, until
from state.calendars import calendars
from state.messaging import messages
from state.reminders import reminders
from state.sources import store

ROUNDS = 5


def write(path: Path, count: int, shift: int) -> None:
    """One event in fifty repeats weekly. Each `shift` moves them all."""
    first, lines = datetime.now(UTC) + timedelta(days=1, minutes=shift), ["BEGIN:VCALENDAR", "VERSION:2.0"]
    for number in range(count):
        start = first + timedelta(days=360 * number / count)
        lines += ["BEGIN:VEVENT", f"UID:{number}@example.com", f"SUMMARY:Meeting number {number}"]
        lines += [f"DTSTART;TZID=Europe/Berlin:{start:%Y%m%dT%H%M00}", "DURATION:PT45M", "LOCATION:Room 4"]
        if number % 50 == 0:
            lines.append("RRULE:FREQ=WEEKLY")
        lines += ["DESCRIPTION:" + "Notes. " * 70, "END:VEVENT"]
    path.write_text("\r\n".join([*lines, "END:VCALENDAR", ""]))


async def probe(stage: Stage, late: list[float], replies: list[float]) -> None:
    home, due = stage.home, time.time() + 0.5
    text = f"Due at {due}"
    reminders.add(home, text, When.at(due), nudge=False)
    replies.append(await exchange(stage, "hello"))
    arrived = await until(lambda: [m.at for m in messages.last(home, LOCAL, 10) if text in m.text])
    late.append(arrived[0] - due)


def show(label: str, late: list[float], replies: list[float]) -> None:
    for name, values in (("reminder late", late), ("reply", replies)):
        print(
            f"{label}, {name}: median {percentile(values, 0.5):.3f} s, worst {max(values):.3f} s of {len(values)}"
        )


async def main(count: int) -> None:
    async with rig(STRIX_CALENDAR_MINUTES="1440") as (stage, _):
        home, path = stage.home, stage.root.with_name("large.ics")
        worker = psutil.Process(stage.pids()["worker"])
        await probe(stage, [], [])
        late, replies = [], []
        for _ in range(10):
            await probe(stage, late, replies)
        show("idle", late, replies)
        late, replies, memory = [], [], [worker.memory_info().rss]
        write(path, count, 0)
        number = calendars.add(home, "large", calendars.Address.read(str(path))).id
        for shift in range(ROUNDS):
            write(path, count, shift)
            began = time.time()
            store.ask(home, number)
            while ((source := store.get(home, number)).checked_at or 0) < began:
                await probe(stage, late, replies)
            memory.append(worker.memory_info().rss)
            print(
                f"read {count:,} events: {(source.checked_at or 0) - began:.1f} s {source.trouble}",
                flush=True,
            )
        show("reading", late, replies)
        print("worker MiB, before and after each read:", *(round(size / 2**20) for size in memory))


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 5_000))
