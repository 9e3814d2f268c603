"""Routine files, as people type and save them."""

import pytest

from core.errors import BadInput
from state.sessions import routines
from state.sessions.routines import Step

STEPS = [Step("Shower", 600), Step("Café", 90), Step("Pack the bag")]


def write(home, content, name="morning.md"):
    path = home.workspace / "state/routines" / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.mark.parametrize(
    "content",
    [
        "- Shower (10m)\n- Café (90s)\n- Pack the bag\n",
        "# Morning\r\n\r\nSome prose.\r\n\r\n1. Shower 10 min\r\n2) Café - 1.5 minutes\r\n3.Pack the bag",
        "\ufeff- [ ] Shower, 10mins\n- [x] Café [1m30s]\n* [] Pack the bag\n- [ ]\n---\n",
        "  - Shower\n    (10m)\n  - Café (90s)\n  - Pack\n    the\n    bag\n",
        "• Shower for 10 minutes.\r• Café (1,5 min)\r☐ Pack the bag\r",
        "-Shower (5-10 min)\n-90 sec: Café\n- ~~Floss (2m)~~\n\t+\u00a0Pack the bag\n",
        "---\ntags:\n  - daily\n---\n<!--\n- old\n-->\nStep 1: Shower (~10 Min)\n2 - Café *90s*\n(3) Pack the bag",
        "- [/] Shower (10m)\n- [-] Floss\n- \\[ \\] Café (90s)\n- [✓] Pack the bag",
        "☑️ Shower (10m)\n⬜ Café (90s)\n✓\tPack the bag",
        "▫Shower (10m)\n- TODO Café (90s)\n- {{[[DONE]]}} Pack the bag",
        "- Shower (10m)\n- Café (90s)\n- Pack the bag\n".encode("utf-16"),
        "- Shower – 10m\n- Café (90s)\n- Pack the bag\n".encode("cp1252"),
    ],
)
def test_every_way_of_writing_a_list_gives_the_same_steps(home, content):
    write(home, content)
    assert routines.read(home, "morning").steps == STEPS


@pytest.mark.parametrize(
    "text", ["Take 2 pills", "Swim 400m", "Push-ups (10)", "Take the bins out by 7", "7 mugs"]
)
def test_other_numbers_stay_words(text):
    assert routines.from_text("x", f"- {text}") == routines.Routine("x", [Step(text)])


@pytest.mark.parametrize(
    ("line", "time"),
    [("Out of the door by 08:10", "08:10"), ("# School (leave by 8.10am!)", "8.10am"), ("- Out by 8", "8")],
)
def test_the_time_to_leave_is_read(line, time):
    assert routines.from_text("x", f"{line}\n- Shoes").leave_by == time


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Shower, then dress.\n", "no steps"),
        ("", "no steps"),
        ("- a\n\n- Shower (0m)\n", "Line 3"),
        ("- Shower (99h)\n", '"99h"'),
        ("Leave by 25:70\n- a", "Line 1"),
        (b"\x89PNG\0\0", "not a text file"),
        ("- a\n" * 101, "101 steps"),
        ("- " + "1m " * 200, "Line 1 has"),
        ("- a\n" * 20_000, "limit"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_bad_file_is_named_with_the_cause(home, content, cause):
    write(home, content)
    with pytest.raises(BadInput, match=rf"state/routines/morning\.md.*{cause}"):
        routines.read(home, "morning")


def test_names_are_matched_loosely_and_are_never_paths(home):
    write(home, "- a", "School-Run.MD")
    assert routines.read(home, "school run routine").name == "School-Run"
    with pytest.raises(BadInput, match="Did you mean School-Run"):
        routines.read(home, "shool run")
    (home.workspace / "state/inbox.md").write_text("- a")
    with pytest.raises(BadInput, match="There is no routine"):
        routines.read(home, "../inbox")
