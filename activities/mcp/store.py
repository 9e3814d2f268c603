"""What each MCP server offered when it was last asked."""

from dataclasses import astuple, dataclass

from state.home import Home
from state.ledger.records import Record


@dataclass(frozen=True)
class Listing(Record):
    name: str
    config: str  # the fingerprint of its table
    tools: str  # JSON
    problem: str
    checked: float


def get(home: Home, name: str, config: str) -> Listing | None:
    return home.ledger.record(
        Listing, "SELECT * FROM mcp_servers WHERE name = ? AND config = ?", name, config
    )


def put(home: Home, listing: Listing) -> None:
    """Also forgets the servers that are no longer configured."""
    with home.ledger.transaction():
        home.ledger.execute("REPLACE INTO mcp_servers VALUES (?, ?, ?, ?, ?)", *astuple(listing))
        for (name,) in home.ledger.all("SELECT name FROM mcp_servers"):
            if name not in home.settings.mcp:
                home.ledger.execute("DELETE FROM mcp_servers WHERE name = ?", name)
