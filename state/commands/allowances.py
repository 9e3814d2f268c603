"""Always allowing a host or an MCP tool, and taking that back."""

from core.errors import BadInput
from state.commands.base import Reply, Request, command
from state.runs import approvals
from state.trust import allowances


@command("always", consents=True)
def always(request: Request, id: str) -> Reply:
    home = request.home
    approval = approvals.get(home, id)
    if not (allowance := allowances.offered(home, approval.id)):
        raise BadInput(f"Only a host or an MCP tool can be always allowed. Use `approve {approval.name}`.")
    said = approvals.answer(home, id, True)
    allowances.grant(home, allowance)
    return Reply(
        f"{said} I will not ask again for `{allowance.name}`; `disallow {allowance.name}` ends that."
    )


@command("allowed", words=r"allowed\??", reads=True)
def allowed(request: Request) -> Reply:
    names = [f"`{allowance.name}`" for allowance in allowances.granted(request.home)]
    return Reply(f"Always allowed: {', '.join(names)}." if names else allowances.NONE)


@command("disallow", words=r"disallow (?P<name>\S+[.:/]\S+)")
def disallow(request: Request, name: str) -> Reply:
    return Reply(f"I will ask again for `{allowances.revoke(request.home, name).name}`.")
