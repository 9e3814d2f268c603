"""Set-up's trial of a model that Strix does not know: three short scenarios, with the real prompt and tools.

A small model can call one tool on request, and still say that it has stored things when it has not.
"""

import asyncio
import json
import sys
from pathlib import Path

from core.errors import StrixError
from core.text import one_line
from drill.evaluation import scenario, suite
from drill.evaluation.play import Result
from drill.evaluation.scenario import Scenario
from state.home import Home
from state.host import trials


def scenarios() -> list[Scenario]:
    return [
        scenario.load(path) for path in sorted(Path(__file__).with_name("trial_scenarios").glob("*.yaml"))
    ]


def announcement(home: Home) -> str:
    model = home.settings.model
    usd = min(suite.likely_cost(home.settings, model, len(scenarios())), trials.CAP_USD)
    cost = f"about ${max(usd, 0.01):.2f}" if usd else "nothing"
    why = f"Strix does not know {model}, so it plays three short scenarios with it."
    return f"{why} That takes {trials.TIME}, and costs {cost}."


async def run(home: Home) -> str:
    """Keeps the result, and says it. If the model is unavailable or too dear, it raises and keeps nothing."""
    model, played = home.settings.model, scenarios()
    player = suite.player_for(home, model, plain=True)
    try:
        results = [result async for result in suite.results(played, player, trials.CAP_USD)]
    except StrixError as error:
        hint = " If it is only slow, raise STRIX_MODEL_IDLE_SECONDS." if "in time" in str(error) else ""
        raise StrixError(f"{model} could not play the scenarios. {error}{hint}") from None
    failures = [
        _failure(one, result)
        for one, result in zip(played, results, strict=True)
        if result.played and not result.passed
    ]
    if not failures and not all(result.played for result in results):
        raise StrixError(f"The scenarios were stopped at ${trials.CAP_USD:g}, so {model} is not judged.")
    trials.record(home, model, failures)
    return trials.verdict(home, model)


def _failure(one: Scenario, result: Result) -> str:
    said = one_line(" ".join(result.said), 160)
    return f"It did not {one.about}. " + (f"You would have read: “{said}”" if said else "It said nothing.")


if __name__ == "__main__":
    given = json.load(sys.stdin)
    try:
        print(asyncio.run(run(Home.open(Path(given["root"]), given["environ"]))))
    except StrixError as failure:
        print(failure)
        sys.exit(1)
