"""Side effects: context, model calls, tools and delivery."""
