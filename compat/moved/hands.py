"""The tools and what they use."""

MOVED = {"activities.mcp.catalogue:MOST_PAGES": "activities.mcp.listing:MOST_PAGES"}
