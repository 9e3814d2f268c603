"""Steering Strix itself: consent, stopping and retrying, and the budget."""

from dataclasses import asdict
from typing import Annotated

from core.errors import BadInput
from state.commands import Arg, Reply, Request, command
from state.runs import approvals, kinds, runs, spend
from state.trust import allowances

RUN = rf"\S*(?:{'|'.join(kinds.KINDS)})-\S+"
ApprovalId = Annotated[str, Arg("The request, such as a3")]


@command("stop", about="Stop what Strix is doing", final=True)
def stop(request: Request, id: Annotated[str, Arg("Only this run, approved action or timer")] = "") -> Reply:
    """Stop the conversation's turn if it is at work, or else whatever runs in the background."""
    home = request.home
    if id and runs.find(home, id).status != "running":
        return Reply("That has ended already.")
    named = [runs.find(home, id)] if id else runs.running(home, runs.CONVERSATION)
    busy, approved = named or runs.running(home), [] if named else approvals.under_way(home)
    for run in busy:
        runs.stop(home, run)
    for approval in approved:
        approvals.stop(home, approval)
    if not busy:
        return Reply("Stopped." if approved else "Nothing is running.")
    names = ", ".join(f"“{run.title}”" for run in busy if not run.chatting)
    return Reply(f"Stopped {names}." if names else "Stopped.").hinting(
        f"`retry {runs.short(home, busy[0].id)}` picks it up again."
    )


@command("stop", ids="a", final=True)
def stop_approved(request: Request, id: ApprovalId) -> Reply:
    approval = approvals.get(request.home, id)
    if approval not in approvals.under_way(request.home):
        return Reply("That is not running.")
    approvals.stop(request.home, approval)
    return Reply("Stopped.")


@command(
    "retry", about="Carry a failed run on from its failed step", words=rf"retry (?P<id>{RUN})", final=True
)
def retry(request: Request, id: Annotated[str, Arg("The run's id")]) -> Reply:
    """Carry a failed or stopped run on from where it ended. Nothing is paid for or posted twice."""
    run = runs.retry(request.home, id)
    what = f"“{run.title}”" if request.by == "button" else runs.short(request.home, run.id)
    return Reply(f"Carrying on with {what} from where it stopped.")


@command("approve", ids="a", final=True, consents=True)
def approve(request: Request, id: ApprovalId) -> Reply:
    """Consent to an action. It runs once, exactly as shown."""
    return Reply(approvals.answer(request.home, id, True), shown=True)


@command("deny", ids="a", final=True, consents=True)
def deny(request: Request, id: ApprovalId) -> Reply:
    """Refuse an action."""
    return Reply(approvals.answer(request.home, id, False), shown=True)


@command("always", ids="a", final=True, consents=True)
def always(request: Request, id: ApprovalId) -> Reply:
    """Consent to an action, and always allow its host or MCP tool."""
    home = request.home
    approval = approvals.get(home, id)
    if not (allowance := allowances.offered(home, approval.id)):
        raise BadInput(
            "Only a host or an MCP tool can be always allowed.", hint=f"Use `approve {approval.name}`."
        )
    said = approvals.answer(home, id, True)
    allowances.grant(home, allowance)
    return Reply(f"{said} I will not ask again for `{allowance.name}`.").hinting(
        f"`disallow {allowance.name}` ends that."
    )


@command("allowed", words=r"allowed\??", reads=True)
def allowed(request: Request) -> Reply:
    """List the hosts and MCP tools that you always allow."""
    granted = allowances.granted(request.home)
    names = ", ".join(f"`{allowance.name}`" for allowance in granted)
    return Reply(f"Always allowed: {names}." if names else allowances.NONE, data=list(map(asdict, granted)))


@command("disallow", words=r"disallow (?P<name>\S+[.:/]\S+)", final=True)
def disallow(request: Request, name: Annotated[str, Arg("A host or an MCP tool")]) -> Reply:
    """Ask again for a host or an MCP tool."""
    return Reply(f"I will ask again for `{allowances.revoke(request.home, name).name}`.")


@command(
    "budget",
    about="Show or raise today's spending cap",
    words=r"budget \$?(?P<usd>[0-9]{1,6}(?:\.[0-9]+)?)",
    final=True,
    consents=True,
)
def budget(request: Request, usd: Annotated[float | None, Arg("Today's cap in dollars")] = None) -> Reply:
    """Show today's spending, or set the cap to USD for today only."""
    if usd is not None:
        spend.set_cap(request.home, usd)
    return Reply(spend.summary(request.home))
