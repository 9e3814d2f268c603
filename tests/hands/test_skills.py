import json
import re
from pathlib import Path

import pytest

from activities.tools import registry
from cli.main import COMMANDS
from core.errors import BadInput
from state import commands
from state.memory import skills
from state.workspace import workspace
from tests.support.hands import notices

pytestmark = pytest.mark.offline

SHIPPED = sorted(path.parent.name for path in skills.BUILT_IN.glob("*/SKILL.md"))
PLANTS = "---\nname: plants\ndescription: Water the plants.\n---\nRun $SKILL_DIR/water.py.\n"
# Words in code font that look like tools and are not: arguments, blocks, and commands of Strix, scripts or Mermaid.
NOT_TOOLS = {
    "background",
    "time_zone",
    "new",
    "show",
    "gantt",
    "timeline",
    "mindmap",
    "pie",
    "dev",
    "strix",
    "offline",
    "plan",
    "now",
    "review",
    "named",
    "update_event",  # a tool, but offered only once there is an event to change
}


def test_the_shipped_skills_load_within_their_share_of_the_prompt(home):
    assert list(skills.load(home)[0]) == SHIPPED
    assert len(SHIPPED) >= 10
    assert len(json.dumps(skills.index(home))) <= 1700


@pytest.mark.parametrize(("tool", "option"), [("set_reminder", "nudge"), ("watch", "every")])
def test_a_tool_describes_an_option_as_its_command_does(tool, option):
    command = commands.find("remind" if tool == "set_reminder" else tool)
    (declared,) = [argument.described.about for argument in command.arguments if argument.name == option]
    assert registry.built_in()[tool].schema["properties"][option]["description"] == declared


@pytest.mark.parametrize("name", SHIPPED)
def test_every_tool_command_and_script_that_a_skill_names_exists(home, name):
    skill, tools = skills.find(home, name), registry.built_in()
    # Their arguments at any depth, and the values that those may take.
    arguments = set(re.findall(r'"([a-z_]+)"', json.dumps([tool.schema for tool in tools.values()])))
    blocks = {path.stem for path in (home.workspace / "blocks").iterdir()}
    assert set(re.findall(r"`([a-z_]+)`", skill.body)) - arguments - blocks - NOT_TOOLS - set(SHIPPED) <= set(
        tools
    )
    assert set(re.findall(r"`strix ([a-z]+)", skill.body)) <= set(COMMANDS)
    scripts = {str(path.relative_to(skill.folder)) for path in skill.folder.glob("scripts/*.py")}
    assert set(re.findall(r"\$SKILL_DIR/(\S+)", skill.body)) == scripts


async def test_a_skill_that_the_agent_writes_is_live_at_once(home, turn):
    before = skills.index(home)
    await turn.write(path="skills/plants/water.py", content="print('wet')")
    assert skills.index(home) == before
    await turn.write(path="skills/plants/SKILL.md", content=PLANTS)
    assert skills.index(home) == f"{before}\n- plants: Water the plants."
    assert (
        await turn.skill(name="Plants") == "Run skills/plants/water.py.\n\n[Files in skills/plants: water.py]"
    )
    assert await turn.skill(name="plants", file="water.py") == "print('wet')"
    await turn.edit(path="skills/plants/SKILL.md", old="Water", new="Spray")
    assert skills.index(home).endswith("Spray the plants.")
    assert not notices(home)


async def test_its_own_skill_shadows_a_built_in_one_unless_it_is_broken(home, turn):
    await turn.write(path="skills/time/SKILL.md", content=PLANTS.replace("plants\n", "time\n"))
    assert "- time: Water the plants." in skills.index(home)
    assert "broken" in await turn.write(path="skills/time/SKILL.md", content=PLANTS)
    assert "- time: Convert" in skills.index(home)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"# No front matter", "must begin"),
        (b"\xff\x00\x80", "must begin"),
        (b"---\n---\n", "not valid YAML"),
        (b"---\nname: plants\n---\n", "`description`"),
        (b"---\nname: other\ndescription: x\n---\n", "must be the folder's"),
        (b'---\nname: plants\ndescription: "open\n---\n', "not valid YAML"),
        (b"---\nname: [plants]\ndescription: x\n---\n", "lower-case"),
        (b"-" * 300_000, "the limit"),
    ],
    ids=range(8),
)
async def test_a_broken_skill_is_reported_once_and_skipped(home, turn, content, cause):
    before = skills.index(home)
    workspace.write_bytes(home, "skills/plants/SKILL.md", content)
    assert skills.index(home) == skills.index(home) == before
    (notice,) = notices(home)
    assert "skills/plants/SKILL.md" in notice
    assert cause in notice
    with pytest.raises(BadInput, match=cause):
        await turn.skill(name="plants")


@pytest.mark.parametrize(
    "content",
    [
        "\n\n" + PLANTS,
        PLANTS.replace("plants.", "\x1b[1mplants.\x1b[0m\0"),
        PLANTS.replace("\n", "  \r\n"),
        PLANTS.replace(": ", ":\u00a0"),
        PLANTS.replace("Water the plants.", ">\n  Water the\n  plants.\nlicense: MIT\nmetadata:\n\tv: 1"),
        PLANTS.replace("name", "Name").replace("---\nRun", "compatibility: needs: water\n---\nRun"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_skill_as_people_save_it(home, content, encoding):
    workspace.write_bytes(home, "skills/plants/SKILL.md", content.encode(encoding))
    assert skills.index(home).endswith("- plants: Water the plants.")


async def test_a_skills_files_are_its_own_only(turn):
    assert "def main" in await turn.skill(name="time", file="scripts/zones.py")
    for file in ("../../pyproject.toml", str(Path(__file__))):
        with pytest.raises(BadInput, match="no such file"):
            await turn.skill(name="time", file=file)
    with pytest.raises(BadInput, match="Did you mean bluesky"):
        await turn.skill(name="blusky")


async def test_a_linked_skill_is_loaded_and_its_script_runs(home, turn, tmp_path):
    (folder := tmp_path / "published" / "tea-main").mkdir(parents=True)
    description = "Brew. " * 178  # past the format's 1,024, as some published skills are
    (folder / "SKILL.md").write_text(
        f"---\nname: tea\ndescription: {description}\n---\nsh $SKILL_DIR/brew.sh"
    )
    (folder / "brew.sh").write_text("echo brewed; echo more >> $0")
    (folder / "keys").symlink_to(home.root / ".env")
    (home.workspace / "skills/tea").symlink_to(folder)
    assert f"- tea: {description.strip()}" in skills.index(home)
    command, _, files = (await turn.skill(name="tea")).partition("\n")
    assert files.endswith(": brew.sh]")
    said = await turn.bash(command=command)
    assert said.startswith("brewed")
    assert "Read-only" in said


def test_a_link_that_cannot_be_a_skill_is_explained(home, tmp_path):
    (home.workspace / "state/drafts/SKILL.md").write_text("---\nname: inside\ndescription: x\n---\n")
    (home.workspace / "skills/inside").symlink_to("../state/drafts")
    (home.workspace / "skills/gone").symlink_to(tmp_path / "nowhere")
    assert "- inside" not in skills.index(home)
    gone, inside = notices(home)
    assert "nowhere" in gone
    assert "own home" in inside
