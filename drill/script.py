"""The drill's model. It keeps no state: like a real one, it knows only what is in the request."""

import asyncio
import itertools
import json
import random
import re
from dataclasses import dataclass, field

from drill.fakes.anthropic import (
    Reply,
    Request,
    call,
    calls,
    cut_stream,
    drop_connection,
    error,
    say,
    silence,
)

NOTES = "state/drill-notes.md"
COMMANDS = "state/drill-commands.txt"
END_OF_NOTES = "(end)"
DELAY_SECONDS = 4
_TASK = re.compile(r"task-(\d+)-(plain|note|shell|bell|job|fired)")
_TOPIC = re.compile(r"look into topic-(\d+)")
_VISIT = re.compile(r"Your (visit-\d+) is at ([\dT:+-]+)")
_MESSAGE_ID = re.compile(r", message (\d+)\]")


def wording(number: int, kind: str) -> str:
    """What the owner types. A reminder is phrased so that it can be set without the model too."""
    task = f"task-{number}-{kind}"
    return f"remind me in {DELAY_SECONDS} seconds to ring {task}" if kind == "bell" else task


@dataclass
class Script:
    random: random.Random
    down: bool = False
    ticks: set[str] = field(default_factory=set)  # the messages of ticks that Strix confirmed
    commands: set[int] = field(default_factory=set)  # the commands that Strix reported as run
    _tick_numbers: itertools.count = field(default_factory=itertools.count)

    async def respond(self, request: Request) -> Reply:
        if self.down:
            return error(529)
        await asyncio.sleep(self.random.uniform(0, 0.15))
        reply = self._decide(request)
        return self.random.choices([reply, cut_stream(reply), drop_connection()], [18, 1, 1])[0]

    def _decide(self, request: Request) -> Reply:
        if request.tools == ["propose"]:
            return _propose(request)
        blocks = [block for message in request.body["messages"] for block in message["content"]]
        opening = blocks[0]["text"].rpartition("\n# Now\n")[2]
        uses = [block for block in blocks if block["type"] == "tool_use"]
        if "A perch tick woke you" in opening:
            return self._tick(uses)
        if "They asked for the work below" in opening:
            return _study(opening, uses)
        self._note_commands(uses, blocks)
        heard = [opening, *(block["text"] for block in blocks[1:] if block["type"] == "text")]
        tasks = [(int(task[1]), task[2], _id_of(text)) for text in heard if (task := _TASK.search(text))]
        begun = json.dumps([use["input"] for use in uses if use["name"] != "send_message"])
        work = [_work(n, kind, id) for n, kind, id in tasks if kind in _WORK and f"task-{n}-" not in begun]
        topics = (n for text in heard for n in _TOPIC.findall(text) if f'"study-{n}"' not in begun)
        work += [call("start_work", goal=f"study-{number}") for number in topics]
        if work:
            return calls(*work[:8])
        answers = [f"{'ran' if kind == 'fired' else 'answer'}-{number}" for number, kind, _ in tasks]
        return say(" ".join(answers)) if answers else silence()

    def _tick(self, uses: list[dict]) -> Reply:
        if not uses:
            return call("send_message", text=f"tick-{next(self._tick_numbers)}")
        self.ticks.add(uses[0]["input"]["text"])
        return silence()

    def _note_commands(self, uses: list[dict], blocks: list[dict]) -> None:
        worked = {b["tool_use_id"] for b in blocks if b["type"] == "tool_result" and not b.get("is_error")}
        ran = (use["input"]["command"] for use in uses if use["name"] == "bash" and use["id"] in worked)
        self.commands.update(int(number) for command in ran for number, _ in _TASK.findall(command))


_WORK = ("note", "shell", "bell", "job")


def _propose(request: Request) -> Reply:
    if request.step or not (visit := _VISIT.search(request.text)):
        return silence()
    return call(
        "propose", proposals=[{"kind": "event", "text": visit[1], "when": visit[2], "quote": visit[0]}]
    )


def _study(opening: str, uses: list[dict]) -> Reply:
    number = re.findall(r"study-(\d+)", opening)[-1]
    if uses:
        return say(f"report-{number}")
    return call("write", path=f"state/research/notes-{number}.md", content="Findings.")


def _id_of(message: str) -> int:
    """Strix asks for it when a turn's messages are far enough apart for "in 4 seconds" to be unclear."""
    return int(found[1]) if (found := _MESSAGE_ID.search(message)) else 0


def _work(number: int, kind: str, message: int) -> Reply:
    task, soon = f"task-{number}-{kind}", f"in {DELAY_SECONDS} seconds"
    match kind:
        case "note":  # adds a line each time that it really runs
            return call("edit", path=NOTES, old=END_OF_NOTES, new=f"{task}\n{END_OF_NOTES}")
        case "shell":
            return call("bash", command=f"echo {task} >> {COMMANDS}; sleep 0.3")
        case "bell":
            return call("set_reminder", text=f"ring {task}", when=soon, nudge=False, message=message)
    return call(
        "schedule_job", name=f"job-{number}", prompt=f"task-{number}-fired", when=soon, message=message
    )
