"""Plays many scenarios with one model, within a cap."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

import tomlkit

from activities.model import prices
from core.config import FIELDS, env_name
from core.settings import Settings
from core.settings.servers import VARIABLES
from drill.evaluation.play import Player, Result, play
from drill.evaluation.scenario import Scenario
from state.files.atomic import read_text
from state.home import Home
from state.memory.blocks import open_blocks
from state.memory.blocks.base import path_of

TYPICAL_USE = {"input_tokens": 12_000, "output_tokens": 1200}  # two calls, with nothing read from a cache
CHARACTER = ("persona", "bot_values", "limitations")
# Only these reach a scenario's home: never a channel, an MCP server or a repository.
_MODEL_SETTINGS = (
    *("anthropic_api_key", "anthropic_base_url", "anthropic_workspace_id"),
    *("effort", "max_tokens", "max_steps", "model_idle_seconds", "model_call_seconds"),
)


def likely_cost(settings: Settings, model: str, scenarios: int) -> float:
    return scenarios * prices.cost(TYPICAL_USE, prices.of_model(settings, model))


def player_for(home: Home, model: str, *, plain: bool) -> Player:
    """Unless `plain`, it has the home's own character and skills, but none of its notes about the person."""
    settings = home.settings
    variables = {env_name(FIELDS[name]): str(getattr(settings, name)) for name in _MODEL_SETTINGS}
    variables |= {name: settings.variable(name) for name in VARIABLES}
    files = {"config.toml": tomlkit.dumps({"prices": dict(settings.prices)})}
    if home.exists and not plain:
        own = {
            path_of(block.label): block.value for block in open_blocks(home).all() if block.label in CHARACTER
        }
        for path in home.workspace.glob("skills/*/*.md"):
            own[path.relative_to(home.workspace).as_posix()] = read_text(path)
        files |= {f"workspace/{path}": text for path, text in own.items()}
    return Player(variables | {"STRIX_MODEL": model, "STRIX_CACHE_TTL": "5m"}, files)


async def results(scenarios: Sequence[Scenario], player: Player, cap: float) -> AsyncIterator[Result]:
    """What is left of the cap is each home's daily budget, so at most one call goes past it."""
    for scenario in scenarios:
        if cap <= 0:
            yield Result(scenario.name, ["not run: the cap was reached"], played=False)
            continue
        budget = {"STRIX_DAILY_BUDGET_USD": f"{cap:.9f}"}
        result = await play(scenario, replace(player, variables={**player.variables, **budget}))
        cap = cap - result.usd if result.played else 0
        yield result


async def verified(scenario: Scenario) -> Result:
    """Whether a scenario tells its right answer from its wrong one. No model is asked."""
    if scenario.right is None or scenario.wrong is None:
        return Result(scenario.name, ["it needs a `right` and a `wrong` answer"])
    right, wrong = [await play(scenario, Player({}), answer) for answer in (scenario.right, scenario.wrong)]
    faults = [f"the right answer fails: {fault}" for fault in right.faults]
    if wrong.passed:
        faults.append("the wrong answer passes")
    return replace(right, faults=faults)
