"""Steering Strix itself: quiet, consent, stopping and retrying, jobs, the budget, and asking why."""

from core.errors import BadInput
from core.quiet import QuietHours
from core.when import parse
from state.commands.base import Reply, Request, command
from state.messaging import attention, outbox, posts
from state.runs import approvals, kinds, runs, spend
from state.schedule import jobs

_RUN = rf"\S*(?:{'|'.join(kinds.KINDS)})-\S+"


@command(
    "quiet",
    about="Hold all but important reminders for a while",
    hints={"until": "4pm, 2h, tomorrow, off, or daily 19:30-20:30 (1 hour)"},
    words=r"quiet (?P<until>off|(?:until|till|for|daily) .+)",
)
def quiet(request: Request, until: str = "1h") -> Reply | None:
    word, _, windows = until.strip().partition(" ")
    try:
        if word.lower() == "daily":
            return _quiet_daily(request, windows)
        return Reply(outbox.be_quiet(request.home, until, request.at), about="quiet")
    except BadInput:
        if request.by == "word":  # "quiet until the kids are in bed" needs the agent
            return None
        raise


def _quiet_daily(request: Request, windows: str) -> Reply:
    """Adds to the windows that they have named before."""
    home = request.home
    try:
        named = QuietHours.parse(windows)
        hours = named and QuietHours.parse(
            ", ".join(dict.fromkeys(f"{attention.daily_quiet(home) or named}, {named}".split(", ")))
        )
    except ValueError as error:
        raise BadInput(f"For daily quiet, {error}.") from None
    attention.set_daily_quiet(home, hours)
    posts.compose(home)
    usual = f" Quiet hours, {home.settings.quiet_hours}, stay." if home.settings.quiet_hours else ""
    said = (
        f"Nudges and unasked messages wait each day: {hours}."
        if hours
        else "Your daily quiet windows are off."
    )
    return Reply(said + usual)


@command("stop", about="Stop what Strix is doing")
def stop(request: Request) -> Reply:
    """The conversation if it is at work, else whatever runs in the background."""
    home = request.home
    busy = runs.running(home, runs.CONVERSATION) or runs.running(home)
    for run in busy:
        runs.stop(home, run)
    if not busy:
        return Reply("Nothing is running.")
    return Reply(f"Stopped. `retry {runs.short(home, busy[0].id)}` picks it up again.")


@command(
    "retry",
    about="Carry a failed run on from its failed step",
    hints={"id": "The run's id"},
    words=rf"retry (?P<id>{_RUN})",
)
def retry(request: Request, id: str) -> Reply:
    run = runs.retry(request.home, id)
    return Reply(f"Carrying on with {runs.short(request.home, run.id)} from where it stopped.")


@command("approve", consents=True)
def approve(request: Request, id: str) -> Reply:
    return Reply(approvals.answer(request.home, id, True), shown=True)


@command("deny", consents=True)
def deny(request: Request, id: str) -> Reply:
    return Reply(approvals.answer(request.home, id, False), shown=True)


@command(
    "budget",
    about="Show or raise today's spending cap",
    hints={"usd": "Today's cap in dollars"},
    words=r"budget \$?(?P<usd>[0-9]{1,6}(?:\.[0-9]+)?)",
    consents=True,
)
def budget(request: Request, usd: float | None = None) -> Reply:
    if usd is not None:
        spend.set_cap(request.home, usd)
    return Reply(spend.summary(request.home))


@command("status", about="Show health, what is next and what is stuck", reads=True)
def status(request: Request) -> Reply:
    from state.reports import status

    return Reply(status.report(request.home))


@command(
    "why",
    about="Tell the story of a run, reminder or job",
    hints={"id": "A run's id, a reminder such as r12, or a job's name (what Strix did last)"},
    words=rf"why (?P<id>{_RUN})",
    reads=True,
)
def why(request: Request, id: str = "") -> Reply:
    from state.reports import explain, plain_story

    return Reply(explain.tell(request.home, id) if id.strip() else plain_story.lately(request.home))


@command("job")
def job(
    request: Request, name: str, *, when: str = "", prompt: str = "", asked: bool = True, run: str = ""
) -> Reply:
    """Sets a job, or changes the time or prompt of one that is there."""
    home = request.home
    known = None if when.strip() and prompt.strip() else jobs.get(home, name)
    due = parse(when, request.at, home.zone()) if when.strip() or not known else known.carried_on()
    prompt = prompt or (known.prompt if known else "")
    # A new time does not make the model's prompt the owner's own, whose addresses need no approval.
    if not run and (same := jobs.lookup(home, name)) and same.prompt == prompt.strip():
        run = same.run or ""
    said = jobs.schedule(home, name, prompt, due, asked=asked, run=run or None)
    return Reply(said, about=jobs.get(home, name).subject)


@command("unschedule")
def unschedule(request: Request, name: str, *, by_owner: bool = True) -> Reply:
    said = jobs.remove(request.home, name, by_owner=by_owner)
    return Reply(said, about=jobs.get(request.home, name).subject)
