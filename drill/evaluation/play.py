"""Plays one scenario in a throw-away home, on a clock of its own."""

import gc
import json
import tempfile
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from activities.model import client
from bot import local
from core import clock
from core.errors import BadInput
from drill.evaluation import facts, turns
from drill.evaluation.scenario import Scenario, Script
from drill.fakes.anthropic import FakeModel, Reply, call, calls, silence, text
from drill.website import Site
from state.calendars import calendars
from state.files.atomic import write_atomic
from state.home import Home
from state.messaging import messages, posts
from state.reminders import firing, reminders
from state.runs import runs, spend, tool_calls, transcripts

SITE = "SITE"  # in a scenario, stands for the address of its pages
_SETTINGS = {
    "STRIX_PRIVATE_HOSTS": "127.0.0.1",
    "STRIX_PROVIDER_SEARCH": "off",
    "STRIX_PERCH_ROAM_PER_DAY": "0",
}


@dataclass(frozen=True)
class Player:
    """Who answers: the settings that reach a model, and files that replace those of a new home."""

    variables: Mapping[str, str]
    files: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Result:
    name: str
    faults: list[str]
    notifications: int = 0
    calls: int = 0
    usd: float = 0
    said: list[str] = field(default_factory=list)
    played: bool = True

    @property
    def passed(self) -> bool:
        return not self.faults


class _Clock:
    """Set to any time, from which it runs on."""

    def __init__(self) -> None:
        self.offset = 0.0

    def __call__(self) -> float:
        return time.monotonic() + self.offset

    def set(self, instant: float) -> None:
        self.offset = instant - time.monotonic()


async def play(scenario: Scenario, player: Player, answer: Script | None = None) -> Result:
    """If there is an `answer`, it is given in place of the model's."""
    gc.collect()  # closes the last home's databases, which would use up the limit on open files
    now, zone = _Clock(), {"STRIX_TIME_ZONE": scenario.zone}
    with tempfile.TemporaryDirectory(prefix="strix-eval-") as folder, clock.using(now):
        async with _actor() as actor, Site(scenario.pages) as server:
            site = f"http://{server.address}"
            scenario, root = _placed(scenario, site), Path(folder)
            now.set(_instant(scenario, scenario.before[0].at if scenario.before else scenario.now))
            staged = Home.open(root, _SETTINGS | zone | actor.env | {"STRIX_MODEL": "script"})
            for path, content in {
                **{f"workspace/{p}": c for p, c in scenario.files.items()},
                **player.files,
            }.items():
                write_atomic(root / path, content)
            await _add_calendar(staged, scenario)
            await _replay(staged, scenario, actor, now)
            _script(actor, answer or [], site)
            home = Home.open(root, _SETTINGS | zone | dict(player.variables)) if answer is None else staged
            return await _judged(home, scenario, scripted=answer is not None)


async def _add_calendar(home: Home, scenario: Scenario) -> None:
    if not scenario.calendar:
        return
    import icalendar

    from activities.sources.kinds import calendar

    whole, path = icalendar.Calendar.new(), home.root / "calendar.ics"
    for event in scenario.calendar:
        start = event.start.replace(tzinfo=home.zone())
        whole.add_component(
            icalendar.Event.new(summary=event.title, start=start, end=start + timedelta(hours=1))
        )
    path.write_bytes(whole.to_ical())
    await calendar.add(home, "own", calendars.Address.read(str(path), "", ""))


async def _replay(home: Home, scenario: Scenario, actor: FakeModel, now: _Clock) -> None:
    """The earlier turns go the real way too, so that the model sees them as it would in life."""
    for earlier in scenario.before:
        _pass_time(home, now, _instant(scenario, earlier.at))
        _script(actor, earlier.strix)
        if run := messages.get(home, local.say(home, earlier.they)).run:
            await turns.take(home, run)
            _refuse_errors(home, scenario, run)
    _pass_time(home, now, _instant(scenario, scenario.now))


def _refuse_errors(home: Home, scenario: Scenario, run: str) -> None:
    """A slip in a script must not pass for a wrong answer that was caught."""
    for failed in (made for made in tool_calls.of_run(home, run) if made.status == "error"):
        cause = json.loads(tool_calls.get(home, run, failed.step, failed.position).result or '""')
        raise BadInput(f"In {scenario.name}, the scripted call of {failed.tool} failed: {cause}")


def _pass_time(home: Home, now: _Clock, until: float) -> None:
    while (wake := reminders.earliest_wake(home)) and wake <= until:
        now.set(max(wake, now() + 1))
        firing.ring_due(home)
        posts.compose(home)
    now.set(until)
    posts.compose(home)


async def _judged(home: Home, scenario: Scenario, *, scripted: bool) -> Result:
    earlier, written = (
        facts.before(home),
        [scenario.they] if isinstance(scenario.they, str) else scenario.they,
    )
    sent = [local.say(home, words) for words in written if words]
    name = messages.get(home, sent[0]).run if sent else await turns.tick(home)
    if not name or runs.get(home, name).status != "running":
        raise BadInput(
            f"{scenario.name} never reaches the model: code answers it, or the tick finds no work."
        )
    try:
        await turns.take(home, name)
    except turns.OverBudget:
        return Result(
            scenario.name, ["not finished: the cap was reached"], usd=spend.of_run(home, name), played=False
        )
    if scripted:
        _refuse_errors(home, scenario, name)
    run, seen = runs.get(home, name), facts.after(home, name, earlier)
    faults = [f"the turn {run.outcome}: {run.detail}"] if run.outcome in ("failed", "halted") else []
    faults += filter(None, (expectation.complaint(seen) for expectation in scenario.expect))
    said = [str(notification["text"]) for notification in seen["notification"]]
    asked = sum(bool(step.reply) + step.failures for step in transcripts.of_run(home, name))
    return Result(scenario.name, faults, len(said), asked, spend.of_run(home, name), said)


def _script(actor: FakeModel, script: Script, site: str = SITE) -> None:
    steps = json.loads(json.dumps(script).replace(f"{SITE}/", f"{site}/"))
    actor.respond = lambda request: _reply(steps[request.step]) if request.step < len(steps) else silence()


def _reply(step: Mapping[str, Mapping[str, object] | str]) -> Reply:
    """A number after a tool's name, as in `set_reminder 2`, lets a step call it more than once."""
    return calls(*(text(v) if isinstance(v, str) else call(tool.split()[0], **v) for tool, v in step.items()))


def _placed(scenario: Scenario, site: str) -> Scenario:
    words = scenario.model_dump(include={"they", "files"})
    return scenario.model_copy(update=json.loads(json.dumps(words).replace(f"{SITE}/", f"{site}/")))


def _instant(scenario: Scenario, moment: datetime) -> float:
    return moment.replace(tzinfo=clock.load_zone(scenario.zone)).timestamp()


@asynccontextmanager
async def _actor() -> AsyncIterator[FakeModel]:
    """Gives the scripted answers. Its name is of no known model, so they are free."""
    async with FakeModel() as fake:
        fake.models = {"script"}
        try:
            yield fake
        finally:
            await client.close(fake.url)
