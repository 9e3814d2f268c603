"""The story of a run, a reminder or a job in plain lines, for `why`."""

import json
import re
from contextlib import suppress

from core.clock import dated, local
from core.errors import BadInput
from core.messages import LOCAL
from core.text import one_line
from state.changes import history, record
from state.home import Home
from state.jobs import jobs
from state.messaging import deliveries, items
from state.reminders import occurrences, reminders
from state.runs import approvals, conversation, runs, spend, tool_calls, transcripts

_FATES = {
    "sent": "Sent",
    "claimed": "On its way",
    "pending": "Not sent yet",
    "withdrawn": "Withdrawn",
    "undelivered": "Undelivered",
}


def tell(home: Home, name: str) -> str:
    name = name.strip().removeprefix(f"{home.id}-")
    if match := re.fullmatch(r"(?i)(?:reminder-)?(r?\d+)", name):
        reminder = reminders.get(home, match[1])
        link = home.workflow_url(home.workflow_id("Reminder", f"r{reminder.id}"))
        return f"{_of_reminder(home, reminder, 30)}\n{link}"
    if match := re.fullmatch(r"(?i)(?:approval-)?(a\d+)", name):
        approval = approvals.get(home, match[1])
        return f"{name} is {approval.status}: {approval.action}\n{tell(home, approval.run)}"
    with suppress(BadInput):
        return _of_run(home, runs.find(home, name))
    for job in (name, re.sub(r"^job[-:]", "", name)):
        with suppress(BadInput):
            return _of_job(home, jobs.get(home, job))
    raise BadInput(f"There is no run, reminder or job {one_line(name)!r}.", listed_by="runs")


def repeats_outside_words(home: Home, name: str) -> bool:
    with suppress(BadInput):
        return runs.find(home, name).untrusted
    return bool(re.fullmatch(r"(?i).*\ba\d+", name.strip()))


def overview(home: Home) -> str:
    lines = [
        f"{runs.short(home, run['id'])} {run['started']} {run['status']}: {run['title']} {run['detail']}".strip()
        for run in runs.listing(home, limit=25)
    ]
    lines += [f"Job {j['name']}: {j['when']}, next {j['next']}" for j in jobs.listing(home)]
    return "\n".join([*lines, spend.summary(home)])


def of_reminders(home: Home, query: str) -> str:
    found = reminders.with_words(home, query, 20)
    return "\n\n".join(_of_reminder(home, row, 10) for row in found) or "No reminder has any of those words."


def steps(home: Home, run: str) -> list[str]:
    """A line for each answer of the model, and under it an indented one for each tool that it used."""
    return [line for step in transcripts.of_run(home, run) for line in _of_step(home, run, step)]


def _of_reminder(home: Home, reminder: reminders.Reminder, count: int) -> str:
    facts = [reminder.status, reminder.repeats and reminder.when.phrase, reminder.important and "important"]
    facts += [reminder.next_at and f"next {dated(reminder.next_at, home.zone())}"]
    facts += [reminder.deadline and f"leads up to r{reminder.deadline}"]
    facts += [reminder.run and f"set in {runs.short(home, reminder.run)}"]
    facts += [f"{o.name} waits for an answer" for o in occurrences.live(home, reminder.id)]
    head = f"{reminder.name}: {reminder.text} ({', '.join(str(fact) for fact in facts if fact)})"
    entries = record.latest(home, reminder.name, count)[::-1] if reminder.repeats else []
    kept = "; ".join(f"{entry.name} {dated(entry.at, home.zone())} {entry.status}" for entry in entries)
    lines = [head, *_happenings(home, reminder.name, count), kept and f"Its record, as corrected: {kept}"]
    return "\n".join(filter(None, lines))


def _of_job(home: Home, job: jobs.Job) -> str:
    upcoming = f", next {dated(job.next_at, home.zone())}" if job.next_at else ""
    head = f"Job {job.name} ({job.status}, {job.when.phrase}{upcoming}): {job.prompt}"
    link = home.workflow_url(home.workflow_id("Job", job.name))
    return "\n".join([head, *_happenings(home, f"job:{job.name}", 30), link])


def _happenings(home: Home, subject: str, count: int) -> list[str]:
    return [f"{dated(row.at, home.zone())}  {row.text}" for row in history.last(home, subject, count)]


def _of_run(home: Home, run: runs.Run) -> str:
    name = runs.short(home, run.id)
    lines = [f"{name} ({run.kind}) began {dated(run.started, home.zone())} and is {run.status}."]
    said = conversation.of_run(home, run.id)
    lines += [f"You {'reacted' if m.kind == 'reaction' else 'wrote'}: {one_line(m.text, 200)}" for m in said]
    lines += [f"Woken for: {one_line(run.prompt, 300)}"] if run.prompt and not said else []
    lines += steps(home, run.id)
    sent = items.of_run(home, run.id)
    lines += [_of_item(home, item) for item in sent]
    lines += ["It chose to say nothing."] if run.outcome == "silent" and not sent else []
    lines += [f"{(run.outcome or 'waiting').capitalize()}: {run.detail}"] if run.detail else []
    if run.status == "failed":
        lines.append(
            f"To carry on, press Retry under Activity, or run `strix retry {name}` on Strix's machine."
        )
    return "\n".join([*lines, f"Cost: ${spend.of_run(home, run.id):.4f}", home.workflow_url(run.id)])


def _of_step(home: Home, run: str, step: transcripts.Step) -> list[str]:
    tries = f" (failed tries: {step.failures})" if step.failures else ""
    thought = one_line(json.loads(step.summary)["text"], 200) if step.summary else "no answer from the model"
    lines = [f"Step {step.step + 1}{tries}: {thought}".rstrip()]
    for call in tool_calls.of_step(home, run, step.step):
        arguments = ", ".join(one_line(str(value), 60) for value in json.loads(call.arguments).values())
        result = json.loads(call.result or '"no result"')
        shown = one_line(result, 160) if isinstance(result, str) else "an image"
        lines.append(f"  {call.tool}({one_line(arguments, 120)}) → {call.status}: {shown}")
    return [home.settings.redact(line) for line in lines]


def _of_item(home: Home, item: items.Item) -> str:
    post = deliveries.get(home, item.post)
    only_stored = item.status == "sent" and item.channel == LOCAL and not item.answers
    fate = "Put in the chat" if only_stored else _FATES[item.status]
    fate += f" at {local(post.sent_at, home.zone()):%H:%M}" if post and post.sent_at else ""
    notes = [item.held and f"held for {item.held}", post and post.error]
    return fate + "".join(f" ({note})" for note in notes if note) + f": {one_line(item.text, 200)}"
