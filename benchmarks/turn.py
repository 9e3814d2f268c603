"""A turn's latency beside a bare workflow, its request size, restart time, and the quick commands."""

import asyncio
import sys
import time
from statistics import median

from benchmarks.bare import bare
from benchmarks.rig import command, exchange, percentile, rig
from drill.fakes.anthropic import FakeModel, Reply, Request, call, hang, say
from drill.stage import Stage, until

ROUNDS = int(sys.argv[1]) if sys.argv[1:] else 40
STEPS = 6
RESTARTS = max(1, ROUNDS // 8)


def respond(request: Request) -> Reply:
    wants_tools = "tools please" in request.body["messages"][0]["content"][-1]["text"]
    if wants_tools and request.step < STEPS:
        return call("read", path="state/inbox.md", offset=1 + request.step % 2)
    return say("ok")


async def latency(stage: Stage, model: FakeModel) -> None:
    """The two take turns, with a pause as between a person's messages."""
    times: dict[str, list[float]] = {name: [] for name in ("reply", "bare reply", "step", "bare step")}
    async with bare() as run_bare:
        for number in range(ROUNDS):
            await asyncio.sleep(0.3)
            times["reply"].append(await exchange(stage, f"hello {number}"))
            await asyncio.sleep(0.3)
            await exchange(stage, "tools please")
            times["step"].append((model.requests[-1].at - model.requests[-1 - STEPS].at) / STEPS)
            await asyncio.sleep(0.3)
            began, tools = time.time(), await run_bare(1 + STEPS)
            times["bare reply"].append(tools[0] - began)
            times["bare step"].append((tools[-1] - tools[0]) / STEPS)
    for name in ("reply", "step"):
        ours, theirs = median(times[name]), median(times[f"bare {name}"])
        slowest = percentile(times[name], 0.95)
        print(
            f"{name}: {ours * 1000:.0f} ms (p95 {slowest * 1000:.0f});"
            f" bare {theirs * 1000:.0f} ms; ratio {ours / theirs:.2f}"
        )


async def restart(stage: Stage, model: FakeModel, *parts: str) -> float:
    """Kills in the middle of a model call, and returns the seconds until that call is made again."""
    model.script(hang())
    count = len(model.requests)
    await stage.http("POST", "/messages", json={"text": "hello"})
    await until(lambda: len(model.requests) > count)
    await asyncio.sleep(1)
    stage.kill(*parts)
    began = time.time()
    if not parts:
        stage.launch()
    await until(lambda: len(model.requests) > count + 1)
    await until(stage.is_healthy)
    await asyncio.sleep(2)
    return model.requests[count + 1].at - began


async def calls_without_need(stage: Stage, model: FakeModel) -> int:
    """Model calls for what code should answer by itself."""
    (stage.home.workspace / "state/routines").mkdir(exist_ok=True)
    (stage.home.workspace / "state/routines/morning.md").write_text("- Shower\n- Dress\n- Keys\n")
    for words in (["task", "Pay the invoice"], ["remind", "in 1 hour", "Tea"], ["routine", "morning"]):
        await command(stage, *words)
    before = len(model.requests)
    for text in ("next", "today", "what now?", "now", "snooze r1 2h", "done t1", "undo"):
        await exchange(stage, text)
    return len(model.requests) - before


async def main() -> None:
    async with rig() as (stage, model):
        model.respond = respond
        await exchange(stage, "hello")
        print(f"request for a plain reply: {model.requests[0].size:,} bytes in {len(model.requests)} call")
        await latency(stage, model)
        for name, parts in (("the worker", ["worker"]), ("everything", [])):
            seconds = [await restart(stage, model, *parts) for _ in range(RESTARTS)]
            print(
                f"kill -9 of {name} to the resumed step: {median(seconds):.1f} s (slowest {max(seconds):.1f})"
            )
        for words in (["--help"], ["when", "every weekday at 8am"], ["reminders"]):
            print(f"strix {words[0]}: {median([await command(stage, *words) for _ in range(9)]):.2f} s")
        print(f"model calls for next, today, now and answers: {await calls_without_need(stage, model)}")


if __name__ == "__main__":
    asyncio.run(main())
