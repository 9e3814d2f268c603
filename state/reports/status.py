"""How Strix is, read from the home alone: it answers at once, and best when something is down."""

from core import clock
from core.clock import friendly, span
from core.text import clip, one_line
from state.health import health
from state.home import Home
from state.intake import outage
from state.messaging import attention, channels, deliveries, items, messages
from state.reports import upcoming
from state.runs import approvals, runs, spend
from state.sources import store as sources

SHOWN = 3  # of each list, so that the whole fits one chat message
_PATIENCE = 60  # seconds after which something that should be quick counts as stuck
_RECENT = 3 * 86_400


def report(home: Home, in_terminal: bool = False) -> str:
    now, verdict = clock.now(), health.judge(home)
    if any(problem.kind == "lost" for problem in verdict.problems):
        return verdict.summary
    causes = [one_line(problem.text, 300) for problem in verdict.problems] or [verdict.summary]
    remarks = [
        one_line(line, 160)
        for line in _remarks(home, now, in_terminal)
        if line and line not in verdict.summary
    ]
    sections = {"": causes + remarks, "Next": _next(home, now), "Waiting": _waiting(home, now)}
    sections["Went wrong"] = _went_wrong(home, now, in_terminal)
    blocks = (
        "\n".join([f"{title}:", *(f"- {line}" for line in lines)] if title else lines)
        for title, lines in sections.items()
        if lines
    )
    return clip(home.settings.redact("\n\n".join(blocks)), 2000)


def _remarks(home: Home, now: float, in_terminal: bool) -> list[str | None]:
    """What does not keep a reminder from arriving."""
    lines: list[str | None] = [*home.settings.problems[:1]]
    if current := outage.current(home):
        lines.append(f"Since {_at(home, current.since, now)}: {current.text}")
    elif not home.settings.has_model:
        how = "Run `strix setup`." if in_terminal else "Add one under Set-up in the web app."
        lines.append(f"No model is set up, so only reminders and lists work. {how}")
    for channel in channels.configured(home):
        lines += dict.fromkeys([channel.problem(), channel.status()])
    lines += [*unread_sources(home)[:2], home.ledger.get("letta_trouble")]
    daily = attention.daily_quiet(home)
    if (until := max(attention.quiet_until(home), (daily and daily.ends_after(now, home.zone())) or 0)) > now:
        lines.append(f"Quiet until {_at(home, until, now)}.")
    return [*lines, spend.summary(home)]


def unread_sources(home: Home) -> list[str]:
    return [f"The {s.kind} {s.name} cannot be read. {s.trouble}" for s in sources.listing(home) if s.trouble]


def _next(home: Home, now: float) -> list[str]:
    return [f"{_at(home, u.at, now)}: {one_line(u.text, 60)} ({u.name})" for u in upcoming.first(home, SHOWN)]


def _waiting(home: Home, now: float) -> list[str]:
    lines = [f"a{a.id} needs your yes or no: {one_line(a.action, 60)}" for a in approvals.waiting(home)[:2]]
    for run in sorted(runs.running(home), key=lambda run: run.started)[:SHOWN]:
        doing = one_line(run.detail, 80) or f"began {span(now - run.started)} ago"
        lines.append(f"{runs.short(home, run.id)}: {doing}")
    if (oldest := messages.oldest_waiting(home)) and now - oldest.at > _PATIENCE:
        lines.append(f"What you wrote since {_at(home, oldest.at, now)} is kept and will be answered.")
    if held := next((item.held for item in items.pending(home) if item.held), None):
        lines.append(f"Something is held for later: {one_line(held, 60)}.")
    return lines + [
        f"Posts have not reached {channels.of(home, stuck.channel).title} since {_at(home, stuck.since, now)};"
        " they are tried again."
        for stuck in deliveries.stuck(home)[:2]
        if now - stuck.since > _PATIENCE
    ]


def _went_wrong(home: Home, now: float, in_terminal: bool) -> list[str]:
    retry = "strix retry" if in_terminal else "retry"
    return [
        f"{one_line(run.detail or run.title, 80)} Try `{retry} {runs.short(home, run.id)}`."
        for run in runs.latest(home, 2, failed=True, since=now - _RECENT)
    ] + [
        f'Undelivered: "{one_line(post.text, 40)}" {one_line(post.error, 100)}'
        for post in deliveries.refused(home, now - _RECENT, 2)
    ]


def _at(home: Home, instant: float, now: float) -> str:
    return friendly(instant, now, home.zone())
