"""`strix eval`: every scenario tells right from wrong, and the command keeps to its cap."""

import json

import pytest

from core.errors import BadInput, StrixError
from drill.evaluation import scenario, suite
from drill.fakes.anthropic import error, say, silence, with_usage
from drill.fakes.openai import FakeChatModel
from state.home import Home
from state.memory.blocks import open_blocks

FILES = sorted(scenario.BUILT_IN.glob("*.yaml"))
OWN = """about: Says hello.
now: 2027-01-05 20:30
they: héllo there
expect:
  - 1 reply: {text: ok, words: .. 3}
  - no reminder
"""


def own(tmp_path, text=OWN):
    (tmp_path / "own.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return scenario.load(tmp_path / "own.yaml")


async def played(home, scenarios, cap=5):
    player = suite.player_for(home, home.settings.model, plain=False)
    return [result async for result in suite.results(scenarios, player, cap)]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
async def test_the_right_answer_passes_and_the_wrong_one_fails(path):
    assert (await suite.verified(scenario.load(path))).faults == []


async def test_a_scenario_that_cannot_tell_them_apart_or_has_a_slip_is_named(tmp_path):
    answers = "right: [{text: no way}]\nwrong: [{text: ok}]\n"
    right, wrong = (await suite.verified(own(tmp_path, OWN + answers))).faults
    assert 'Seen: "no way"' in right and wrong == "the wrong answer passes"
    with pytest.raises(BadInput, match="scripted call of set_remnder failed"):
        await suite.verified(own(tmp_path, OWN + "right: [{text: ok}]\nwrong: [{set_remnder: {}}]\n"))


async def test_a_model_that_does_nothing_passes_only_where_that_is_right(stage, model):
    model.respond = lambda request: silence()
    done = await stage.cli("eval", "--json")
    rows = json.loads(done.stdout)
    assert done.returncode == 1 and len(rows) >= 30 and "will cost about $" in done.stderr
    passed = [row["name"] for row in rows if row["passed"]]
    assert passed == ["musing-sets-nothing", "quiet-tick", "thanks-gets-no-essay"]
    assert not stage.root.exists()


async def test_own_scenarios_persona_and_skills_are_used_and_models_compared(stage, model):
    home = stage.home
    open_blocks(home).set("persona", "I am a pirate.")
    open_blocks(home).set("patterns", "Something private.")
    for path, text in {
        "scenarios/own.yaml": OWN,
        "workspace/skills/knots/SKILL.md": "---\nname: knots\ndescription: Tie a knot.\n---\nOver, under.",
    }.items():
        (home.root / path).parent.mkdir(parents=True)
        (home.root / path).write_text(text)
    async with FakeChatModel("local") as local:
        stage.env["OPENAI_BASE_URL"] = f"{local.url}/v1"
        local.script(say("That is a much longer answer."))
        done = await stage.cli("eval", "own", "--model", "claude-haiku-5-5", "--model", local.name)
    summary = [line.split() for line in done.stdout.splitlines()[-2:]]
    assert [" ".join(row[:6]) for row in summary] == [
        "claude-haiku-5-5 1 of 1 1 1",
        f"{local.name} 0 of 1 1 1",
    ]
    seen = model.requests[0].text
    assert "pirate" in seen and "Tie a knot." in seen and "Tuesday 2027-01-05 20:30" in seen
    assert "Something private" not in seen


async def test_the_cap_ends_the_run_and_an_unavailable_model_gets_no_score(tmp_path, model):
    home, hello = Home(tmp_path / "home", model.env), own(tmp_path)
    model.respond = lambda request: with_usage(say("ok"), input_tokens=100_000)
    results = await played(home, [hello] * 3, cap=0.5)
    assert [(r.passed, r.played) for r in results] == [(True, True), (True, True), (False, False)]
    assert len(model.requests) == 2
    model.script(error(402))
    with pytest.raises(StrixError, match="no credit"):
        await played(home, [hello])


@pytest.mark.parametrize(
    "saved",
    [
        OWN.replace("\n", "\r\n").encode("utf-8-sig"),
        OWN.encode("utf-16"),
        OWN.encode("cp1252"),
        OWN.replace(" ", "\u00a0"),
        f"---\n{OWN}\n\n",
    ],
    ids=["windows", "utf-16", "cp1252", "pasted", "document"],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert own(tmp_path, saved) == own(tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("no reminder", "no remnder", "use reminder"),
        ("no reminder", "some reminders", "should read like"),
        ("words: .. 3", "wrods: .. 3", "use words"),
        (".. 3", "few", "words must be a number"),
        ("text: ok", "text: '('", "regular expression"),
        ("no reminder", "a task: {due: friday}", "YYYY-MM-DD"),
        ("20:30", "half past", "now: "),
        ("they:", "thye:", "thye"),
        ("now:", "about:", "given twice"),
        ("they:", "files: {../x: y}\nthey:", "inside the workspace"),
        ("they:", "zone: Narnia\nthey:", "Narnia"),
        ("{text", "{{text", "line 6"),
    ],
)
def test_a_mistake_in_a_file_is_named(tmp_path, old, new, cause):
    with pytest.raises(BadInput, match=rf"own\.yaml.*{cause}"):
        own(tmp_path, OWN.replace(old, new))
