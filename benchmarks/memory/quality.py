"""How often recall finds the one entry that answers a question, beside grep.

python -m benchmarks.memory.quality [--half tuning|held-out] [--misses]
"""

import argparse
import csv
import random
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.memory import corpus
from state.home import Home
from state.memory import monthly_logs, recall

MODEL = "Xenova/all-MiniLM-L6-v2"
KINDS = ("words", "forms", "meaning")
ENTRIES = 5_000
# Messages that call for no memory: whatever a turn is given for them is noise.
SMALL_TALK = (
    "good morning",
    "thanks, that helps",
    "haha fair enough",
    "what is 17 times 23?",
    "ok going to bed",
    "tell me a joke",
    "how are you?",
    "translate hello into French",
    "never mind",
    "who won the world cup in 1998?",
)

Finder = Callable[[str], list[str]]


def questions() -> list[dict[str, str]]:
    with Path(__file__).with_name("questions.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def grep(home: Home, question: str) -> list[str]:
    """Greps as a careful person would: for the word of the question that matches least, newest first."""
    files = sorted((home.workspace / monthly_logs.FOLDER).iterdir())
    searches = (["grep", "-ihF", word, *files] for word in re.findall(r"\w{3,}", question))
    matches = (
        subprocess.run(search, capture_output=True, text=True).stdout.splitlines() for search in searches
    )
    return min(filter(None, matches), key=len, default=[])[::-1]


def report(name: str, find: Finder, asked: list[dict[str, str]], misses: bool) -> None:
    ranks = [
        next((n for n, text in enumerate(find(q["question"]), 1) if q["fact"] in text), 999) for q in asked
    ]
    by_kind = [[rank for rank, q in zip(ranks, asked, strict=True) if q["kind"] == kind] for kind in KINDS]
    cells = [f"{sum(rank <= 5 for rank in group)}/{len(group)}" for group in (*by_kind, ranks)]
    print(f"| {name} | {' | '.join(cells)} | {ranks.count(1)}/{len(ranks)} |")
    for rank, question in zip(ranks, asked, strict=True):
        if misses and rank > 5:
            print(f"    missed: {question['question']}")


def measure(name: str, home: Home, asked: list[dict[str, str]], misses: bool) -> None:
    recall.rebuild(home)
    report(f"recall, {name}", lambda q: [hit.text for hit in recall.search(home, q)], asked, misses)
    noisy = sum(bool(recall.related(home, text, time.time())) for text in SMALL_TALK)
    unasked = f"a turn's context, {name} (items for {noisy}/{len(SMALL_TALK)} small talk)"
    report(unasked, lambda q: [hit.text for hit in recall.related(home, q, time.time())], asked, misses)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=("tuning", "held-out"), help="the odd or the even questions only")
    parser.add_argument("--misses", action="store_true")
    options, every = parser.parse_args(), questions()
    asked = {"tuning": every[::2], "held-out": every[1::2]}.get(options.half, every)
    entries = list(corpus.everyday(ENTRIES, years=3))
    for entry, question in zip(random.Random(6).sample(entries, len(every)), every, strict=True):
        entry.update(topics=[], user_stated=question["fact"], my_intent="")
    print(
        "| in the first five | same words | other forms | same meaning | all | first |\n" + "|---" * 6 + "|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        home = Home.open(Path(scratch), {})
        corpus.write_journal(home, entries)
        report("grep", lambda question: grep(home, question), asked, False)
        measure("words", home, asked, options.misses)
        measure("embeddings", Home(home.root, {"STRIX_EMBEDDING_MODEL": MODEL}), asked, options.misses)


if __name__ == "__main__":
    main()
