"""The one report of work that was asked for. Code sends it as the turn ends, so no crash or chatter can double it."""

import json
import logging
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from activities.model import transcript
from activities.tools import talk
from activities.web import provenance
from core.errors import StrixError
from core.text import one_line
from state.home import Home
from state.jobs import work as works
from state.messaging import outbox
from state.runs import tool_calls, transcripts
from state.runs.runs import Run
from state.workspace import workspace

LONGEST = 1_200  # characters; the whole of a longer answer goes in a note
SOURCES = 3
NOTE_FOLDERS = ("state/research", "state/drafts")
_SPEAKING = ("send_message", "send_file", "send_image")
_ENDS = {"stopped": "Stopped", "failed": "Could not finish", "halted": "Reached its limit"}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Report:
    text: str
    extras: dict[str, Any]


def prepare(home: Home, run: Run, outcome: str, cause: str) -> Report | None:
    """None if the work was stopped or has failed, which is told in another way."""
    answer = _answer(home, run)
    if outcome in ("stopped", "failed") or run.stopped:
        return None
    work, notes = works.of_run(home, run), _notes(home, run)
    if len(answer) > LONGEST:
        answer, notes = _shortened(home, work, answer, notes)
    sent = [str(given["path"]) for given in _arguments(home, run, "send_file", "send_image")]
    paths = [*notes, *sent]
    lacking = "What I found is attached." if paths else "I have no answer to give."
    lines = [f"On “{work.goal}”:", answer or lacking]
    if cause:
        lines.append(f"This is as far as I got: I stopped because {cause}.")
    if not any(provenance.links_in(answer)) and (sources := _sources(home, run)):
        lines.append(f"Sources: {' '.join(sources)}")
    if notes:
        lines.append(f"Full note: {', '.join(notes)}")
    text = "\n".join(lines)
    files = {"files": copies} if (copies := _attached(home, paths)) else {}
    return Report(text, files | {"previews": provenance.previews_allowed(home, run.id, text)})


def send(home: Home, run: Run, outcome: str, report: Report | None) -> None:
    """Call it in the transaction that ends the run."""
    works.close_card(
        home, works.of_run(home, run), _ENDS.get("stopped" if run.stopped else outcome, "Finished")
    )
    if report:
        kind = talk.kind_of_message(home, run)
        said_in = {"run": run.id, "step": len(transcripts.of_run(home, run.id)) - 1}  # so it is the model's
        outbox.send(home, f"report/{run.id}", run.channel, kind, report.text, report.extras, **said_in)


def _arguments(home: Home, run: Run, *tools: str) -> list[dict[str, Any]]:
    calls = tool_calls.of_run(home, run.id)
    return [json.loads(call.arguments) for call in calls if call.status == "ok" and call.tool in tools]


def _answer(home: Home, run: Run) -> str:
    """Its last message, or its last plain text if that came later. Text beside a call is only a last resort."""
    answer, aside = "", ""
    for step in transcripts.of_run(home, run.id):
        calls = tool_calls.of_step(home, run.id, step.step)
        text = transcript.text_of(json.loads(step.reply or "[]"))
        spoken = [json.loads(c.arguments) for c in calls if c.status == "ok" and c.tool in _SPEAKING]
        if sent := [str(given["text"]) for given in spoken if given.get("text")]:
            answer = sent[-1]
        elif calls:
            aside = text or aside
        else:
            answer = max(answer, text, key=len)  # "Done." after a report is no report
    return (answer or aside).strip()


def _notes(home: Home, run: Run) -> list[str]:
    """The note that it wrote to last, as a list of one or none."""
    for given in reversed(_arguments(home, run, "write", "edit")):
        with suppress(StrixError, OSError):
            path = workspace.resolve(home, str(given["path"]))
            if path.startswith(NOTE_FOLDERS) and workspace.details(home, path):
                return [path]
    return []


def _shortened(home: Home, work: works.Work, answer: str, notes: list[str]) -> tuple[str, list[str]]:
    """If the whole answer cannot be saved, it is sent whole."""
    path = f"{NOTE_FOLDERS[0]}/{work.job.name}-answer.md"
    try:
        workspace.write_bytes(home, path, home.settings.redact(f"# {work.goal}\n\n{answer}\n").encode())
    except (StrixError, OSError) as error:
        log.warning("Could not write %s: %s", path, error)
        return answer, notes
    return f"{answer[:LONGEST].rsplit(maxsplit=1)[0]} …", [path, *notes]


def _sources(home: Home, run: Run) -> list[str]:
    read = dict.fromkeys(one_line(str(given["url"]), 2_000) for given in _arguments(home, run, "web_fetch"))
    return list(read)[-SOURCES:]


def _attached(home: Home, paths: list[str]) -> list[str]:
    """A file that has gone, or is too large, does not hold the report up."""
    copies = []
    for path in paths:
        with suppress(StrixError, OSError):
            copies.append(workspace.keep_as_sent(home, workspace.resolve(home, path)))
    return list(dict.fromkeys(copies))
