import json
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from activities import upkeep
from core import clock
from core.when import When
from state import commands
from state.memory import journal, recall
from state.memory.recall import meaning, refresh
from state.memory.recall.index import Index
from state.reminders import reminders
from state.tasks import tasks
from tests.support.memory import entry, lines, notices, put, say

offline = pytest.mark.offline
MODEL = "Xenova/all-MiniLM-L6-v2"


@pytest.fixture
def lived(home):
    entries = [
        entry("2024-11-03T09:00:00Z", "The boiler was serviced by Harker & Sons", ["home"]),
        entry("2025-02-10T23:30:00Z", "Bought a blue kayak", ["Water sports"]),
        entry("2025-06-01T09:00:00Z", "The boiler leaks again", ["repairs"]),
    ]
    put(home, "state/logs/journal.jsonl", lines(*entries))
    put(home, "state/people/will-okafor.md", "# Will Okafor\n- Climbing partner\n- Allergic to sesame\n")
    put(home, "state/projects.md", "# Projects\n## Shed\nNeeds felt and a gutter.\n")
    say(home, "My passport is in the green folder", 1_700_000_000)
    return home


def texts(home, query, **filters):
    return [hit.text for hit in recall.search(home, query, **filters)]


@offline
def test_every_source_is_found_with_its_local_date(lived, cli):
    reminders.add(lived, "Renew the parking permit", When.at(time.time() + 9000))
    assert cli("recall", "what did I buy?", "--json") == [
        {"source": "journal", "date": "2025-02-11T00:30:00+01:00", "text": "Bought a blue kayak"}
    ]
    for query, source in [
        ("where is my passport", "chat"),
        ("parking", "reminder r1 (open)"),
        ("shed gutters", "state/projects.md"),
        ("okafor sesame", "state/people/will-okafor.md"),
        ("pasport", "chat"),
        ("kaya", "journal"),
    ]:
        assert recall.search(lived, query)[0].source == source
    assert cli("recall", "zeppelin", "--json") == []


@offline
def test_filters(lived, cli):
    assert texts(lived, "boiler", topic="Repairs") == ["The boiler leaks again"]
    assert texts(lived, "", topic="water sports") == ["Bought a blue kayak"]
    assert texts(lived, "boiler", kind="chat") == []
    assert len(cli("recall", "boiler", "--until", "2024-11", "--json")) == 1
    listed = cli("recall", "--since", "2025", "--until", "2025", "--source", "journal", "--json")
    assert [hit["date"][:7] for hit in listed] == ["2025-06", "2025-02"]
    assert "is not a date" in cli("recall", "x", "--since", "3/4/25", status=2)
    assert "Did you mean --since" in cli("recall", "--sinc", "2025", "x", status=2)
    assert "kayak" in cli("recall", "-kayak OR")
    assert "Say what to look for" in cli("recall", " ", status=2)


@offline
@pytest.mark.parametrize(
    ("note", "query"),
    [
        ("Zoë's Straße", "zoe strasse"),
        ("明日は歯医者に行く", "歯医者"),
        ("Позвонить врачу", "ВРАЧУ"),
        ("The Who", "the who"),
    ],
)
def test_other_scripts_and_filler_words(home, note, query):
    say(home, note)
    assert texts(home, query)[0] == note


@offline
@settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.text() | st.sampled_from(['"', "NEAR(a b)", "a OR", "*", "terms:x", "in:chat", "-x ^y", "\ud800"]))
def test_a_query_is_never_syntax(lived, noise):
    assert "Bought a blue kayak" in texts(lived, f"{noise} kayak")
    assert texts(lived, "passport", topic=f"{noise} nothing") == []


@offline
def test_hand_edits_are_noticed_even_at_the_same_size(lived):
    assert texts(lived, "blue")
    file = lived.workspace / "state/logs/journal.jsonl"
    file.write_text(file.read_text().replace("blue", "teal"))
    (lived.workspace / "state/projects.md").unlink()
    assert texts(lived, "blue") == texts(lived, "gutter") == []
    assert texts(lived, "teal") == ["Bought a teal kayak"]
    Index.of(lived).all("INSERT INTO postings (postings, rank) VALUES ('integrity-check', 1)")


@offline
def test_an_append_reads_only_the_new_entry(home):
    journal.append(home, "a", [], "first thing", "")
    texts(home, "thing")
    before = Index.of(home).all("SELECT * FROM items")
    journal.append(home, "b", [], "second thing", "")
    assert len(texts(home, "thing")) == 2
    assert Index.of(home).all("SELECT * FROM items")[:-1] == before


@offline
def test_a_damaged_or_deleted_index_is_made_anew(lived, cli):
    expected = texts(lived, "boiler")
    Index.close()
    (lived.run / "recall.db").write_bytes(b"not a database" * 500)
    assert texts(lived, "boiler") == expected
    assert "Indexed" in cli("recall", "--rebuild")
    assert texts(lived, "boiler") == expected


@offline
def test_a_message_and_its_journal_entry_are_one_hit(home):
    say(home, "The vet is on Friday")
    journal.append(home, "k", [], "The vet is on Friday", "")
    assert texts(home, "vet") == ["The vet is on Friday"]


@offline
def test_a_turn_gets_people_and_older_items_but_not_what_it_shows_already(lived):
    put(lived, "state/inbox.md", "- boiler manual\n")
    say(lived, "boiler talk of just now")
    found = recall.related(lived, "Dinner with Will, and the boiler man is late", time.time() - 60)
    assert [hit.source for hit in found] == ["state/people/will-okafor.md", "journal", "journal"]
    assert "sesame" in found[0].text
    assert recall.related(lived, "ok thanks, I will", time.time()) == []


@offline
def test_outside_words_are_never_recalled(home):
    for folder in ("attachments", "web", "results"):
        put(home, f"state/{folder}/page.md", "zeppelin")
    say(home, "look", quoted="zeppelin", untrusted=1)
    assert texts(home, "zeppelin") == []


@offline
def test_a_big_journal_is_left_to_the_background_and_an_old_pair_of_common_words_is_found(home, wait_until):
    filler = [entry("2025-01-01", f"{'garden' if n % 2 else 'invoice'} note {n}") for n in range(9000)]
    put(
        home,
        "state/logs/journal.jsonl",
        lines(entry("2020-01-01", "garden invoice for the zeppelin"), *filler),
    )
    assert recall.related(home, "zeppelin", time.time()) == []
    wait_until(lambda: recall.related(home, "zeppelin", time.time()))
    assert refresh.refresh(Index.of(home), hurried=True)
    assert texts(home, "garden invoice")[0] == "garden invoice for the zeppelin"
    assert texts(home, "garden", until=1_600_000_000) == ["garden invoice for the zeppelin"]


def test_with_embeddings_heating_finds_the_boiler(lived, make_home, wait_until):
    assert texts(lived, "heating") == []
    home = make_home(STRIX_EMBEDDING_MODEL=MODEL)
    upkeep.every_minute(home)
    wait_until(lambda: not meaning.pending(Index.of(home)))
    assert "boiler" in texts(home, "heating")[0]
    assert texts(home, "heating", topic="repairs") == ["The boiler leaks again"]
    assert "boiler" in recall.related(home, "water is dripping from the heater", time.time())[0].text
    put(home, "state/logs/journal.jsonl", "")
    assert "boiler" not in json.dumps(texts(home, "heating"))


@offline
def test_a_model_that_cannot_load_leaves_words_and_one_notice(lived, make_home, tmp_path, wait_until):
    home = make_home(STRIX_EMBEDDING_MODEL=str(tmp_path))
    assert texts(home, "kayak") == ["Bought a blue kayak"]
    upkeep.every_minute(home)
    wait_until(lambda: notices(home))
    assert "by words alone" in notices(home)[0]


def chat(home, *turns):
    """Each is a day in 2025, a speaker and what they said."""
    said = (
        {"timestamp": f"2025-{day}T10:{n:02}:00Z", "author": author, "content": content}
        for n, (day, author, content) in enumerate(turns)
    )
    put(home, "state/logs/chat-2025.jsonl", lines(*said))


@offline
def test_an_answer_is_found_by_the_question_before_it(home):
    say(home, "Which kayak did you choose?", 1_000, author="strix")
    say(home, "The blue one with a rudder", 1_020)
    say(home, "Now for lunch", 1_040)
    assert texts(home, "kayak") == ["Which kayak did you choose?", "The blue one with a rudder"]


@offline
def test_the_speaker_and_the_date_in_a_question_count(home):
    chat(
        home,
        ("03-04", "Ana", "I painted a lake"),
        ("06-10", "Ana", "I painted a horse"),
        ("09-01", "Bo", "I painted a barn"),
    )
    assert texts(home, "painted")[0] == "I painted a barn"
    assert texts(home, "What has Ana painted?")[0] == "I painted a horse"
    for when in ("in March", "on 3 March 2025", "on March 4th, 2025", "in Mar 2025"):
        assert texts(home, f"What was painted {when}?")[0] == "I painted a lake"
    assert texts(home, "What may be painted?")[0] == "I painted a barn"
    with clock.using(lambda: 1_751_500_000):  # 3 July 2025
        assert texts(home, "what was painted last month")[0] == "I painted a horse"


@offline
def test_a_task_is_found_as_it_is_now(home):
    task = tasks.insert(home, text="Renew the permit", project="Car")
    assert [(hit.source, hit.text) for hit in recall.search(home, "car")] == [
        ("task t1 (open)", "Renew the permit")
    ]
    commands.call(commands.Request(home), "edit", id=task.name, text="Renew the licence")
    commands.call(commands.Request(home), "someday", id=task.name)
    assert [(hit.source, hit.text) for hit in recall.search(home, "renew")] == [
        ("task t1 (someday)", "Renew the licence")
    ]
    tasks.delete(home, task.id)
    assert texts(home, "renew") == []


@offline
def test_nothing_is_offered_unasked_for_chance_words_or_from_strixs_own_mouth(lived):
    say(lived, "The model is unreachable, so the boiler must wait.", 1_000, author="strix", sent_as="notice")
    say(lived, "The boiler sounds fine to me.", 2_000, author="strix", sent_as="reply")
    say(lived, "Good morning, I need a long break today", 3_000)

    def offered(message):
        return [hit.source for hit in recall.related(lived, message, time.time())]

    assert offered("the boiler is unreachable") == ["journal", "journal"]
    assert offered("good morning! long day today") == []
    assert offered("Draft a letter about the green energy tariff and its standing charge") == []
    assert texts(lived, "unreachable") == [] and texts(lived, "sounds fine") == [
        "The boiler sounds fine to me."
    ]
