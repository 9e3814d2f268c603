"""Seeded, made-up journals. Their everyday entries use the people and things of the questions, to mislead."""

import itertools
import random
import time
from collections.abc import Iterator

from core.clock import iso
from state.files import jsonl
from state.files.jsonl import Entry
from state.home import Home
from state.memory import monthly_logs

YEAR = 365 * 86_400
PEOPLE = "Ines,Priya,Tomas,Leo,Mum,Dad,my brother,my manager,the landlord,the dentist,the accountant,the vet"
THINGS = """car,bike,laptop,printer,garden,kitchen,bedroom,shed,insurance,receipts,gym bag,key,book,tickets,report,
invoice,slides,laundry,shopping,dishwasher,phone,forms,parcel,budget,calendar,coffee,train,cat food,bin,password,
recipe,rent,tablets,shoes,paint,job list,family photos,gift,fence,parking,school run,test,booking,tax folder"""
SAYINGS = (
    "Need to ask {person} about the {thing} before {day}",
    "Still have not sorted the {thing}, maybe {day}",
    "Did the {thing} at last and then the {other}",
    "{person} called about the {thing}, nothing urgent",
    "Tired today, only managed the {thing}",
    "Plan for {day}: {thing} first, {other} if there is time",
    "Talked to {person} for an hour, mostly about the {other}",
    "Cannot find the {thing}, it may be near the {other}",
    "Feeling better after a walk, will look at the {thing} on {day}",
    "Problem with the {thing} again, {person} might help",
)
INTENTS = ("Check in on {day}", "No action needed", "Mention the {thing} if it comes up", "Keep it light", "")
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "the weekend", "next week")


def everyday(count: int, years: int, *, rare_words: bool = False) -> Iterator[Entry]:
    """Evenly spread, up to now. `rare_words` adds the long tail that real writing has, by Zipf's law."""
    dice, end = random.Random(6), time.time() - 60
    people, things = PEOPLE.split(","), [thing.strip() for thing in THINGS.split(",")]
    tail = vocabulary()
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(tail) + 1)))
    for number in range(count):
        thing, other = dice.sample(things, 2)
        slots = {"person": dice.choice(people), "thing": thing, "other": other, "day": dice.choice(DAYS)}
        more = " " + " ".join(dice.choices(tail, cum_weights=weights, k=10)) if rare_words else ""
        yield {
            "t": iso(end - years * YEAR * (1 - number / count)),
            "topics": [thing],
            "user_stated": dice.choice(SAYINGS).format(**slots) + more,
            "my_intent": dice.choice(INTENTS).format(**slots),
        }


def vocabulary() -> list[str]:
    """Made-up words, the commonest first."""
    syllables = [a + b for a in "bdfgklmnprtvz" for b in "aiou"]
    return random.Random(6).sample(
        ["".join(parts) for parts in itertools.product(syllables, repeat=3)], 50_000
    )


def write_journal(home: Home, entries: Iterator[Entry] | list[Entry]) -> None:
    """A file a month, as an import leaves it."""
    for month, batch in itertools.groupby(entries, key=lambda entry: entry["t"][:7]):
        (home.workspace / monthly_logs.FOLDER / f"journal-{month}.jsonl").write_bytes(jsonl.dump(batch))
