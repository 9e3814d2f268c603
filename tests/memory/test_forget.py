import json
import time
from dataclasses import replace

import pytest

from activities.tools import memory as memory_tools
from core.messages import Button
from core.text import one_line
from core.when import When, parse
from state import kinds
from state.changes import undo
from state.jobs import jobs
from state.memory import forget, journal, recall
from state.memory.blocks import open_blocks
from state.memory.sentences import Phrase
from state.messaging import cards, messages
from state.reminders import reminders
from state.runs import runs
from state.tasks import mirror, tasks
from state.transfer import automatic, backups
from state.watches import watches
from state.watches.pages import Page
from tests.support.memory import Turn, git, put, say, text, traces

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
    return traces(home, "quillfeath")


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
    assert all(said in report for said in ("cannot be undone", "Discord", "by hand", "those words: r1"))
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
    assert "not both" in cli("forget", "Quillfeather", "--history", "--keep-history", status=2)
    assert "chose to keep" in cli("forget", "Quillfeather", "--yes", "--keep-history")
    commits = git(told, "rev-list", "--count", "main")
    assert "Quillfeather" in git(told, "cat-file", "--batch", "--batch-all-objects")
    assert "earlier versions" in cli("forget", "Quillfeather", "--yes", "--history")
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
    assert git(home, "show", "main:blocks/time_zone.md") == "Europe/Berlin\n"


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
    assert any("those words: t1" in copy for copy in forget.forget(home, Phrase("Quillfeather")))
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


@pytest.mark.offline
def test_every_kind_is_forgotten_in_each_of_its_columns(home):
    """The rows are made from the schema, so a kind that is added later is covered too."""
    worded = [kind for kind in kinds.every() if kind.text]
    home.ledger.execute("PRAGMA ignore_check_constraints = ON")
    for kind in worded:
        needed = 'SELECT name, type FROM pragma_table_info(?) WHERE "notnull" AND dflt_value IS NULL'
        row = {name: "x" if type == "TEXT" else 1 for name, type in home.ledger.all(needed, kind.table)}
        for words in (FACT, "Quillfeather", "quillfeather"):
            home.ledger.insert(kind.table, **row | dict.fromkeys(kind.text, words))
            with home.ledger.transaction(), undo.recording("button"):
                undo.keep(home, kind.name, 1, dict.fromkeys(kind.text, words))
    phrase = Phrase("Quillfeather")
    assert {kind.table for kind in worded} <= {cell.table for cell in forget.find(home, phrase).cells}
    counts = [home.ledger.value(f"SELECT count(*) FROM {kind.table}") for kind in worded]
    forget.forget(home, phrase)
    assert holders(home) == []
    assert [home.ledger.value(f"SELECT count(*) FROM {kind.table}") for kind in worded] == counts


@pytest.mark.offline
@pytest.mark.parametrize(
    "before", ["", "Good morning. ", "It rained on the way to the station and all the way back, too. "]
)
def test_what_was_clipped_from_a_sentence_goes_with_it(home, before):
    said = f"{before}Gambling is what I have been treated for since the spring of last year, at Thornfield Clinic."
    other = "Gardening is what I have been doing since the spring of last year, mostly on the allotment by the canal."
    for name, words in (("chat-1", said), ("chat-2", other)):
        turn = Turn(home, name, title=one_line(words))
        say(home, words, run=turn.run)
        cards.show(home, name, words)
        journal.append(home, name, [words.split()[-1], "life"], words, "Listen")
        turn.write(f"state/{name}.md", "Nothing.").end(one_line(words))
    journal.append(home, "k", ["gambling", "health"], said, "Listen")
    undo.mark_final(home, one_line(said, 90))
    forget.forget(home, Phrase("Thornfield Clinic"))
    assert (traces(home, "gambl"), traces(home, "clinic")) == ([], [])
    assert journal.last(home, 1)[0]["topics"] == ["health"]
    assert cards.get(home, "chat-2").label == runs.get(home, f"{home.id}-chat-2").title == one_line(other)


@pytest.mark.offline
def test_what_is_named_after_it_is_shown_and_goes(home, cli):
    named = ["blocks/zelda_quint.md", "state/people/zelda-quint.md", "state/Zelda Quint/née.md"]
    turn = Turn(home, "chat-1")
    for path in named:
        turn.call("write", path=path, content="Owes me a trombone.")
        put(home, path, "Owes me a trombone.")
    turn.write("state/people/zelda.md", "Another Zelda.").end()
    put(home, "state/attachments/scan.bin", b"\0\1Zelda Quint\0")
    open_blocks(home).all()
    journal.append(home, "k", ["zelda-quint", "music"], "A friend came by.", "Listen")
    jobs.schedule(home, "ask Zelda Quint", "Ask about it.", parse("daily at 8", time.time(), home.zone()))
    journal.append(home, "j", [], "", "Asked", run=runs.start(home, "job", "ask-zelda-quint-1", "Job"))
    preview = cli("forget", "Zelda Quint", "--yes")
    assert all(path in preview for path in named)
    assert (traces(home, "quint"), traces(home, "trombone")) == ([], [])
    assert text(home, "state/people/zelda.md") == "Another Zelda."
    (job,) = jobs.open_jobs(home)
    assert job.prompt == "Ask about it."
    assert runs.get(home, journal.last(home, 1)[0]["run"]).id == f"{home.id}-job-{job.name}-1"


@pytest.mark.offline
@pytest.mark.parametrize("word", ["people", "inbox", "journal", "persona", "state"])
def test_a_name_that_strix_chose_removes_no_file(home, word):
    put(home, "state/people/ana.md", "Has the ladder.")
    journal.append(home, "k", [], "Hello", "Listen")
    assert forget.find(home, Phrase(word)).removed == []


@pytest.mark.offline
def test_logs_and_what_was_set_aside_are_reached(home):
    (home.run / "logs").mkdir()
    (home.run / "logs" / "worker.log").write_text(f"Started.\nFailed: {FACT}\n")
    (home.root / "replaced-1" / "run").mkdir(parents=True)
    for path in ("replaced-1/run/strix.db", "run/strix.db.damaged-1", "run/temporal.db.damaged"):
        (home.root / path).write_text(FACT)
    (home.run / "strix.db.damaged-2").write_text("Something else.")
    forget.forget(home, Phrase("Quillfeather"), keep_history=True)
    assert holders(home) == ["replaced-1/run/strix.db", "run/strix.db.damaged-1"]
    forget.forget(home, Phrase("Quillfeather"))
    assert holders(home) == []
    assert (home.run / "logs" / "worker.log").read_text() == "Started.\n"
    assert (home.run / "strix.db.damaged-2").exists()


@pytest.mark.offline
def test_the_rest_of_a_task_stays_in_its_copy_and_out_of_the_inbox(home):
    tasks.insert(home, text="Ring Quillfeather. Then rest.")
    mirror.write(home)
    forget.forget(home, Phrase("Quillfeather"))
    assert "- t1 [forgotten] Then rest." in text(home, "state/tasks.md")
    assert "rest" not in text(home, "state/inbox.md")


@pytest.mark.offline
def test_the_preview_gives_the_step_for_a_git_remote(told, cli):
    assert "strix memory push --force" in cli("forget", "Quillfeather", "--dry-run", STRIX_GIT_REMOTE="/none")


@pytest.mark.offline
def test_the_automatic_backups_go_unless_they_are_kept_and_a_clean_one_takes_their_place(home):
    say(home, FACT)
    tasks.insert(home, text="Buy stamps")
    old = automatic.make(home)
    forget.forget(home, Phrase("Quillfeather"), keep_history=True)
    assert holders(home) == [f"backups/{old.name}"]
    assert "All automatic backups" in " ".join(forget.find(home, Phrase("Quillfeather")).also)
    assert not forget.find(home, Phrase("Marzipan"))
    forget.forget(home, Phrase("Quillfeather"))
    assert (holders(home), len(backups.listing(home, home.id))) == ([], 1)
    assert any(path.startswith("backups/") for path in traces(home, "buy stamps"))


@pytest.mark.offline
async def test_a_call_that_is_repeated_after_a_crash_finishes_and_forgets_nothing_else(told, monkeypatch):
    automatic.make(told)
    turn = Turn(told, "chat-2")
    call = replace(turn.call("forget", words="Quillfeather"), approved=True)
    with monkeypatch.context() as patch:
        patch.setattr(forget, "refresh", lambda index: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            forget.forget(told, Phrase("Quillfeather"))
    stored = json.loads(told.ledger.value("SELECT arguments FROM tool_calls WHERE tool = 'forget'"))
    await memory_tools.forget.run(call, stored)
    assert holders(told) == []
    assert messages.get(told, 1).text == "Good day. [forgotten] Also buy milk."


@pytest.mark.offline
def test_a_watch_ends_if_its_address_has_the_words_and_is_named_if_its_page_has(home):
    for url in ("https://zelda-quint.example/news", "https://choir.example/"):
        with home.ledger.transaction(), undo.recording("command"):
            watches.add(home, watches.Wish(url))
    watches.keep_page(home, 2, Page.first(["Solo: Zelda Quint"], None))
    found = forget.find(home, Phrase("Zelda Quint"))
    assert "The watch w1" in str(found.also) and "the watch w2" in str(found.out_of_reach)
    with home.ledger.transaction(), undo.recording("command"):
        watches.change(home, "w1", watches.Wish("https://zelda-quint.example/news", 7200))
    forget.forget(home, Phrase("Zelda Quint"))
    assert ([watch.name for watch in watches.listing(home)], traces(home, "zelda-quint")) == (["w2"], [])


@pytest.mark.offline
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "words"), [("cp1251", "купить молоко"), ("cp1251", "он не я"), ("cp1250", "zażyć lek")]
)
def test_a_file_in_an_old_encoding_keeps_every_other_byte(home, cli, end, encoding, words):
    kept = f"- {words}{end}".encode(encoding)
    file = put(home, "state/inbox.md", kept + f"- {words} Bob Smith{end}".encode(encoding) + kept)
    cli("forget", "Bob Smith", "--yes")
    assert file.read_bytes() == kept * 2
    assert "cannot read all of them: state/inbox.md" in cli("forget", words, "--yes")


def test_a_name_is_found_between_letters_of_a_script_without_spaces():
    assert Phrase("Bob Smith").note_without("牛乳を買う。電話Bob Smithさん。") == "牛乳を買う。"
    assert Phrase("René").file_without("Renée.\nRené.\n".encode("cp1252")) == "Renée.\n".encode("cp1252")


def test_a_torn_log_keeps_its_records_whole():
    torn = b'{"text": "Took 20 mg. Met Bob Smith", "dose": 20}\n{"text": "caf\xc3'
    first = Phrase("Bob Smith").file_without(torn).splitlines()[0]
    assert json.loads(first) == {"text": "Took 20 mg. [forgotten]", "dose": 20}
