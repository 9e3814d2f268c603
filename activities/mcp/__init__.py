"""Using the tools of the owner's MCP servers."""
