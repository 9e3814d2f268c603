"""Web Push: the web app rings with its tab closed. docs/push.md describes it."""
