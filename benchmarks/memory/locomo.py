"""How often recall finds the evidence for a question of LoCoMo (Maharana et al., 2024; snap-research/LoCoMo).

python -m benchmarks.memory.locomo PATH/locomo10.json [--words-only]

Each conversation is written as an open-strix chat history and imported into a home of its own. A question of
categories 1 to 4 counts when a turn that LoCoMo's authors marked as its evidence is among the first ten hits.
"""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.memory.quality import MODEL
from state.files import jsonl
from state.home import Home
from state.memory import recall
from state.transfer.importing import import_home

HITS = 10
_APART = timedelta(seconds=20)

Sample = dict[str, Any]


def turns(sample: Sample) -> Iterator[jsonl.Entry]:
    conversation = sample["conversation"]
    for session in (name for name in conversation if re.fullmatch(r"session_\d+", name)):
        start = datetime.strptime(conversation[f"{session}_date_time"] + "Z", "%I:%M %p on %d %B, %Y%z")
        for number, turn in enumerate(conversation[session]):
            yield {
                "timestamp": (start + number * _APART).isoformat(),
                "channel_id": "locomo",
                "message_id": turn["dia_id"],
                "author": turn["speaker"],
                "content": f"{turn['text']} {turn.get('blip_caption', '')}".strip(),
            }


def questions(sample: Sample) -> list[tuple[str, set[str]]]:
    """Each question comes with the times of its evidence, by which a hit is recognised."""
    times = {turn["message_id"]: turn["timestamp"] for turn in turns(sample)}
    return [
        (qa["question"], {times.get(id, "") for id in re.findall(r"D\d+:\d+", " ".join(qa["evidence"]))})
        for qa in sample["qa"]
        if qa["category"] <= 4 and qa["evidence"]
    ]


def imported(sample: Sample, scratch: Path) -> Home:
    (scratch / "theirs/logs").mkdir(parents=True)
    for name in ("config.yaml", "scheduler.yaml"):
        (scratch / "theirs" / name).touch()
    (scratch / "theirs/logs/chat-history.jsonl").write_bytes(jsonl.dump(turns(sample)))
    home = Home.open(scratch / "home", {"STRIX_TIME_ZONE": "UTC"})
    import_home(home, scratch / "theirs")
    return home


def answered(home: Home, sample: Sample) -> int:
    recall.rebuild(home)
    return sum(
        any(hit.date in evidence for hit in recall.search(home, question, limit=HITS))
        for question, evidence in questions(sample)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path", type=Path, help="LoCoMo's JSON file, or a part of it")
    parser.add_argument("--words-only", action="store_true", help="skip the embeddings, which take minutes")
    options = parser.parse_args()
    ways = {"words": {}} | ({} if options.words_only else {"embeddings": {"STRIX_EMBEDDING_MODEL": MODEL}})
    totals, asked = dict.fromkeys(ways, 0), 0
    print(f"| conversation | questions | {' | '.join(ways)} |\n" + "|---" * (2 + len(ways)) + "|")
    for sample in json.loads(options.path.read_bytes()):
        with tempfile.TemporaryDirectory() as scratch:
            root = imported(sample, Path(scratch)).root
            found = {way: answered(Home(root, environ), sample) for way, environ in ways.items()}
        count = len(questions(sample))
        asked, totals = asked + count, {way: totals[way] + found[way] for way in ways}
        _print_row(sample["sample_id"], count, found)
    _print_row("all", asked, totals)


def _print_row(name: str, asked: int, found: dict[str, int]) -> None:
    print(f"| {name} | {asked} | {' | '.join(f'{n / asked:.1%}' for n in found.values())} |", flush=True)


if __name__ == "__main__":
    main()
