"""Whatever an argument holds, a command either works or says in one line why not."""

import random
import sys

import pytest

from bot import mcp_tools
from cli.main import main
from core.errors import BadInput, StrixError
from state import commands
from state.reminders import open_reminders

NUMBERS = [0, -1, 10**15, 10**30, 1e-320, 1e308, float("nan"), float("inf")]
TIMES = ["9999-12-31", "9999-12-31T23:59:59-23:00", "0001-01-01", "in 99999999999 days", "every 0 minutes"]
TEXTS = ["", " ", "\ud83d", "a\0b", "x" * 100_001, "9" * 5000, "nan", "1e400", "²", "../..", "r" + "9" * 30]
SHAPES = [True, [], [[]], ["\ud83d"], [["a", "9999-12-31"]], {"a": 1}, [{"text": 5, "due": [], "steps": 1}]]
EXTREMES = NUMBERS + TIMES + TEXTS + SHAPES
USUAL = {
    "when": "tomorrow 9am",
    "until": "tomorrow",
    "duration": "5m",
    "kind": "task",
    "url": "http://a.test/",
}


class TakenBack(Exception):
    """Rolls the ledger back, so that each value meets the same home."""


@pytest.fixture
def lived_in(home):
    for line in ("remind 9am pills", "task stamps", "focus 25m", "watch http://a.test/"):
        commands.run(commands.Request(home), line)
    commands.call(commands.Request(home), "job", name="usual", when="every day at 9", prompt="Look")
    return home


def fault(home, act):
    """What is wrong with how `act` ends, if anything."""
    try:
        with home.ledger.transaction():
            act()
            raise TakenBack
    except TakenBack:
        return None
    except StrixError as error:
        said = str(error)
        return None if "\n" not in said and len(said) < 500 and said.isprintable() else ascii(said[:200])
    except Exception as error:
        return ascii(error)[:200]


def usual(command):
    given = {a.name: USUAL.get(a.name, "usual") for a in command.arguments if a.required}
    return given | {"id": f"{command.ids[0]}1"} if command.ids else given


@pytest.mark.slow
def test_every_argument_of_every_command(lived_in):
    chance, request, faults = random.Random(23), commands.Request(lived_in), []
    for command in list(commands.every()):
        names = [argument.name for argument in command.arguments]
        alone = [{name: value} for name in names for value in EXTREMES]
        together = [{name: chance.choice(EXTREMES) for name in names} for _ in range(5)]
        for given in alone + together:
            arguments = usual(command) | given
            if found := fault(lived_in, lambda c=command, a=arguments: commands.execute(request, c, a)):
                faults.append(f"{command.name} {command.ids} {ascii(given)[:60]}: {found}")
    assert not faults, "\n".join(faults)


def test_the_tools_that_other_agents_read_with(lived_in):
    faults = []
    for name, tool in mcp_tools.offered().items():
        for argument in tool.schema["properties"] if tool.reads else ():
            for value in EXTREMES:
                if found := fault(lived_in, lambda t=tool, a={argument: value}: t.run(lived_in, a)):
                    faults.append(f"{name} {argument} {ascii(value)[:40]}: {found}")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    "words",
    [
        ["agenda", "--from", "9999-12-31"],
        ["runs", "--limit", "9" * 30],
        ["budget", "nan"],
        ["task", "x" * 200_000],
        ["task", "caf\udce9"],
        ["why", "caf\udce9"],
        ["when", "in 2h", "--now", "9999-12-31T23:00"],
        ["capture", "bins at 7pm", "--now", "0001-01-01"],
        ["recall", "x", "--since", "99999999999w"],
    ],
    ids=lambda words: words[0],
)
def test_the_terminal_exits_with_2(home, words, monkeypatch, capsys):
    monkeypatch.setenv("STRIX_HOME", str(home.root))
    monkeypatch.setattr(sys, "argv", ["strix", *words])
    with pytest.raises(SystemExit) as ended:
        main()
    printed = capsys.readouterr()
    assert (ended.value.code, printed.out) == (2, "")
    assert 0 < len(printed.err) < 400


def test_another_agent_gets_no_command_that_speaks_or_consents_for_the_person(lived_in):
    update = mcp_tools.offered()["update_reminder"]
    for action in ("approve", "capture", "smaller"):
        with pytest.raises(BadInput, match="action must be"):
            update.run(lived_in, {"id": "r1", "action": action})
    with pytest.raises(BadInput, match="no reminder"):
        update.run(lived_in, {"id": "j1", "action": "drop"})
    assert len(open_reminders.listing(lived_in)) == 1
