import json
import time

import pytest

from core.messages import Button
from core.when import When, parse
from state.changes import undo
from state.memory import forget, journal, recall
from state.memory.blocks import open_blocks
from state.memory.sentences import Phrase
from state.messaging import cards, messages
from state.reminders import reminders
from state.tasks import tasks
from tests.support.memory import Turn, git, put, say, text

FACT = "I see Dr. Quillfeather on Fridays"


@pytest.fixture
def told(home):
    turn = Turn(home, "chat-1", title=FACT)
    say(home, f"Good day. {FACT}! Also buy milk.", run=turn.run)
    turn.write("state/inbox.md", "# Inbox\n- milk\n- [ ] call QUILLFEATHER\nRain. Pay Quillfeather. Sun.\n")
    put(home, "state/results/long.txt", FACT)
    open_blocks(home).set("patterns", "Slow mornings.\nQuillfeather helps.\n")
    journal.append(home, "k", ["quillfeather", "health"], FACT, "Ask about milk")
    reply = [{"type": "tool_use", "id": "t1", "name": "write", "input": {"content": f"a\n{FACT}\nb"}}]
    home.ledger.insert("steps", run=turn.run, step=0, input="[]", reply=json.dumps(reply))
    reminders.add(home, "Ring Quillfeather", When.at(time.time() + 9000))
    turn.end(FACT)
    assert recall.search(home, "quillfeather")
    return home


def holders(home):
    files = (path for path in home.root.rglob("*") if path.is_file())
    return [path.name for path in files if b"quillfeath" in path.read_bytes().lower()]


@pytest.mark.offline
def test_nothing_goes_without_consent(told, cli):
    assert "Pay Quillfeather." in cli("forget", "quillfeather", "--dry-run")
    assert "--yes" in cli("forget", "quillfeather", status=2)
    assert "No file or ledger row" in cli("forget", "quill", "--yes")
    assert "from 3 to 500" in cli("forget", "a", "--yes", status=2)
    assert "QUILLFEATHER" in text(told, "state/inbox.md")


@pytest.mark.offline
def test_no_byte_of_the_fact_is_left_and_its_neighbours_are(told, cli):
    report = cli("forget", "Quillfeather", "--yes")
    assert all(copy in report for copy in ("--history", "Temporal", "backups", "strix drop r1"))
    assert holders(told) == []
    assert recall.search(told, "quillfeather") == []
    assert text(told, "state/inbox.md") == "# Inbox\n- milk\nRain. Sun.\n"
    assert open_blocks(told).get("patterns").value == "Slow mornings.\n"
    assert "Good day. [forgotten] Also buy milk." in [hit.text for hit in recall.search(told, "milk")]
    assert journal.last(told, 1)[0]["my_intent"] == "Ask about milk"
    (call,) = json.loads(told.ledger.value("SELECT reply FROM steps"))
    assert (call["name"], call["input"]) == ("write", {"content": "a\n[forgotten]\nb"})


@pytest.mark.offline
def test_the_history_can_be_rewritten_afterwards(told, cli):
    cli("forget", "Quillfeather", "--yes")
    commits = git(told, "rev-list", "--count", "main")
    assert "Quillfeather" in git(told, "cat-file", "--batch", "--batch-all-objects")
    assert "--history to rewrite" not in cli("forget", "Quillfeather", "--yes", "--history")
    assert "quillfeather" not in git(told, "cat-file", "--batch", "--batch-all-objects").lower()
    assert git(told, "rev-list", "--count", "main") == commits
    Turn(told, "chat-2").write("state/a.md", "a").end()
    assert git(told, "show", "--format=", "--name-only", "main").split() == ["state/a.md"]


@pytest.mark.offline
@pytest.mark.parametrize(
    ("words", "saved", "left"),
    [
        (
            "Zoë's code",
            json.dumps({"text": "Hi. Zoë’s  code is 4. Bye."}).encode(),
            b'{"text": "Hi. [forgotten] Bye."}',
        ),
        ("1.5 mg (a+b)", "Take 1.5 mg (a+b) daily.\r\nRest.\r\n".encode("utf-16"), b"Rest.\n"),
        ("歯医者", "晴れ。明日は歯医者。雨。".encode(), "晴れ。雨。".encode()),
        ("ann", b"Planning.\r\n", b"Planning.\r\n"),
    ],
)
def test_a_phrase_is_found_however_it_was_saved(words, saved, left):
    assert Phrase(words).file_without(saved) == left


def test_letta_forgets_too_even_across_an_outage(told, make_home, relay):
    home = make_home(LETTA_BASE_URL=relay.url)
    assert open_blocks(home).sync()
    relay.state = "cut"
    assert any("next reached" in copy for copy in forget.forget(home, Phrase("Quillfeather")))
    relay.state = "up"
    assert open_blocks(home).sync()
    assert {block.label: block.value for block in open_blocks(home).api.blocks()}[
        "patterns"
    ] == "Slow mornings.\n"
    assert open_blocks(home).get("patterns").value == "Slow mornings.\n"


@pytest.mark.offline
def test_forgetting_a_city_keeps_the_time_zone(home):
    put(home, "state/family.md", "Sam lives in Berlin.\n")
    assert "Your time zone, in blocks/time_zone.md." in forget.forget(home, Phrase("Berlin"))
    assert (text(home, "state/family.md"), text(home, "blocks/time_zone.md")) == ("", "Europe/Berlin\n")


@pytest.mark.offline
def test_a_background_command_and_its_output_are_forgotten(home):
    home.ledger.insert(
        "background_shells", run="r", command=f"echo {FACT}", network=0, consented=0, report=FACT
    )
    forget.forget(home, Phrase("Quillfeather"))
    assert holders(home) == []


@pytest.mark.offline
def test_tasks_cards_undo_snapshots_and_tables_yet_to_come_are_forgotten(home):
    tasks.insert(home, text="Pay the bill", project="Quillfeather", steps="Find it\nRing Quillfeather")
    cards.show(home, "t1", "Quillfeather", [Button("Done", "done t1")], note="Ask Quillfeather")
    with home.ledger.transaction(), undo.recording("button"):
        undo.keep(home, "task", 1, {"text": "Quillfeather", "status": "open"})
    home.ledger.execute("CREATE TABLE later (remark TEXT)")
    home.ledger.insert("later", remark=FACT)
    assert recall.search(home, "quillfeather")
    assert any("strix drop t1" in copy for copy in forget.forget(home, Phrase("Quillfeather")))
    assert holders(home) == []
    assert tasks.get(home, 1).steps == "Find it\n[forgotten]"


@pytest.mark.offline
@pytest.mark.parametrize("word", ["open", "done", "Berlin", "local", "owner", "daily"])
def test_a_word_that_code_also_uses_goes_from_speech_alone(home, word):
    say(home, f"Keep this. The {word} thing.")
    reminders.add(home, "Stretch", parse("daily at 8 Europe/Berlin", time.time(), home.zone()))
    cards.show(home, "o1", "Stretch", [Button("Finish", "done o1")])
    with home.ledger.transaction(), undo.recording("button"):
        undo.keep(home, "reminder", 1, {"status": "open", "rule": reminders.get(home, 1).rule})

    def state():
        return reminders.get(home, 1), cards.get(home, "o1"), home.ledger.value("SELECT old FROM undo_values")

    before = state()
    forget.forget(home, Phrase(word))
    assert state() == before
    message = messages.get(home, 1)
    assert (message.text, message.author, message.channel) == ("Keep this. [forgotten]", "owner", "local")
