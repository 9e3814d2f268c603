"""The call_model activity. A step that has a stored reply is never paid for again."""

import asyncio
import json
import logging
import sqlite3
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities import durable, runtime
from activities.model import (
    client,
    fallback,
    faults,
    inputs,
    plan,
    prices,
    recovery,
    refused_tools,
    transcript,
)
from activities.model.faults import Fault
from activities.model.providers import provider_for
from activities.web import provenance
from core import tracing
from core.errors import StrixError
from core.payloads import StepInput, StepResult
from core.settings import Settings
from state.home import Home
from state.intake import outage
from state.runs import runs, spend, transcripts
from state.runs.runs import Run

T = TypeVar("T")

log = logging.getLogger(__name__)


@activity.defn
async def call_model(step: StepInput) -> StepResult:
    home = runtime.home()
    return await durable.carry(
        home, step.run, f"model call {step.step + 1}", lambda: _step(home, step.run, step.step)
    )


def model_for(settings: Settings, run: Run) -> str:
    return (run.lane == runs.BACKGROUND and settings.background_model) or settings.model


async def warm_up(home: Home) -> None:
    """Loads what the first turn would otherwise wait for. A fallback is loaded only when it is needed."""
    settings = home.settings
    if not settings.missing_for(settings.model):
        await client.client_for(settings)
        await asyncio.to_thread(prices.of_model, settings, settings.model)


async def _step(home: Home, name: str, step: int) -> StepResult:
    run = await asyncio.to_thread(_admit, home, name, step)
    if isinstance(run, StepResult):
        return run
    await asyncio.to_thread(inputs.prepare, home, run, step)
    return await _ask_each(home, run, step)


def _admit(home: Home, name: str, step: int) -> Run | StepResult:
    """The run, if the model is to be asked now; or else the step's result."""
    if stored := transcript.result(home, name, step):
        return stored
    run = runs.get(home, name)
    if run.status == "completed":  # reset in the UI after it was halted
        return StepResult(ends=True)
    if halted := plan.reason_to_halt(home, run, step):
        return StepResult(ends=True, halted=halted)
    if not spend.allows_run(home, run):
        if not run.rules.waits_for_budget:
            return StepResult(ends=True, halted="the budget for background work is spent")
        raise recovery.over_budget(home, run)
    if not runs.take_lane(home, run):
        raise durable.waiting(runs.QUEUED, 0.5)
    return run


async def _ask_each(home: Home, run: Run, step: int) -> StepResult:
    """Asks the chosen model and its fallback until one answers. Only an answer is stored, so no tool repeats."""
    chosen, failed = model_for(home.settings, run), dict[str, Fault]()
    for model in await asyncio.to_thread(fallback.order, home, run.id, step, chosen):
        outcome = await _ask(home, run, step, model)
        if isinstance(outcome, StepResult):
            if chosen in failed:
                await asyncio.to_thread(fallback.tell_if_lasting, home, chosen, failed[chosen], model)
            return outcome
        failed[model] = outcome
        if error := await asyncio.to_thread(_after_failure, home, run, step, model, outcome):
            raise error
    fault = failed[chosen]
    if len(failed) > 1:  # the other may be back sooner than this one says that it will
        fault = replace(fault, retry_after=min(fault.retry_after, fallback.REST_SECONDS))
    raise await asyncio.to_thread(recovery.react_to, home, run, step, fault)


def _after_failure(home: Home, run: Run, step: int, model: str, fault: Fault) -> ApplicationError | None:
    """None if the next model is to be asked."""
    if fault.kind in faults.UNAVAILABLE:
        fallback.rest(home, model, fallback.REST_SECONDS if fault.slow else fault.retry_after)
    elif fault.kind == "tool" and refused_tools.leave_out(home, run, model, fault):
        return durable.waiting(home.settings.redact(fault.cause), 0.1)
    else:
        error = recovery.react_to(home, run, step, fault)
        if model == model_for(home.settings, run) or not error.non_retryable:
            return error
        fallback.rest(home, model)  # a turn that is beyond the fallback waits for the chosen model
    if spend.allows_run(home, run):
        return None
    return durable.waiting("The call that failed took the last of the budget.", 0.1)


async def _ask(home: Home, run: Run, step: int, model: str) -> StepResult | Fault:
    settings, provider = home.settings, provider_for(model)
    if missing := provider.missing(settings, model):
        return Fault("no key", missing)
    rates = await asyncio.to_thread(prices.of_model, settings, model)
    request = await asyncio.to_thread(_request, home, run, step, model)
    about = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": provider.name,
        "gen_ai.request.model": model,
    }

    def bill_cancelled(answer: client.Answer) -> None:
        if answer.usage:
            spend.record(home, run, model, prices.tokens(answer.usage), prices.cost(answer.usage, rates))

    with tracing.span(f"chat {model}", run.trace, **about, **{"strix.run": run.id}) as span:
        answer = await client.ask(settings, request, on_cancel=bill_cancelled)
        tokens, usd = prices.tokens(answer.usage), prices.cost(answer.usage, rates)
        _measure(span, about, answer, tokens, usd)
    if answer.usage:
        await _insist(lambda: spend.record(home, run, model, tokens, usd))
    billed = {"model": model, "tokens": tokens, "usd": round(usd, 6)}
    return answer.fault or await _insist(lambda: _accept(home, run, step, answer, billed))


async def _insist(store: Callable[[], T]) -> T:
    """While the disk is full or busy, the answer waits in memory: asking again would be paying again."""
    while True:
        try:
            return await asyncio.to_thread(store)
        except (StrixError, sqlite3.OperationalError) as error:
            log.warning("Cannot store the model's answer yet: %s", error)
            await asyncio.sleep(2)


def _request(home: Home, run: Run, step: int, model: str) -> dict[str, Any]:
    settings = home.settings
    effort = {"output_config": {"effort": settings.effort}} if settings.effort else {}
    return {
        "model": model,
        "max_tokens": settings.max_tokens,
        **refused_tools.prefix_for(home, run, model),
        "messages": transcript.messages(home, run.id, step, model),
        "cache_control": {"type": "ephemeral"},  # moves along, so each step reads the one before
        **effort,
    }


def _accept(home: Home, run: Run, step: int, answer: client.Answer, bill: dict[str, Any]) -> StepResult:
    stop_reason = answer.stop_reason or ""
    with home.ledger.transaction():
        result = plan.plan(home, run, step, answer.content, stop_reason).model_copy(update=bill)
        reply, summary = json.dumps(answer.content), result.model_dump_json()
        transcripts.update(
            home, run.id, step, {"reply": reply, "stop_reason": stop_reason, "summary": summary}
        )
        provenance.note_reply(home, run.id, answer.content)
        runs.note_wait(home, run.id, "")
        if run.chatting:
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
