"""Weekly and monthly notes. The turns are played by hand here; tests/turns/test_memory.py runs a real one."""

import json
from datetime import datetime
from types import SimpleNamespace

import pytest

from activities import upkeep
from activities.context.sections import summaries as prompt
from core import clock
from state import commands
from state.memory import forget, journal, recall
from state.memory.sentences import Phrase
from state.memory.summaries import condensing, material
from state.memory.summaries.spans import Span
from state.runs import runs, transcripts
from state.tasks import tasks
from tests.support.memory import entry, git, lines, put, say, text

pytestmark = pytest.mark.offline
DAY = 86_400


@pytest.fixture
def time():
    """Monday 5 April 2027, at noon in Berlin."""
    fixed = SimpleNamespace(now=datetime.fromisoformat("2027-04-05T12:00+02:00").timestamp())
    with clock.using(lambda: fixed.now):
        yield fixed


def condense(home, answer=lambda run: f"Happened: {run.title}."):
    """Lets upkeep run until it starts nothing more, and returns the turns that it started."""
    started = []
    for _ in range(40):
        condensing.advance(home)
        for run in runs.running(home):
            started.append(run)
            if said := answer(run):
                transcripts.begin(home, run.id, 0, "[]")
                transcripts.update(home, run.id, 0, {"reply": json.dumps([{"type": "text", "text": said}])})
            runs.end(home, run.id, "completed" if said else "failed")
    return started


def march(home):
    days = {"03-02": "Booked Dr. Quillfeather.", "03-07": "Promised Ana the ladder", "03-17": "Timers help"}
    written = lines(*(entry(f"2027-{day}T21:00:00Z", said) for day, said in days.items()))
    return put(home, "state/logs/journal-2027-03.jsonl", written)


def test_weeks_then_their_month_are_condensed_once_and_empty_weeks_cost_nothing(home, time):
    before = march(home).read_bytes()
    first, third, month = condense(home)
    assert "Quillfeather" in first.prompt and "ladder" in first.prompt and "Timers" not in first.prompt
    assert "Week of 15 March" in month.prompt and not third.asked
    assert text(home, "state/summaries/2027-W09.md").splitlines()[::2] == [
        "# Week of 1 March 2027",
        "Happened: Condense: Week of 1 March 2027.",
        "Sources: state/logs/journal-2027-03.jsonl; recall since 2027-03-01 until 2027-03-07",
    ]
    assert "Sources: state/summaries/2027-W09.md; state/summaries/2027-W11.md" in text(
        home, "state/summaries/2027-03.md"
    )
    assert git(home, "log", "-1", "--format=%an", "main").strip() == "Strix"
    assert (home.workspace / "state/logs/journal-2027-03.jsonl").read_bytes() == before
    (home.workspace / "state/summaries/2027-W09.md").unlink()
    time.now += 30 * DAY
    assert condense(home) == []


def test_a_week_of_only_ticks_is_empty_but_one_with_a_task_is_not(home, time):
    runs.create(home, "tick", "perch", "Perch")
    runs.end(home, "tick", "completed")
    journal.append(home, "tick", ["perch"], "", "Looked around.", run="tick")
    time.now += 7 * DAY
    assert condense(home) == []
    tasks.insert(home, text="Return the ladder")
    time.now += 7 * DAY
    assert "task t1 (open): Return the ladder" in condense(home)[0].prompt


def test_it_waits_until_the_person_is_away(home, time):
    march(home)
    say(home, "hello", time.now - 60, run="chat-1")
    assert condense(home) == []
    time.now += condensing.IDLE_SECONDS
    assert len(condense(home)) == 3


def test_a_failed_turn_is_tried_on_three_days_and_no_more(home, time):
    put(home, "state/logs/journal.jsonl", lines(entry("2027-03-31T09:00:00Z", "Busy")))
    tries = []
    for _ in range(5):
        tries.append(len(condense(home, answer=lambda run: "")))
        time.now += DAY
    assert tries == [1, 1, 1, 0, 0]


def test_a_very_full_week_is_cut_to_size_and_says_so(home, time):
    entries = (entry("2027-03-31T09:00:00Z", f"note {n} " + "word " * (n % 400)) for n in range(2_000))
    put(home, "state/logs/journal.jsonl", lines(*entries))
    (run,) = condense(home, answer=lambda run: "long " * 9_000)
    assert len(run.prompt) < 26_000 and "1850 shorter entries are left out" in run.prompt
    assert len(text(home, "state/summaries/2027-W13.md")) < 1_800


def test_notes_are_recalled_under_their_date_and_forgotten_like_any_other(home, time):
    march(home)
    condense(home, answer=lambda run: "Happened: a zeppelin. Saw Quillfeather.")
    dates = {hit.source: hit.date[:10] for hit in recall.search(home, "zeppelin")}
    assert dates["state/summaries/2027-W09.md"] == "2027-03-07"
    forget.forget(home, Phrase("Quillfeather"))
    shown = prompt.section(home, None)
    assert "zeppelin" in shown and "Quillfeather" not in shown
    assert not any("Quillfeather" in run.prompt for run in runs.latest(home))


def test_a_note_that_was_made_from_forgotten_words_is_written_again(home, time):
    march(home)
    condense(home, answer=lambda run: "Saw the urologist." if "Timers" not in run.prompt else "Timers.")
    found = forget.find(home, Phrase("Quillfeather"))
    assert found.removed == ["state/summaries/2027-03.md", "state/summaries/2027-W09.md"]
    forget.forget(home, Phrase("Quillfeather"))
    assert "urologist" not in prompt.section(home, None) + git(home, "log", "-p", "main")
    week, _ = condense(home)
    assert "ladder" in week.prompt and "Quillfeather" not in week.prompt


def test_the_prompt_has_the_last_weeks_then_months_and_counts_the_rest(home):
    assert prompt.section(home, None) == ""
    names = [f"2026-{month:02}" for month in range(1, 13)] + [f"2027-W{week:02}" for week in range(1, 10)]
    for name in [*names, "2027-01", "my thoughts"]:
        put(home, f"state/summaries/{name}.md", f"# x\n\n{'word ' * 120}\n\nSources: y\n")
    titles = [line.partition(":")[0] for line in prompt.section(home, None).splitlines()[1:]]
    assert titles[:7] == [
        *(
            f"Week of {day} 2027"
            for day in ("1 March", "22 February", "15 February", "8 February", "1 February")
        ),
        "January 2027",
        "December 2026",
    ]
    assert titles[-1] == "…and 9 more"


def test_upkeep_starts_it_once_strix_has_settled(time, home, wait_until):
    """The clock comes first, so that the home is made by it and sees no leap."""
    march(home)
    upkeep.every_minute(home)
    assert runs.latest(home) == []
    time.now += upkeep.SETTLING_SECONDS
    upkeep.every_minute(home)
    wait_until(lambda: [run.kind for run in runs.latest(home)] == ["summary"])


def test_a_week_is_told_by_what_was_worked_on_and_not_by_a_list_that_was_pasted_in(home, time):
    time.now -= 20 * DAY
    commands.call(commands.Request(home), "task", text="Finish the thesis chapter")
    time.now += 15 * DAY
    commands.call(commands.Request(home), "done", id="t1")
    commands.call(commands.Request(home), "add-tasks", entries=[{"text": f"idea {n}"} for n in range(32)])
    time.now += 5 * DAY
    week = material.of(home, Span.week_of(clock.local(time.now - 5 * DAY, home.zone()).date())).prompt
    assert "task t1 (done): Finish the thesis chapter" in week
    assert week.count("idea ") == 3 and "29 more" in week
