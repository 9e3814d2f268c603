"""How Strix is, read from the ledger alone: it answers at once, and best when something is down."""

from core import clock
from core.clock import friendly, span
from core.text import clip, one_line
from state.home import Home
from state.host import health
from state.messaging import outage
from state.runs import runs, spend

SHOWN = 3  # of each list, so that the whole fits one Discord message
_PATIENCE = 60  # seconds after which something that should be quick counts as stuck
_RECENT = 3 * 86_400


def report(home: Home) -> str:
    now, verdict = clock.now(), health.judge(home)
    causes = [problem.text for problem in verdict.problems] or [verdict.summary]
    if any(problem.kind == "lost" for problem in verdict.problems):
        return verdict.summary
    sections = {"": causes + _remarks(home, now), "Next": _next(home, now), "Waiting": _waiting(home, now)}
    sections["Went wrong"] = _went_wrong(home, now)
    blocks = (
        "\n".join([f"{title}:", *(f"- {line}" for line in lines)] if title else lines)
        for title, lines in sections.items()
        if lines
    )
    return clip(home.settings.redact("\n\n".join(blocks)), 2000)


def _remarks(home: Home, now: float) -> list[str]:
    lines = [one_line(problem, 160) for problem in home.settings.problems[:1]]
    if current := outage.current(home):
        lines.append(f"Since {_at(home, current.since, now)}: {one_line(current.text, 200)}")
    elif not home.settings.has_model:
        lines.append("No model key is set, so only reminders work. Run `strix setup`.")
    for key in ("discord_trouble", "letta_trouble"):
        if sentence := home.ledger.get(key):
            lines.append(one_line(sentence, 140))
    quiet, hours = home.ledger.get("quiet_until", 0) or 0, home.settings.quiet_hours
    if (until := max(quiet, (hours and hours.ends_after(now, home.zone())) or 0)) > now:
        lines.append(f"Quiet until {_at(home, until, now)}.")
    return [*lines, spend.summary(home)]


def _next(home: Home, now: float) -> list[str]:
    rows = home.ledger.all(
        """SELECT * FROM (SELECT next_at AS at, 'r' || id AS name, text FROM reminders
               WHERE status = 'open' AND next_at IS NOT NULL ORDER BY next_at LIMIT ?1)
           UNION ALL SELECT * FROM (SELECT ring_at, 'r' || reminder, text
               FROM occurrences INDEXED BY occurrences_live JOIN reminders ON reminders.id = reminder
               WHERE occurrences.status IN ('open', 'snoozed') AND occurrences.status = 'snoozed'
               ORDER BY ring_at LIMIT ?1)
           UNION ALL SELECT next_at, 'job', name FROM jobs WHERE status = 'open'
           ORDER BY at LIMIT ?1""",
        SHOWN,
    )
    return [f"{_at(home, row['at'], now)}: {one_line(row['text'], 60)} ({row['name']})" for row in rows]


def _waiting(home: Home, now: float) -> list[str]:
    ledger, lines = home.ledger, []
    for row in ledger.all("SELECT * FROM approvals WHERE status = 'open' ORDER BY id LIMIT 2"):
        lines.append(f"a{row['id']} needs your yes or no: {one_line(row['action'], 60)}")
    for run in sorted(runs.running(home), key=lambda run: run["started"])[:SHOWN]:
        doing = one_line(run["detail"], 80) or f"began {span(now - run['started'])} ago"
        lines.append(f"{runs.short(home, run['id'])}: {doing}")
    oldest = ledger.value("SELECT min(at) FROM messages INDEXED BY messages_waiting WHERE waiting")
    if oldest and now - oldest > _PATIENCE:
        lines.append(f"What you wrote since {_at(home, oldest, now)} is kept and will be answered.")
    if held := ledger.value("SELECT held FROM outbox WHERE status = 'pending' AND held != '' LIMIT 1"):
        lines.append(f"Something is held for later: {one_line(held, 60)}.")
    unsent = ledger.value(
        "SELECT min(claimed_at) FROM posts INDEXED BY posts_sending CROSS JOIN outbox ON post = posts.id"
        " WHERE posts.status = 'sending'"
    )
    if unsent and now - unsent > _PATIENCE:
        lines.append(f"Posts have not reached Discord since {_at(home, unsent, now)}; they are tried again.")
    return lines


def _went_wrong(home: Home, now: float) -> list[str]:
    failed = home.ledger.all(
        "SELECT * FROM runs WHERE started > ? AND status = 'failed' ORDER BY started DESC LIMIT 2",
        now - _RECENT,
    )
    # Posts have no index on their outcome, so only the latest are looked at.
    refused = home.ledger.all(
        "SELECT error, text FROM (SELECT * FROM posts ORDER BY rowid DESC LIMIT 500) AS recent"
        " CROSS JOIN outbox ON post = recent.id WHERE recent.status = 'undelivered' AND claimed_at > ?"
        " ORDER BY outbox.id DESC LIMIT 2",
        now - _RECENT,
    )
    return [
        f"{one_line(run['detail'] or run['title'], 80)} Try `strix retry {runs.short(home, run['id'])}`."
        for run in failed
    ] + [f'Undelivered: "{one_line(post["text"], 40)}" {one_line(post["error"], 100)}' for post in refused]


def _at(home: Home, instant: float, now: float) -> str:
    return friendly(instant, now, home.zone())
