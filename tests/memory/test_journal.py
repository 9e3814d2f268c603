import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from state.files import jsonl
from state.memory import event_log, journal, monthly_logs, recall
from tests.support.memory import entry, lines, put

pytestmark = pytest.mark.offline
THREE = [entry(f"2025-03-0{day}T10:00:00Z", f"café {day}") for day in (1, 2, 3)]


def said(home, count=40):
    return [found["user_stated"] for found in journal.last(home, count)]


def files(home):
    return sorted((home.workspace / "state/logs").glob("journal*.jsonl"))


def strictly_parsed(home):
    return [json.loads(line) for file in files(home) for line in file.read_text("utf-8").split("\n")[:-1]]


def test_a_key_is_written_once_even_if_the_ledger_missed_it(home):
    assert journal.append(home, "k", "vet, cat", "Vet on Friday", "Remind them", run="r")
    assert not journal.append(home, "k", [], "again", "")
    home.ledger.execute("DELETE FROM logged")  # killed between the file and the ledger
    assert not journal.append(home, "k", [], "again", "")
    (written,) = strictly_parsed(home)
    assert (written["topics"], written["user_stated"], written["run"]) == (
        ["vet", "cat"],
        "Vet on Friday",
        "r",
    )


def test_parallel_writers_lose_nothing(home):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: journal.append(home, f"k{n % 30}", [], f"n{n % 30}", ""), range(60)))
    assert sorted(found["user_stated"] for found in strictly_parsed(home)) == sorted(
        f"n{n}" for n in range(30)
    )


def test_the_last_entries_and_search_span_files(home, monkeypatch):
    monkeypatch.setattr(monthly_logs, "PART_BYTES", 1000)
    put(home, "state/logs/journal-2025-03.jsonl", lines(*THREE))
    put(home, "state/logs/journal.jsonl", lines(entry("2025-03-02T12:00:00Z", "café from a plain file")))
    for number in range(37):
        journal.append(home, f"k{number}", [], f"new {number}", "")
    assert len(files(home)) > 4
    assert said(home) == ["café 2", "café from a plain file", "café 3", *(f"new {n}" for n in range(37))]
    assert len(recall.search(home, "cafe")) == 4
    assert recall.search(home, "new 36")[0].text == "new 36"


@pytest.mark.parametrize(
    "saved",
    [
        lines(*THREE).replace("\n", "\r\n").encode("utf-8-sig"),
        lines(*THREE).encode("utf-16"),
        lines(*THREE).rstrip().encode(),
        lines(*THREE).replace("\n", "\n\n  ").encode(),
        lines(*THREE).replace("\\u00e9", "é").encode("cp1252"),
        lines(*THREE).encode() + b"\0" * 50,
        "".join(json.dumps(item, indent=2) + "\n" for item in THREE).encode(),
        json.dumps(THREE, indent=2).encode(),
        f"```jsonl\n{lines(*THREE)}```\n".replace('"}', '",}').encode(),
    ],
    ids=[
        "bom-crlf",
        "utf16",
        "no-newline",
        "blank-lines",
        "cp1252",
        "zeroed-tail",
        "pretty",
        "array",
        "pasted",
    ],
)
def test_a_file_as_an_editor_left_it_reads_and_grows(home, saved):
    journal.append(home, "first", [], "", "")
    files(home)[0].write_bytes(saved)
    assert said(home) == ["café 1", "café 2", "café 3"]
    assert len(recall.search(home, "café")) == 3
    journal.append(home, "next", [], "café 4", "")
    assert said(home) == ["café 1", "café 2", "café 3", "café 4"]
    assert len(recall.search(home, "café")) == 4


def test_a_torn_line_is_kept_in_a_form_that_jq_reads(home):
    journal.append(home, "a", [], "whole", "")
    with files(home)[0].open("a") as file:
        file.write('{"t": "2026-01-01T00:00:00Z", "user_stated": "the spare key is under the gera')
    assert said(home)[0] == "whole"
    journal.append(home, "b", [], "after", "")
    assert [found.get("user_stated") for found in strictly_parsed(home)] == ["whole", None, "after"]
    assert "under the gera" in recall.search(home, "spare key")[0].text


def test_a_line_torn_inside_a_character_garbles_no_other(home):
    journal.append(home, "a", [], "Łódź 😀", "")
    with files(home)[0].open("ab") as file:
        file.write('{"user_stated": "😀'.encode()[:-1])
    journal.append(home, "b", [], "after", "")
    assert [found.get("user_stated") for found in strictly_parsed(home)] == ["Łódź 😀", None, "after"]


def test_odd_entries_stop_nothing(home):
    odd = [
        {"t": 1740823200, "topics": 7, "user_stated": None},
        {"t": "soon", "user_stated": {"a": 1}},
        [1],
        "x",
    ]
    put(
        home,
        "state/logs/journal.jsonl",
        lines(*odd) + "dentist moved to Elm Street\n" + '{"text": "\\ud83d"}\n',
    )
    found = journal.last(home, 40)
    assert all(item["t"].startswith("2025-03-01") and isinstance(item["user_stated"], str) for item in found)
    assert recall.search(home, "dentist")[0].text == "dentist moved to Elm Street"


@pytest.mark.parametrize("plant", ["link", "fifo", "linked folder"])
def test_nothing_is_written_or_read_through_what_the_shell_plants(home, tmp_path, plant):
    journal.append(home, "a", [], "first", "")
    (file,), outside = files(home), tmp_path / "outside"
    outside.mkdir()
    (outside / file.name).write_text(private := lines(entry("2025-01-01", "private")))
    file.unlink()
    if plant == "linked folder":
        file.parent.rmdir()
        file.parent.symlink_to(outside)
    else:
        os.mkfifo(file) if plant == "fifo" else file.symlink_to(outside / file.name)
    assert said(home) == recall.search(home, "private") == []
    journal.append(home, "b", [], "second", "")
    assert said(home) == ["second"]
    assert [path.read_text() for path in outside.iterdir()] == [private]


def test_events_hold_extras_and_no_secret(home):
    event_log.log(home, "error", f"401 for {home.settings.anthropic_api_key}", key="e", run="r")
    event_log.log(home, "error", "again", key="e")
    (event,) = event_log.last(home, 5)
    assert (event["type"], event["message"], event["run"]) == ("error", "401 for [secret]", "r")


@settings(max_examples=50, derandomize=True, database=None, deadline=None)
@given(st.lists(st.dictionaries(st.text(), st.text()), min_size=1), st.data())
def test_a_cut_at_any_byte_costs_at_most_the_entry_that_it_cuts(entries, data):
    written = jsonl.dump(entries)
    assert list(jsonl.parse(written)) == entries
    cut = written[: data.draw(st.integers(0, len(written)))]
    whole = cut.count(b"\n")
    assert list(jsonl.parse(cut))[:whole] == entries[:whole]


def test_an_old_file_named_like_a_month_does_not_hide_new_entries(home):
    put(home, "state/logs/journal_old-2025-03.jsonl", lines(*THREE))
    journal.append(home, "k", [], "new", "")
    assert said(home, 2) == ["café 3", "new"]


def test_entries_are_written_in_utc(home):
    journal.append(home, "k", [], "new", "")
    assert strictly_parsed(home)[0]["t"].endswith("+00:00")
