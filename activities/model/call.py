"""The call_model activity. A step that has a stored reply is never paid for again."""

import asyncio
import json
import logging
import sqlite3
from collections.abc import Callable
from typing import Any, TypeVar

from temporalio import activity

from activities import durable, runtime
from activities.model import client, faults, inputs, plan, prices, recovery, transcript
from activities.web import provenance
from core import tracing
from core.errors import StrixError
from core.payloads import StepInput, StepResult
from core.settings import Settings
from state.home import Home
from state.ledger.connection import Row
from state.messaging import outage
from state.runs import runs, spend

T = TypeVar("T")

log = logging.getLogger(__name__)


@activity.defn
async def call_model(step: StepInput) -> StepResult:
    home = runtime.home()
    return await durable.carry(
        home, step.run, f"model call {step.step + 1}", lambda: _step(home, step.run, step.step)
    )


def model_for(settings: Settings, run: Row) -> str:
    return (run["lane"] == runs.BACKGROUND and settings.background_model) or settings.model


async def _step(home: Home, name: str, step: int) -> StepResult:
    stored = transcript.get(home, name, step)
    if stored and stored["summary"]:
        return StepResult.model_validate_json(stored["summary"])
    run, settings = runs.get(home, name), home.settings
    if run["status"] == "completed":  # reset in the UI after it was halted
        return StepResult(ends=True)
    if halted := plan.reason_to_halt(home, name, step):
        return StepResult(ends=True, halted=halted)
    if not spend.allows(home, background=run["lane"] == runs.BACKGROUND):
        if run["kind"] == "perch":
            return StepResult(ends=True, halted="the budget for background work is spent")
        raise recovery.over_budget(home, run)
    if not runs.take_lane(home, run):
        raise durable.waiting(runs.QUEUED, 0.5)
    await inputs.prepare(home, run, step)
    if not settings.anthropic_api_key:
        raise recovery.react_to(home, run, step, faults.NO_KEY)
    return await _ask(home, run, step)


async def _ask(home: Home, run: Row, step: int) -> StepResult:
    settings = home.settings
    model = model_for(settings, run)
    rates = await asyncio.to_thread(prices.rates, model, settings.prices)
    request = _request(home, run, step, model)
    about = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "anthropic",
        "gen_ai.request.model": model,
    }

    def bill(answer: client.Answer) -> None:
        if answer.usage:
            spend.record(home, run, model, prices.tokens(answer.usage), prices.cost(answer.usage, rates))

    with tracing.span(f"chat {model}", run["trace"], **about, **{"strix.run": run["id"]}) as span:
        answer = await client.ask(settings, request, on_cancel=bill)
        tokens, usd = prices.tokens(answer.usage), prices.cost(answer.usage, rates)
        _measure(span, about, answer, tokens, usd)
    await _insist(lambda: bill(answer))
    if fault := answer.fault or faults.of_stop(answer.stop_reason, answer.stop_details):
        raise recovery.react_to(home, run, step, fault)
    return await _insist(
        lambda: _accept(home, run, step, answer, {"model": model, "tokens": tokens, "usd": round(usd, 6)})
    )


async def _insist(store: Callable[[], T]) -> T:
    """While the disk is full or busy, the answer waits in memory: asking again would be paying again."""
    while True:
        try:
            return store()
        except (StrixError, sqlite3.OperationalError) as error:
            log.warning("Cannot store the model's answer yet: %s", error)
            await asyncio.sleep(2)


def _request(home: Home, run: Row, step: int, model: str) -> dict[str, Any]:
    settings = home.settings
    prefix = json.loads(home.ledger.value("SELECT body FROM prefixes WHERE hash = ?", run["prefix"]))
    effort = {"output_config": {"effort": settings.effort}} if settings.effort else {}
    return {
        "model": model,
        "max_tokens": settings.max_tokens,
        **prefix,
        "messages": transcript.messages(home, run["id"], step),
        "cache_control": {"type": "ephemeral"},  # moves along, so each step reads the one before
        **effort,
    }


def _accept(home: Home, run: Row, step: int, answer: client.Answer, bill: dict[str, Any]) -> StepResult:
    stop_reason = answer.stop_reason or ""
    with home.ledger.transaction():
        result = plan.plan(home, run, step, answer.content, stop_reason).model_copy(update=bill)
        transcript.store_reply(home, run["id"], step, answer.content, stop_reason, result.model_dump_json())
        provenance.note_reply(home, run["id"], answer.content)
        runs.note_wait(home, run["id"], "")
        if run["lane"] == runs.CONVERSATION:
            outage.end(home)
    return result


def _measure(
    span: tracing.Span, about: dict[str, str], answer: client.Answer, tokens: dict[str, int], usd: float
) -> None:
    for name, count in (("input", sum(tokens.values()) - tokens["output"]), ("output", tokens["output"])):
        span.set_attribute(f"gen_ai.usage.{name}_tokens", count)
        tracing.record("gen_ai.client.token.usage", count, **about, **{"gen_ai.token.type": name})
    span.set_attribute("gen_ai.response.finish_reasons", [answer.stop_reason or "error"])
    if answer.fault:
        span.set_attribute("error.type", answer.fault.kind)
    tracing.record("strix.cost", usd, **about)
